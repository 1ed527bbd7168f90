// For Datasette's own pages of an index, and for ours too.

// Fold the descriptions of columns away, so that the rows stay near the top of the page.
addEventListener("DOMContentLoaded", () => {
  const list = document.querySelector("dl.column-descriptions");
  if (!list) return;
  const details = Object.assign(document.createElement("details"), { className: "sc-descriptions" });
  const summary = Object.assign(document.createElement("summary"), { textContent: "What the columns mean" });
  list.replaceWith(details);
  details.append(summary, list);
});

// Datasette 0.65 closes every <details> when the body hears a click, meaning only its menus.
(() => {
  let open = [];
  document.addEventListener("click", () => (open = document.querySelectorAll(".sc details[open], .sc-descriptions[open]")), true);
  document.addEventListener("click", () => open.forEach((details) => (details.open = true)));
})();
