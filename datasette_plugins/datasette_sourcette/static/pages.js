// What all pages share. Every page works without it.
(() => {
  async function load(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  // Slow parts, such as a search's counts, are fetched after the page has appeared. They take turns,
  // which leaves the server's threads to other visitors.
  async function fetchLater(parts) {
    for (const part of parts) part.setAttribute("aria-busy", "true");
    for (const part of parts) await fetchPart(part);
  }

  async function fetchPart(part) {
    const page = await load(part.dataset.later).catch(() => null); // Without it the page is only less complete.
    part.removeAttribute("aria-busy");
    for (const id of [part.id, part.dataset.also]) {
      const fresh = page?.getElementById(id);
      if (fresh) document.getElementById(id)?.replaceWith(fresh);
    }
  }

  async function followSync(banner) {
    await new Promise((wake) => setTimeout(wake, 1500));
    const fresh = await load(banner.dataset.poll).then((page) => page.getElementById("sc-progress"), () => null);
    if (!fresh) return;
    if (fresh.dataset.poll) {
      banner.replaceChildren(...fresh.children);
      return followSync(banner);
    }
    const reload = Object.assign(document.createElement("a"), { href: location.href.split("#")[0], textContent: "Reload this page" });
    banner.firstElementChild.replaceChildren("Indexing has finished.", reload);
  }

  // A caller opens into its own callers, and a callee into its callees.
  async function unfold({ target }) {
    const address = target.dataset?.unfold;
    if (!address || !target.open) return;
    delete target.dataset.unfold;
    const list = await load(address).then((page) => page.querySelector("[data-calls]"), () => null);
    if (list) target.querySelector("summary").after(list);
  }

  // The graph's path form completes paths from the whole project, even where nothing is drawn.
  function completePaths(list) {
    let asking;
    list.closest("form").addEventListener("input", ({ target }) => {
      clearTimeout(asking);
      asking = setTimeout(async () => {
        const address = new URL(list.dataset.source, location.href);
        address.searchParams.set("q", target.value);
        const answer = await fetch(address).then((response) => response.json(), () => ({}));
        list.replaceChildren(...(answer.found ?? []).map(({ path }) => new Option("", path)));
      }, 200);
    });
  }

  function improveSearch(form) {
    // Shared addresses are shorter without the empty fields.
    form.addEventListener("formdata", ({ formData }) => {
      for (const [name, value] of [...formData]) if (value === "" || (name === "mode" && value === "auto")) formData.delete(name);
    });
    // A click on a toggle searches again; the keyboard can move through them first.
    form.addEventListener("pointerup", ({ target }) => {
      if (target.closest(".sc-toggle, .sc-switch label") && form.q.value) form.addEventListener("change", () => form.requestSubmit(), { once: true });
    });
  }

  function openLinkedPanel() {
    const panel = document.getElementById(location.hash.slice(1));
    if (panel?.matches("details")) panel.open = true;
  }

  fetchLater(document.querySelectorAll("[data-later]"));
  document.querySelectorAll("#sc-progress[data-poll]").forEach(followSync);
  document.querySelectorAll("#sc-paths").forEach(completePaths);
  document.querySelectorAll(".sc-search").forEach(improveSearch);
  document.addEventListener("toggle", unfold, true);
  openLinkedPanel();

  // Going back shows the page as it was left, with a form that was changed to leave it.
  addEventListener("pageshow", ({ persisted }) => persisted && document.querySelectorAll(".sc form").forEach((form) => form.reset()));
})();
