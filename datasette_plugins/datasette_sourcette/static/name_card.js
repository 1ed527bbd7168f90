// The card over a linked name in a file's source: its signature, its doc comment and where it is.
(() => {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const code = document.getElementById("sc-code");
  if (!code) return;

  const card = element("div", { id: "sc-card", role: "tooltip", hidden: true });
  code.closest(".sc").append(card);
  const answers = new Map(); // Of the server, by address.
  let named = null; // The link that the card is for.
  let pause;

  function addressOf(link) {
    const before = new Range();
    before.setStart(link.closest("code"), 0);
    before.setEndBefore(link);
    const address = new URL(code.dataset.symbol, location.href);
    address.searchParams.set("line", link.closest("div").id.slice(1));
    address.searchParams.set("col", [...before.toString()].length + 1);
    address.searchParams.set("name", link.textContent);
    return address.href;
  }

  function fill({ definition, certain, others }, address) {
    const doubt = others.length ? `Possibly this, or ${others.length} more` : "Possibly this";
    const usesAddress = address.replace("/symbol.json?", "/symbol?").replace("&view=definition", "");
    const actions = element("p", { className: "sc-actions" });
    actions.append(element("a", { href: definition.url, textContent: "Definition" }), element("a", { href: usesAddress, textContent: "Uses (u)" }));
    card.replaceChildren(
      ...(certain ? [] : [element("p", { className: "sc-muted", textContent: doubt })]),
      element("pre", { textContent: definition.signature ?? definition.qualified_name }),
      ...(definition.doc ? [element("p", { className: "sc-doc", textContent: definition.doc })] : []),
      element("p", { className: "sc-where", textContent: `${definition.kind} in ${definition.path}${definition.line ? `:${definition.line}` : ""}` }),
      actions,
    );
  }

  async function show(link) {
    clearTimeout(pause);
    named?.removeAttribute("aria-describedby");
    named = link;
    const address = addressOf(link);
    if (!answers.has(address)) answers.set(address, fetch(address).then((response) => response.json()).catch(() => ({})));
    const answer = await answers.get(address);
    if (named !== link) return;
    if (!answer.definition) return hide();
    fill(answer, address);
    card.hidden = false;
    link.setAttribute("aria-describedby", card.id);
    markNamesakes(link);
    const place = link.getBoundingClientRect();
    const fitsBelow = place.bottom + card.offsetHeight < innerHeight || place.top < card.offsetHeight;
    card.style.top = `${scrollY + (fitsBelow ? place.bottom : place.top - card.offsetHeight)}px`;
    card.style.left = `${scrollX + Math.max(8, Math.min(place.left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
  }

  function hide() {
    clearTimeout(pause);
    named?.removeAttribute("aria-describedby");
    named = null;
    card.hidden = true;
    markNamesakes(null);
  }

  // The other names in the file that lead to the same definition.
  function markNamesakes(link) {
    for (const other of code.querySelectorAll(".sc-namesake")) other.classList.remove("sc-namesake");
    if (!link) return;
    for (const other of code.querySelectorAll(`code a[href="${CSS.escape(link.getAttribute("href"))}"]`)) {
      if (other.textContent === link.textContent) other.classList.add("sc-namesake");
    }
  }

  function soon(action) {
    clearTimeout(pause);
    pause = setTimeout(action, 250);
  }

  const nameAt = (event) => event.target.closest?.("#sc-code code a");
  let touching = false;
  addEventListener("pointerdown", (event) => (touching = event.pointerType === "touch"), true);
  code.addEventListener("pointerover", (event) => {
    const link = nameAt(event);
    if (event.pointerType !== "touch") soon(link ? () => show(link) : hide);
  });
  code.addEventListener("pointerleave", (event) => event.pointerType === "touch" || soon(hide));
  card.addEventListener("pointerenter", () => clearTimeout(pause));
  card.addEventListener("pointerleave", (event) => event.pointerType === "touch" || soon(hide));
  code.addEventListener("focusin", (event) => nameAt(event)?.matches(":focus-visible") && show(nameAt(event)));
  code.addEventListener("focusout", (event) => card.contains(event.relatedTarget) || card.matches(":hover") || touching || hide());
  // A finger cannot hover, so the first tap shows the card and the second follows the link.
  document.addEventListener("click", (event) => {
    const link = nameAt(event);
    if (link && touching && link !== named) {
      event.preventDefault();
      show(link);
    } else if (event.target.closest("a") || !card.contains(event.target)) hide();
  });
  addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
    touching = false;
    if (key === "Escape") hide();
    if (key === "u" && !card.hidden && !ctrlKey && !metaKey && !target.matches("input")) card.querySelector(".sc-actions").lastElementChild.click();
  });
})();
