"""Small documents in the other tools' forms."""

import json
import sqlite3
from contextlib import closing

import pytest

from sourcette import Index


@pytest.fixture
def vis_document():
    """As codebase-vis 1.6.0 writes it: absolute keys, bare method names and `relation`."""

    def file(path, dependencies, **more):
        label = path.rpartition("/")[2]
        common = {"community": "app #1", "color": "#4E79A7", "language": "JavaScript", "size": 5}
        attributes = {"label": label, "dependencies": dependencies, "x": 1.5, "y": 2, **common}
        return {"key": f"/srv/kiosk/{path}", "attributes": attributes | more}

    def edge(source, target, **attributes):
        return {"key": f"geid_1_{source}{target}", "source": source, "target": target} | {
            "attributes": attributes
        }

    main, till = "/srv/kiosk/app/main.js", "/srv/kiosk/app/parts/till.js"
    return {
        "options": {"type": "mixed", "multi": True, "allowSelfLoops": True},
        "attributes": {},
        "nodes": [
            file("app/main.js", ["./parts/till.js", "left-pad"], docstrings=["/** Runs it. */"]),
            file("app/parts/till.js", []),
            {"key": f"{till}::Till", "attributes": {"label": "Till", "kind": "class", "size": 3}},
            {"key": f"{till}::ring", "attributes": {"label": "ring", "kind": "method", "size": 3}},
            {"key": "left-pad", "attributes": {"label": "left-pad", "external": True, "npm": True}},
        ],
        "edges": [
            edge(till, f"{till}::Till", relation="contains"),
            edge(till, f"{till}::ring", relation="contains"),
            edge(main, till, relationship="imports"),
            edge(main, "left-pad", relationship="imports"),
        ],
    }


@pytest.fixture
def tree_document():
    """As graphmemory writes it."""

    def node(path, kind, **more):
        name = path.rpartition("/")[2]
        return {
            "key": path,
            "attributes": {"kind": kind, "filePath": path, "fileName": name} | more,
        }

    nodes = [
        node(".", "directory", embedding=[]),
        node("src", "directory", embedding=[]),
        node("src/a.ts", "file", size=10, mtime=1700000000000.5, embedding="AACAPwAAAEA="),
        node("src/b.ts", "file", size=5, language="typescript", embedding=[3, 4.5]),
    ]
    pairs = [(".", "src"), ("src", "src/a.ts"), ("src", "src/b.ts")]
    edges = [{"source": a, "target": b, "attributes": {"kind": "contains"}} for a, b in pairs]
    return {"version": 2, "embeddingModel": "tiny", "graph": {"nodes": nodes, "edges": edges}}


@pytest.fixture
def review_database():
    """Write a database as code-review-graph does; with several roots, each has a `repo_id`."""

    def write(path, *roots, separator="/"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(
                "CREATE TABLE nodes (kind, name, qualified_name, file_path, line_start,"
                " return_type, repo_id); CREATE TABLE metadata (key, value);"
                "CREATE TABLE edges (kind, source_qualified, target_qualified, line)"
            )
            db.execute("INSERT INTO metadata VALUES ('repo_root', ?)", roots[:1])
            for repo, root in enumerate(roots):
                a, b = (separator.join([root, "lib", name]) for name in ("a.py", "b.py"))
                nodes = [
                    *(("File", a, a, a, 1, None), ("File", b, b, b, 1, None)),
                    ("Function", "run", f"{a}::run", a, 3, "int"),
                    ("Class", "Base", f"{b}::Base", b, 1, None),
                    ("Class", "Job", f"{b}::Job", b, 5, None),
                    ("Function", "start", f"{b}::Job.start", b, 6, None),
                ]
                db.executemany(f"INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, {repo})", nodes)
                edges = [
                    *(("IMPORTS_FROM", a, b, 1), ("IMPORTS_FROM", a, "os", 2)),
                    ("CALLS", f"{a}::run", f"{b}::Job.start", 4),
                    ("CALLS", f"{a}::run", "print", 5),
                    ("INHERITS", f"{b}::Job", "Base", 5),
                ]
                db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", edges)
        return path

    return write


@pytest.fixture
def imported(tmp_path):
    """Import a document, given as bytes or as a value, into an index of its own."""
    numbers = iter(range(1000))

    def load(document, **options):
        path = tmp_path / f"in{next(numbers)}" / "graph.json"
        path.parent.mkdir()
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        index = Index(path.with_name("index.db"))
        index.import_file(path, **options)
        return index

    return load


@pytest.fixture
def exported(tmp_path):
    """Return an index's export as bytes."""

    def dump(index, format, **options):
        index.export(format, tmp_path / "out", **options)
        return (tmp_path / "out").read_bytes()

    return dump
