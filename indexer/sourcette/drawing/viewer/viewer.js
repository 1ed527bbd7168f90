// GraphViewer draws a scene, and lets people zoom it and choose its nodes.
//
// A scene is { nodes, edges, level }.
//   A node is { key, kind, label, x, y, degree, color }. Its size grows with its degree. One with
//   a `landmark` shows that text, whatever its size, while nothing is chosen.
//   An edge is { source, target, kind, weight, minor }. The kind "contains" is dashed, and a minor
//   edge is drawn only while one of its ends is chosen.
//   The level "definitions" has its labels pointing outwards, and "chain" has thick edges.
//
// Labels are users' text, and are only ever drawn on a canvas.
const GraphViewer = (() => {
  const [EDGE, FAINT_EDGE, STRONG_EDGE, CALL] = ["#c3ccd6", "#dde3e9", "#5f6b7a", "#e0a552"];
  const [INK, GREY, FADED] = ["#111a35", "#9aa5b1", "#e9edf1"];
  const RADII = { project: [9, 30], community: [5, 30], file: [4, 18], package: [4, 11] };
  const DEFINITION_RADII = [3.5, 8];
  const CROWD = 150; // With more nodes or edges than this, they are drawn more lightly.
  const PADDING = 45;
  const NARROW = 600; // Pixels. On a narrower picture, labels are shorter and cover no node.
  const LABEL_LENGTHS = [36, 22]; // Characters. A label is cut to the second if the first finds no room.

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  // A path's end tells most, and a name's start.
  function shortened({ kind, label, landmark }, length) {
    if (label.length <= length) return label;
    return kind === "file" && label !== landmark ? `…${label.slice(1 - length)}` : `${label.slice(0, length - 1)}…`;
  }

  function range(points, axis) {
    const values = points.map((point) => point[axis]);
    return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
  }

  function extent(points, axis) {
    const [low, high] = range(points, axis);
    return high > low ? high - low : 1;
  }

  // The median distance from a node to its nearest neighbour, by a sample of the nodes.
  function spacing(points) {
    const step = Math.ceil(points.length / 60);
    const nearest = (from) => points.reduce(
      (least, to) => (to === from ? least : Math.min(least, Math.hypot(to.x - from.x, to.y - from.y))), Infinity);
    const distances = points.filter((_, place) => place % step === 0).map(nearest).sort((a, b) => a - b);
    return distances[distances.length >> 1];
  }

  function addNodes(graph, scene, width, height) {
    // Stored layouts are round and windows are not.
    const roomForLabels = width <= NARROW ? 90 : scene.level === "definitions" ? 400 : 170;
    const shape = ((width - roomForLabels) / (height - 90)) * (extent(scene.nodes, "y") / extent(scene.nodes, "x"));
    const stretch = Math.min(Math.max(shape, 0.6), 2);
    const nodes = scene.nodes.map((node) => ({ ...node, x: node.x * stretch }));
    const pixelsPerUnit = Math.min((width - 2 * PADDING) / extent(nodes, "x"), (height - 2 * PADDING) / extent(nodes, "y"));
    // Nodes shrink until the typical one is clear of its neighbours.
    const shrink = Math.max(0.25, Math.min(1, (width / 900) ** 0.6, (spacing(nodes) * pixelsPerUnit) / 14));
    const largest = {};
    for (const node of nodes) largest[node.kind] = Math.max(largest[node.kind] ?? 1, node.degree);
    for (const node of nodes) {
      const [least, most] = RADII[node.kind] ?? DEFINITION_RADII;
      const prominence = Math.sqrt(node.degree / largest[node.kind]);
      const color = /^#[0-9a-f]{6}$/i.test(node.color) ? node.color : GREY;
      graph.addNode(node.key, { ...node, color, size: shrink * (least + (most - least) * prominence) });
    }
    return shrink;
  }

  function addEdges(graph, scene, shrink) {
    const heaviest = scene.edges.reduce((most, edge) => Math.max(most, edge.weight), 2);
    const plain = scene.edges.filter((edge) => !edge.minor).length > CROWD ? FAINT_EDGE : EDGE;
    const thinnest = scene.level === "chain" ? 3 : 1.7;
    for (const { source, target, kind, weight, minor } of scene.edges) {
      const size = thinnest + (5 * shrink * (weight - 1)) / heaviest;
      graph.addEdge(source, target, { kind, minor, size, type: "arrow", color: kind === "imports" ? plain : CALL });
    }
  }

  return class {
    graph = new graphology.Graph();
    renderer = null; // Stays null without WebGL. Every method can still be called.
    #container;
    #level;
    #selected = null;
    #hovered = null;
    #spotlit = null;
    #labelBoxes = [];
    #nodeBoxes = [];
    #dashes = element("canvas", { className: "viewer-dashes" });

    // onSelect gets the key of a clicked node, or null for the background; onOpen that of a
    // double-clicked one. onReset is called by the button that shows everything.
    constructor(container, { onSelect, onOpen, onReset }) {
      this.#container = container;
      container.classList.add("viewer");
      const probe = element("canvas");
      if (!probe.getContext("webgl2") && !probe.getContext("webgl")) {
        container.append(element("p", { textContent: "The picture needs WebGL. The lists work without it." }));
        return;
      }
      const renderer = new Sigma(this.graph, container, {
        nodeReducer: (key, node) => this.#styleNode(key, node),
        edgeReducer: (key, edge) => this.#styleEdge(key, edge),
        defaultDrawNodeLabel: (context, node) => node.highlighted || this.#drawLabel(context, node),
        defaultDrawNodeHover: (context, node) => this.#drawHover(context, node),
        labelGridCellSize: 90,
        minEdgeThickness: 1.7,
        stagePadding: PADDING,
        zIndex: true,
      });
      container.renderer = this.renderer = renderer;
      container.prepend(this.#dashes);
      container.append(this.#zoomButtons(onReset));
      renderer.on("afterClear", () => this.#startLabels());
      renderer.on("afterRender", () => this.#drawContainment());
      let clicked = null;
      const click = (key) => {
        clicked = key;
        onSelect(key);
      };
      renderer.on("clickNode", ({ node }) => click(node));
      renderer.on("clickStage", () => click(null));
      renderer.on("enterNode", ({ node }) => this.hover(node));
      renderer.on("leaveNode", () => this.hover(null));
      renderer.on("doubleClickNode", ({ preventSigmaDefault }) => preventSigmaDefault());
      // Sigma times double clicks itself, and misses one if drawing the first click is slow.
      renderer.getCanvases().mouse.addEventListener("dblclick", () => clicked === null || onOpen?.(clicked));
    }

    show(scene) {
      const graph = new graphology.Graph({ type: "directed", multi: true });
      addEdges(graph, scene, addNodes(graph, scene, this.#container.clientWidth, this.#container.clientHeight));
      this.graph = graph;
      this.#level = scene.level;
      this.#selected = this.#hovered = this.#spotlit = null;
      this.renderer?.setGraph(graph);
      this.renderer?.setSettings({ labelDensity: graph.order > CROWD ? 2 : 10, labelRenderedSizeThreshold: graph.order > CROWD ? 4 : 0 });
      this.renderer?.getCamera().setState({ x: 0.5, y: 0.5, ratio: 1 });
    }

    // Bring out one node and its neighbours, or with null none.
    select(key) {
      this.#selected = this.graph.hasNode(key) ? key : null;
      this.renderer?.refresh();
    }

    hover(key) {
      this.#hovered = key;
      this.#container.style.cursor = key === null ? "" : "pointer";
      this.renderer?.refresh();
    }

    // Fade all nodes but these, and move the view to them. With null, show everything.
    spotlight(keys) {
      this.#spotlit = keys && new Set(keys);
      if (!this.renderer) return;
      this.renderer.refresh();
      const points = (keys ?? []).map((key) => this.renderer.getNodeDisplayData(key));
      let view = { x: 0.5, y: 0.5, ratio: 1 };
      if (points.length) {
        const [[left, right], [bottom, top]] = [range(points, "x"), range(points, "y")];
        const closest = Math.min(0.6, 4 / Math.sqrt(this.graph.order));
        const ratio = Math.min(1, Math.max(closest, 1.6 * Math.max(right - left, top - bottom)));
        view = { x: (left + right) / 2, y: (bottom + top) / 2, ratio };
      }
      this.renderer.getCamera().animate(view, { duration: 200 });
    }

    get #focus() {
      return this.#selected ?? this.#hovered;
    }

    #styleNode(key, node) {
      const focus = this.#focus;
      if (focus === key) return { ...node, highlighted: true, zIndex: 2 };
      if (focus === null && !this.#spotlit) return node.landmark ? { ...node, label: node.landmark, forceLabel: true } : node;
      const standsOut = focus === null ? this.#spotlit.has(key) : this.graph.areNeighbors(focus, key);
      if (!standsOut) return { ...node, color: FADED, label: null, zIndex: 0 };
      const count = focus === null ? this.#spotlit.size : this.graph.degree(focus);
      return { ...node, size: Math.max(node.size, 2.5), zIndex: 1, forceLabel: count <= CROWD };
    }

    #styleEdge(key, edge) {
      if (edge.kind === "contains") return { ...edge, hidden: true }; // #drawContainment has these.
      if (this.#focus !== null) return { ...edge, color: STRONG_EDGE, hidden: !this.graph.hasExtremity(key, this.#focus) };
      const outside = this.#spotlit && !this.graph.extremities(key).every((end) => this.#spotlit.has(end));
      return { ...edge, hidden: Boolean(edge.minor || outside) };
    }

    #startLabels() {
      const { offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight } = this.#container.querySelector(".viewer-zoom");
      this.#labelBoxes = [{ left, top, right: left + offsetWidth, bottom: top + offsetHeight }]; // Nothing goes under the buttons.
      const obstacles = this.graph.filterNodes((key) => this.renderer.getNodeDisplayData(key)?.color !== FADED);
      this.#nodeBoxes = obstacles.map((key) => {
        const node = this.graph.getNodeAttributes(key);
        const [{ x, y }, size] = [this.renderer.graphToViewport(node), this.renderer.scaleSize(node.size)];
        return { left: x - size, top: y - size, right: x + size, bottom: y + size };
      });
    }

    // A label goes wherever round its node it covers no other label and no node. Only those that
    // must show, and those of the hubs of a crowd, may cover nodes.
    #placeLabel({ x, y, size, forceLabel }, width) {
      const room = this.#container.clientWidth;
      const box = (left, middle) => ({ left: left - 2, top: middle - 7, right: left + width + 2, bottom: middle + 7 });
      const [right, left] = [box(x + size + 4, y), box(x - size - 4 - width, y)];
      const [below, above] = [box(x - width / 2, y + size + 9), box(x - width / 2, y - size - 9)];
      const sides = this.#level === "definitions" && x < room / 2 - 1 ? [left, right] : [right, left];
      const corners = [y - size - 7, y + size + 7].flatMap((middle) => [box(x, middle), box(x - width, middle)]);
      const places = [...(size > 13 ? [below, above, ...sides] : [...sides, below, above]), ...corners];
      const free = places.filter(
        (place) => place.left > 0 && place.right < room && !this.#labelBoxes.some((label) => overlap(label, place)));
      const clear = free.find((place) => !this.#nodeBoxes.some((node) => overlap(node, place)));
      const mayCoverNodes = forceLabel || (room > NARROW && size > 9 && this.graph.order > CROWD);
      return clear ?? (mayCoverNodes ? free[0] : null);
    }

    #drawLabel(context, node) {
      if (!node.label) return;
      context.font = `${node.label === node.landmark ? "bold " : ""}12px system-ui, sans-serif`;
      for (const length of LABEL_LENGTHS.slice(this.#container.clientWidth > NARROW ? 0 : 1)) {
        const text = shortened(node, length);
        const box = this.#placeLabel(node, context.measureText(text).width);
        if (!box) continue;
        this.#labelBoxes.push(box);
        return this.#write(context, text, box.left + 2, box.top + 11, 3.5);
      }
    }

    #drawHover(context, node) {
      const text = this.graph.hasNode(node.key) ? this.graph.getNodeAttribute(node.key, "label") : "";
      context.font = "bold 12px system-ui, sans-serif";
      const { width } = context.measureText(text);
      const left = Math.max(4, Math.min(node.x - width / 2, this.#container.clientWidth - width - 4));
      this.#write(context, text, left, node.y - node.size - 6, 6);
    }

    #write(context, text, x, y, halo) {
      Object.assign(context, { lineWidth: halo, lineJoin: "round", strokeStyle: "#ffffffe6", fillStyle: INK });
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }

    // Sigma has no dashed edges, so they go on a canvas of our own, beneath its layers.
    #drawContainment() {
      const { width, height } = this.renderer.getDimensions();
      Object.assign(this.#dashes, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const context = this.#dashes.getContext("2d");
      context.scale(devicePixelRatio, devicePixelRatio);
      context.setLineDash([4, 4]);
      context.strokeStyle = this.#focus === null ? "#aab5c0" : STRONG_EDGE;
      this.graph.forEachEdge((key, edge, source, target, from, to) => {
        if (edge.kind !== "contains" || (this.#focus !== null && !this.graph.hasExtremity(key, this.#focus))) return;
        const [start, end] = [this.renderer.graphToViewport(from), this.renderer.graphToViewport(to)];
        context.moveTo(start.x, start.y);
        context.lineTo(end.x, end.y);
      });
      context.stroke();
    }

    #zoomButtons(onReset) {
      const camera = this.renderer.getCamera();
      const button = (textContent, ariaLabel, onclick) => element("button", { textContent, ariaLabel, title: ariaLabel, onclick });
      const buttons = element("div", { className: "viewer-zoom" });
      buttons.append(
        button("+", "Zoom in", () => camera.animatedZoom({ duration: 200 })),
        button("−", "Zoom out", () => camera.animatedUnzoom({ duration: 200 })),
        button("⌂", "Show everything", onReset),
      );
      return buttons;
    }
  };
})();
