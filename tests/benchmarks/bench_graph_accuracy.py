"""Imports against grimp, madge and `go list`, and calls against jedi.

About a minute, and one more the first time, for the answers of jedi.

python tests/benchmarks/bench_graph_accuracy.py [--misses] [grimp] [madge] [go] [jedi]
"""

import ast
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

from harness import SOURCETTE, WORK, corpus, peer, print_table

from sourcette.stages.graph.languages.python import Resolution
from sourcette.stages.graph.parsing import extract
from sourcette.stages.graph.tree import Tree
from sourcette.store.projects import list_projects

SHOW_MISSES = "--misses" in sys.argv
SAMPLE = 500

GRIMP = """
import grimp, json, sys
sys.path.insert(0, sys.argv[1])
graph = grimp.build_graph(sys.argv[2], cache_dir=None)
print(json.dumps({m: sorted(graph.find_modules_directly_imported_by(m)) for m in graph.modules}))
"""

JEDI = """
import jedi, json, signal, sys
root, wanted, found = sys.argv[1], int(sys.argv[3]), []
project = jedi.Project(sys.argv[2])
environment = jedi.InterpreterEnvironment()
jedi.settings.dynamic_params = False  # Its search for a parameter's callers takes seconds a site.
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
for path, line, column in json.load(sys.stdin):
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 2, 0.1)
        script = jedi.Script(path=f"{root}/{path}", project=project, environment=environment)
        targets = [
            (str(n.module_path)[len(root) + 1 :], n.name, n.line)
            for n in script.goto(line, column, follow_imports=True)
            if n.type in ("function", "class") and str(n.module_path).startswith(root + "/")
        ]
    except (Exception, KeyboardInterrupt):
        continue  # On a few sites jedi fails or never ends, and so has not resolved them.
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if targets:
        found.append([path, line, column, targets])
    if len(found) == wanted:
        break
print(json.dumps(found))
"""


def graph(name):
    path = WORK / f"graph-{name}.db"
    command = [SOURCETTE, "index", corpus(name), "--db", path, "--only", "graph", "--rebuild"]
    subprocess.run(command, check=True)
    return sqlite3.connect(path)


def output(command, **options):
    return subprocess.check_output(command, text=True, **options)


def compare(name, peer_name, theirs, files):
    """Compare the edges between `files`, which are those that the peer knows."""
    edges = graph(name).execute("SELECT source, target FROM imports WHERE NOT external")
    ours = {(source, target) for source, target in edges if source in files and target in files}
    if SHOW_MISSES:
        print("extra", sorted(ours - theirs)[:20], "missing", sorted(theirs - ours)[:20])
    both = len(ours & theirs)
    precision, recall = f"{both / len(ours):.4f}", f"{both / len(theirs):.4f}"
    return name, peer_name, len(files), len(theirs), len(ours), precision, recall


def against_grimp():
    root = corpus("django")
    found = json.loads(output([peer("grimp", "python"), "-c", GRIMP, root.parent, root.name]))

    def path(module):
        stem = Path(*module.split(".")[1:])
        return (
            stem / "__init__.py" if (root / stem).is_dir() else stem.with_suffix(".py")
        ).as_posix()

    edges = {(path(a), path(b)) for a, imported in found.items() for b in imported if a != b}
    return compare("django", "grimp", edges, set(map(path, found)))


def against_madge():
    home = WORK / "peers" / "madge"
    if not (madge := home / "node_modules/.bin/madge").exists():
        home.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--prefix", home, "madge@8", "typescript@5"]
        subprocess.run(install, check=True)
    found = json.loads(output([madge, "--json", "--extensions", "ts,js", "."], cwd=corpus("rxjs")))
    edges = {(a, b) for a, imported in found.items() for b in imported if b in found}
    return compare("rxjs", "madge", edges, set(found))


def against_go_list():
    go = shutil.which("go") or "/usr/lib/go-1.19/bin/go"
    template = "{{.ImportPath}}|{{join .GoFiles `,`}},{{join .CgoFiles `,`}}|{{join .Imports `,`}}"
    listed = output([go, "list", "-e", "-f", template, "std", "cmd"], cwd=WORK)
    root, packages = corpus("go-stdlib"), {}
    for line in listed.splitlines():
        package, names, imports = line.split("|")
        paths = [f"{package}/{name}" for name in names.split(",") if name]
        packages[package] = [path for path in paths if (root / path).exists()], imports.split(",")
    # `go list` names imports by package, so each file's own come from Go's parser.
    files = [path for paths, _ in packages.values() for path in paths]
    program = Path(__file__).with_name("go_imports.go")
    environment = os.environ | {"GOCACHE": str(WORK / "gocache")}
    written = output([go, "run", program], input="\n".join(files), cwd=root, env=environment)
    edges = set()
    for path, specifier in map(str.split, written.splitlines()):
        for package in packages[path.rpartition("/")[0]][1]:
            if package == specifier or package.endswith(f"vendor/{specifier}"):
                edges.update((path, target) for target in packages.get(package, [[]])[0])
    return compare("go-stdlib", "go list", edges, set(files))


def call_sites(root):
    """Yield the place of the last character of the name in every call, found without us."""
    for path in sorted(root.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
                yield (
                    path.relative_to(root).as_posix(),
                    node.func.end_lineno,
                    node.func.end_col_offset,
                )


def jedi_sample(root):
    """Return the first sites, in a seeded order, that jedi resolves into the project."""
    kept = WORK / f"jedi-django-{SAMPLE}.json"
    if not kept.exists():
        sites = list(call_sites(root))
        random.Random(0).shuffle(sites)
        command = [peer("jedi", "python"), "-c", JEDI, root, root.parent, str(SAMPLE)]
        kept.write_text(output(command, input=json.dumps(sites)))
    return json.loads(kept.read_text())


def against_jedi():
    root, db = corpus("django"), graph("django")
    sample = jedi_sample(root)
    tree = Tree(db, list_projects(db)[0])
    resolved = agreed = 0
    for path, line, column, targets in sample:
        # An edge keeps only the line of its first call, so the site is resolved again here.
        extractor, _ = extract(path, "python", (root / path).read_bytes())
        file, ours = tree.file(path), None
        for node, scope, chain, arity in extractor.call_sites():
            function = node.child_by_field_name("function")
            if function and tuple(function.end_point) == (line - 1, column):
                ours = Resolution(tree).callee(file, scope, chain, arity)
                source = tree.unit(file).nodes[scope] if scope >= 0 else file
        found = (
            ours
            and db.execute(
                "SELECT path, name, nodes.line FROM edges JOIN nodes ON id = target"
                " WHERE source = ? AND target = ? AND edges.kind = 'calls'",
                (source, ours.node),
            ).fetchone()
        )
        agrees = bool(found) and list(found) in targets
        resolved += bool(found)
        agreed += agrees
        if SHOW_MISSES and not agrees:
            code = (root / path).read_text().split("\n")[line - 1][:column].strip()
            print(path, line, code[-60:], "ours:", found, "jedi:", targets[0])
    shares = f"{resolved} ({resolved / len(sample):.1%})", f"{agreed} ({agreed / resolved:.1%})"
    header = ["Corpus", "Sites that jedi resolves", "We resolve", "Of those, agree"]
    print_table("Calls against jedi", header, [["django", len(sample), *shares]])


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    chosen = [word for word in sys.argv[1:] if word != "--misses"] or [
        "grimp",
        "madge",
        "go",
        "jedi",
    ]
    peers = {"grimp": against_grimp, "madge": against_madge, "go": against_go_list}
    header = ["Corpus", "Peer", "Files", "Peer's edges", "Ours", "Precision", "Recall"]
    print_table("Import edges", header, [peers[name]() for name in chosen if name in peers])
    if "jedi" in chosen:
        against_jedi()


if __name__ == "__main__":
    main()
