// The search box suggests files and definitions as one types. "/", "t" or Ctrl+K goes to it.
// Arrows choose a suggestion and Enter opens it; with none chosen, Enter searches as usual.
(() => {
  const box = document.querySelector("[data-suggest]");
  if (!box) return;
  const list = Object.assign(document.createElement("ul"), { id: "sc-suggestions", role: "listbox", hidden: true });
  box.after(list);
  Object.assign(box, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });
  box.setAttribute("aria-controls", list.id);
  let chosen = -1;
  let asking = null;

  function option(address, name, place, number) {
    const link = Object.assign(document.createElement("a"), { href: address, tabIndex: -1 });
    link.append(Object.assign(document.createElement("strong"), { textContent: name }), " ", place);
    const item = Object.assign(document.createElement("li"), { id: `sc-suggestion-${number}`, role: "option" });
    item.append(link);
    return item;
  }

  function show(rows) {
    list.replaceChildren(...rows.map((row, number) => option(...row, number)));
    list.hidden = !rows.length;
    box.ariaExpanded = String(rows.length > 0);
    choose(-1);
  }

  function choose(number) {
    chosen = number;
    [...list.children].forEach((item, place) => (item.ariaSelected = String(place === chosen)));
    box.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function suggest() {
    asking?.abort();
    asking = new AbortController();
    const address = new URL(box.dataset.suggest, location.href);
    address.searchParams.set("q", box.value);
    const found = await fetch(address, { signal: asking.signal }).then((response) => response.json()).catch(() => null);
    if (!found || document.activeElement !== box) return;
    const files = (found.files ?? []).map((file) => [file.url, file.path.split("/").at(-1), file.path]);
    const definitions = (found.definitions ?? []).map((each) => [each.url, each.qualified_name.split(".").slice(-2).join("."), `${each.kind} in ${each.path}`]);
    // What is called exactly that comes first.
    const fileFirst = found.files?.[0]?.closeness < 2 || found.definitions?.[0]?.match !== "exact";
    show(fileFirst ? [...files.slice(0, 5), ...definitions] : [...definitions, ...files.slice(0, 5)]);
  }

  let pause;
  box.addEventListener("input", () => {
    clearTimeout(pause);
    choose(-1);
    pause = setTimeout(suggest, 80);
  });
  box.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Or the box would lose the focus first.
  list.addEventListener("click", () => box.blur());
  box.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.key === "ArrowDown" && count) choose((chosen + 1) % count);
    else if (event.key === "ArrowUp" && count) choose((Math.max(chosen, 0) + count - 1) % count);
    else if (event.key === "Enter" && chosen >= 0) list.children[chosen].firstElementChild.click();
    else if (event.key === "Escape") box.blur();
    else return;
    event.preventDefault();
  });

  // In the capture phase, because Datasette 1.0 has a use of its own for "/".
  addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    const typing = event.composedPath()[0].matches?.("input, textarea, select, [contenteditable]");
    const wanted = command ? event.key === "k" : !typing && !event.altKey && ["/", "t"].includes(event.key);
    if (!wanted) return;
    event.preventDefault();
    event.stopPropagation();
    box.focus({ preventScroll: true }); // pages.css brings it into view, so one keeps one's place.
    box.select();
  }, true);
})();
