// The graph page: shows the level that the server put in #sc-scene, beside its lists and forms.
// Going to another level is a page load.
(() => {
  const panel = document.getElementById("sc-selected");
  const search = document.getElementById("sc-graph-search");
  const listed = [...document.querySelectorAll(".sc-nodes li")];
  const scene = JSON.parse(document.getElementById("sc-scene").textContent);
  const viewer = new GraphViewer(document.getElementById("sc-graph"), { onSelect: select, onOpen: open, onReset: reset });
  viewer.show(scene);
  const { graph } = viewer;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // `end` is "source" or "target": the end of each edge that is the neighbour.
  function neighbourList(heading, edges, end) {
    if (!edges.length) return [];
    const items = edges.map((edge) => element(
      "li", {},
      element("button", { onclick: () => select(edge[end]) }, graph.getNodeAttribute(edge[end], "label")),
      ...(edge.page ? [" ", element("a", { href: edge.page, className: "sc-calls" }, "references")] : []),
    ));
    return [element("h3", {}, `${heading} (${edges.length})`), element("ul", { className: "sc-list" }, ...items)];
  }

  function select(key) {
    viewer.select(key);
    panel.hidden = !key;
    if (key) {
      const node = graph.getNodeAttributes(key);
      const link = (href, text) => (href ? [element("a", { href, className: "sc-button" }, text)] : []);
      panel.replaceChildren(
        element("strong", {}, node.kind === "file" ? node.name : node.label),
        element("p", {}, ...link(node.url, "Open in the graph"), ...link(node.page, "Its page")),
        ...neighbourList("Leads to", scene.edges.filter((edge) => edge.source === key), "target"),
        ...neighbourList("Reached from", scene.edges.filter((edge) => edge.target === key), "source"),
      );
    }
    history.replaceState(null, "", key ? `#${encodeURIComponent(key)}` : location.pathname + location.search);
  }

  function open(key) {
    const { url, page } = graph.getNodeAttributes(key);
    if (url ?? page) location.href = url ?? page;
  }

  function narrow() {
    const text = search.value.trim().toLowerCase();
    const keys = text ? graph.filterNodes((key, node) => node.name.toLowerCase().includes(text)) : [];
    for (const item of listed) item.hidden = keys.length > 0 && !keys.includes(item.dataset.key);
    viewer.spotlight(keys.length ? keys : null);
  }

  function reset() {
    search.value = "";
    select(null);
    narrow();
  }

  addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
  search.addEventListener("input", narrow);
  for (const item of listed) {
    for (const event of ["mouseenter", "focusin"]) item.addEventListener(event, () => viewer.hover(item.dataset.key));
    for (const event of ["mouseleave", "focusout"]) item.addEventListener(event, () => viewer.hover(null));
  }
  if (search.value) narrow();
  const named = graph.findNode((key) => `#${encodeURIComponent(key)}` === location.hash);
  if (named) select(named);
})();
