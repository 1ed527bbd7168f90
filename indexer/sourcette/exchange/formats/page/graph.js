"use strict";
// The data comes from graph_html.py. All of it is users' text: it is only ever set as textContent.

const MAX_ROWS = 200;
const MAX_DEFINITIONS = 30;
const MAX_EDGES = 6000; // Beyond this, only the imports of what is selected are drawn.
const MAX_DRAWN = 800; // Files, where they are drawn apart from the whole map.
const PIXELS_PER_FILE = 500; // The least room in which the whole map shows every file.
const STRONGEST = 3; // How many of a subsystem's edges are always drawn.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const communities = data.communities.map(([name, color, summary, model], place) => (
  { key: `subsystem ${place}`, name, color, summary, model, files: [] }));
const files = data.files.map(
  ([name, label, place, x, y, language, lines, summary, model, defined], key) => ({
    key: String(key), name, label, x, y, language, lines, summary, model, defined,
    community: communities[place], color: communities[place].color, imports: [], importers: [],
  }));
const packages = data.packages.map((name) => (
  { name, color: data.package_color, defined: [], imports: [], importers: [] }));
const nodes = files.concat(packages);
for (const file of files) file.community.files.push(file);
for (let at = 0; at < data.imports.length; at += 2) {
  const source = nodes[data.imports[at]], target = nodes[data.imports[at + 1]];
  source.imports.push(target);
  target.importers.push(source);
}

const isFile = (node) => node.community !== undefined;
const byImporters = (list) => [...list].sort((a, b) => b.importers.length - a.importers.length);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The map

const map = byId("map");
const viewer = new GraphViewer(map, {
  onSelect: (key) => (key === null ? showAll() : key in files ? showNode(files[key]) : showCommunity(communityByKey.get(key))),
  onReset: showAll,
});
const communityByKey = new Map(communities.map((group) => [group.key, group]));
const importsOf = (sources) => sources.flatMap(
  (source) => source.imports.filter(isFile).map((target) => [source, target]));
const allImports = importsOf(files);

// Where all files would run together, the whole map shows subsystems, and a choice is drawn alone.
const allFilesFit = communities.length < 2 ? files.length <= MAX_DRAWN
  : map.clientWidth * map.clientHeight > PIXELS_PER_FILE * files.length;

function filesScene(members, landmarks = new Set()) {
  const drawn = new Set(members);
  const imports = importsOf(members).filter(([source, target]) => source !== target && drawn.has(target));
  return {
    nodes: members.map((file) => ({
      key: file.key, kind: "file", label: file.label, x: file.x, y: file.y, color: file.color,
      degree: file.importers.length, landmark: landmarks.has(file) ? file.community.name : null,
    })),
    edges: imports.map(([source, target]) => (
      { source: source.key, target: target.key, kind: "imports", weight: 1, minor: imports.length > MAX_EDGES })),
  };
}

function communitiesScene() {
  const mean = (group, axis) => group.files.reduce((sum, file) => sum + file[axis], 0) / group.files.length;
  const edges = communities.flatMap((group) => {
    const weights = new Map();
    for (const [, { community }] of importsOf(group.files)) {
      if (community !== group) weights.set(community, (weights.get(community) ?? 0) + 1);
    }
    return [...weights].sort((a, b) => b[1] - a[1]).map(([target, weight], rank) => (
      { source: group.key, target: target.key, kind: "imports", weight, minor: rank >= STRONGEST }));
  });
  const nodes = communities.map((group) => ({
    key: group.key, kind: "community", label: group.name, x: mean(group, "x"), y: mean(group, "y"),
    color: group.color, degree: group.files.length,
  }));
  return { nodes, edges };
}

// In a large project, each subsystem's name stands at its most imported file.
const hubs = new Set(files.length < 300 ? [] : communities.map((group) => byImporters(group.files)[0]));
const wholeMap = allFilesFit ? filesScene(files, hubs) : communitiesScene();
let shown = null;

// Bring out `members`, or with null show the whole map.
function draw(members, chosen = null) {
  const chosenFiles = members?.length ? [...new Set(members.filter(isFile))] : null;
  const alone = chosenFiles?.length > 0 && !allFilesFit;
  const scene = alone ? filesScene(chosenFiles.slice(0, MAX_DRAWN)) : wholeMap;
  if (scene !== shown) viewer.show(scene);
  shown = scene;
  viewer.select(chosen?.key ?? null);
  viewer.spotlight(allFilesFit && chosenFiles ? chosenFiles.map((file) => file.key) : null);
  byId("home").hidden = members === null;
  byId("drawn").textContent = alone && chosenFiles.length > MAX_DRAWN
    ? `The map shows the first ${MAX_DRAWN} of these ${counted(chosenFiles.length, "file")}.` : "";
}

// The panel

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function row(item, count, onclick) {
  const button = Object.assign(element("button", "row"), { onclick });
  const dot = element("span", "dot");
  dot.style.backgroundColor = item.color;
  button.append(dot, element("span", "name", item.name), element("span", "quiet", count || ""));
  return button;
}

const nodeRow = (node) => row(node, node.importers.length, () => showNode(node));
const communityRow = (group) => row(group, group.files.length, () => showCommunity(group));

function section(title, items, toRow = nodeRow) {
  if (!items.length) return [];
  const rest = items.length - MAX_ROWS;
  return [
    element("h3", "", `${title} (${items.length.toLocaleString("en")})`),
    ...items.slice(0, MAX_ROWS).map(toRow),
    ...(rest > 0 ? [element("p", "quiet", `and ${rest.toLocaleString("en")} more; search for one`)] : []),
  ];
}

function summaryOf({ summary, model }) {
  return summary ? [element("p", "", summary), element("p", "quiet", `Summary: ${model}`)] : [];
}

function fill(...parts) {
  byId("panel").replaceChildren(...parts.flat());
  byId("panel").scrollTop = 0;
}

function showAll() {
  byId("search").value = "";
  const largest = [...communities].sort((a, b) => b.files.length - a.files.length);
  fill(section("Subsystems", largest, communityRow), section("Packages", byImporters(packages)));
  draw(null);
}

function showCommunity(group) {
  fill(element("h2", "", group.name), summaryOf(group), section("Files", byImporters(group.files)));
  draw(byImporters(group.files));
}

function showNode(node) {
  const facts = isFile(node) ? [node.language, node.lines && counted(node.lines, "line")] : ["Package"];
  const unlisted = node.defined.length > MAX_DEFINITIONS ? ", …" : "";
  fill(
    element("h2", "", node.name),
    element("p", "quiet", facts.filter(Boolean).join(" · ")),
    isFile(node) ? communityRow(node.community) : [],
    summaryOf(node),
    node.defined.length ? [
      element("h3", "", `Defines (${node.defined.length})`),
      element("p", "code", node.defined.slice(0, MAX_DEFINITIONS).join(", ") + unlisted),
    ] : [],
    section("Uses", node.imports),
    section("Used by", byImporters(node.importers)),
  );
  draw([node, ...node.imports, ...byImporters(node.importers)], node);
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return showAll();
  const has = (name) => words.every((word) => name.toLowerCase().includes(word));
  const named = nodes.filter((node) => has(node.name));
  const defining = files.filter((file) => !has(file.name) && file.defined.some(has));
  fill(
    section("By name", byImporters(named)),
    section("By definition", byImporters(defining)),
    named.length || defining.length ? [] : element("p", "quiet", "Nothing matches."),
  );
  draw([...named, ...defining]);
}

byId("counts").textContent = `${counted(files.length, "file")}, ${counted(allImports.length, "use")}`
  + (allImports.length > MAX_EDGES ? "; select a file to draw its own" : "");
byId("home").onclick = showAll;
byId("search").oninput = (event) => search(event.target.value);
document.onkeydown = (event) => {
  if (event.key === "Escape") showAll();
  if (event.key === "Enter" && event.target.id === "search") document.querySelector(".row")?.click();
};
showAll();
