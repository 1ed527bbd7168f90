// Every page works without this. It fetches the slow parts later and follows a running sync.
(() => {
  async function load(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  function take(from, id) {
    const fresh = from.getElementById(id);
    if (fresh) document.getElementById(id)?.replaceWith(fresh);
  }

  for (const part of document.querySelectorAll("[data-later]")) {
    part.setAttribute("aria-busy", "true");
    load(part.dataset.later)
      .then((page) => (part.id === "sc-code" ? recolor(part, page) : [part.id, part.dataset.also].forEach((id) => take(page, id))))
      .catch(() => {}) // What is on the page already is right, only less complete.
      .finally(() => part.removeAttribute("aria-busy"));
  }

  // Line by line, which keeps the marked line and the scroll position.
  function recolor(code, page) {
    const fresh = page.querySelectorAll("#sc-code code");
    code.querySelectorAll("code").forEach((line, n) => {
      if (!line.firstElementChild && fresh[n]?.textContent === line.textContent) line.replaceWith(fresh[n]);
    });
  }

  async function followSync() {
    const banner = document.getElementById("sc-progress");
    if (!banner?.dataset.poll) return;
    await new Promise((wake) => setTimeout(wake, 1500));
    const fresh = await load(banner.dataset.poll).then((page) => page.getElementById("sc-progress"), () => null);
    if (!fresh) return;
    if (fresh.dataset.poll) {
      banner.replaceChildren(...fresh.children);
      return followSync();
    }
    const reload = Object.assign(document.createElement("a"), { href: location.href.split("#")[0], textContent: "Reload this page" });
    banner.firstElementChild.replaceChildren("Indexing has finished.", reload);
  }
  followSync();

  // On a narrow screen, start at the middle of the local graph, where the file is.
  const local = document.querySelector(".sc-local")?.parentElement;
  if (local) local.scrollLeft = (local.scrollWidth - local.clientWidth) / 2;

  // The graph's path form completes paths from the whole project, even where nothing is drawn.
  const paths = document.getElementById("sc-paths");
  let asking;
  paths?.closest("form").addEventListener("input", ({ target }) => {
    clearTimeout(asking);
    asking = setTimeout(async () => {
      const address = new URL(paths.dataset.source, location.href);
      address.searchParams.set("q", target.value);
      const answer = await fetch(address).then((response) => response.json(), () => ({}));
      paths.replaceChildren(...(answer.found ?? []).map(({ path }) => new Option("", path)));
    }, 200);
  });

  const form = document.querySelector(".sc-search");
  // Shared addresses are shorter without the empty fields.
  form?.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "" || (name === "mode" && value === "regex")) formData.delete(name);
  });
  // A click on a toggle searches again; the keyboard can move through them first.
  form?.addEventListener("pointerup", ({ target }) => {
    if (target.closest(".sc-toggle, .sc-switch label") && form.q.value) form.addEventListener("change", () => form.requestSubmit(), { once: true });
  });

  // Selecting a name in the source offers its definitions and uses.
  const code = document.getElementById("sc-code");
  const lookup = document.getElementById("sc-lookup");
  code?.addEventListener("mouseup", () => {
    const selection = getSelection();
    const name = selection.toString().trim();
    lookup.hidden = !/^[\p{L}_$][\p{L}\p{N}_$]+$/u.test(name);
    if (lookup.hidden) return;
    for (const link of lookup.querySelectorAll("a")) {
      const address = new URL(link.href);
      address.searchParams.set("q", name);
      link.href = address;
    }
    const place = selection.getRangeAt(0).getBoundingClientRect();
    Object.assign(lookup.style, { left: `${place.left + scrollX}px`, top: `${place.bottom + scrollY + 4}px` });
  });
})();
