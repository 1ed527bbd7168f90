// For each component named on the command line, print the names that Vue's compiler finds in its
// template and that no loop or slot binds, as [path, line, column, name, is the project's].
const fs = require("fs");
const { parse, compileScript, compileTemplate } = require("@vue/compiler-sfc");

const ELEMENT = 1, EXPRESSION = 4, COMPONENT = 1;
const pascalCase = (name) => name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

function* nodes(node, seen = new Set()) {
  if (node && typeof node === "object" && !seen.has(node)) {
    seen.add(node);
    yield node;
    for (const child of Object.values(node)) yield* nodes(child, seen);
  }
}

for (const path of process.argv.slice(2)) {
  const text = fs.readFileSync(path, "utf8");
  const { descriptor } = parse(text, { filename: path });
  if (!descriptor.template?.ast) continue;
  let script = {};
  try {
    script = compileScript(descriptor, { id: path });
  } catch {
    console.error(`left out: ${path}`); // It has no script, or its props need an installed package.
    continue;
  }
  const isOwn = (name) => {
    const imported = script.imports?.[name], kind = script.bindings?.[name];
    if (imported) return /^(\.|@\/)/.test(imported.source) && !/\.(svg|png|jpg)/.test(imported.source);
    return Boolean(kind) && !(descriptor.scriptSetup && kind.startsWith("props"));
  };
  const { ast } = compileTemplate({
    id: path, filename: path, source: descriptor.template.content, ast: descriptor.template.ast,
    compilerOptions: { expressionPlugins: ["typescript"], cacheHandlers: false },
  });
  for (const node of nodes(ast)) {
    let name, offset;
    if (node.type === EXPRESSION && /^_ctx\.[\w$]+$/.test(node.content) && node.loc.source) {
      [name, offset] = [node.content.slice("_ctx.".length), node.loc.start.offset];
    } else if (node.type === ELEMENT && node.tagType === COMPONENT) {
      [name, offset] = [pascalCase(node.tag), node.loc.start.offset + 1];
    } else continue;
    const lines = text.slice(0, offset).split("\n");
    console.log(JSON.stringify([path, lines.length, [...lines.at(-1)].length + 1, name, isOwn(name)]));
  }
}
