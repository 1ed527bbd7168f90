"""Imports against grimp, madge and `go list`. bench_references.py scores references.

About a minute.

python tests/benchmarks/bench_graph_accuracy.py [--misses] [grimp] [madge] [go]
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

from harness import SOURCETTE, WORK, corpus, peer, print_table

SHOW_MISSES = "--misses" in sys.argv

GRIMP = """
import grimp, json, sys
sys.path.insert(0, sys.argv[1])
graph = grimp.build_graph(sys.argv[2], cache_dir=None)
print(json.dumps({m: sorted(graph.find_modules_directly_imported_by(m)) for m in graph.modules}))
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


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    chosen = [word for word in sys.argv[1:] if word != "--misses"] or ["grimp", "madge", "go"]
    peers = {"grimp": against_grimp, "madge": against_madge, "go": against_go_list}
    header = ["Corpus", "Peer", "Files", "Peer's edges", "Ours", "Precision", "Recall"]
    print_table("Import edges", header, [peers[name]() for name in chosen if name in peers])


if __name__ == "__main__":
    main()
