import json
import sqlite3
import struct
from contextlib import closing

import pytest

from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.exchange import detection
from trees import write_tree

KIOSK = ["app/main.js", "app/parts/till.js"]
EDGES = (
    "SELECT s.qualified_name a, t.qualified_name b FROM edges e JOIN nodes s ON s.id = source"
    " JOIN nodes t ON t.id = target WHERE e.kind = ? ORDER BY 1, 2"
)


def paths(index, **filters):
    return index.files(**filters)["path"].to_list()


def test_graph_json_becomes_a_project(imported, vis_document):
    index = imported(vis_document)
    assert index.sql("SELECT name, root, origin FROM projects").rows() == [
        ("kiosk", None, "graph-json")
    ]
    assert paths(index) == KIOSK
    assert index.sql("SELECT source, target, external FROM imports ORDER BY 2").rows() == [
        ("app/main.js", "app/parts/till.js", 0),
        ("app/main.js", "left-pad", 1),
    ]
    assert index.files()["community"].null_count() == 0
    assert index.symbols("Till")["path"][0] == "app/parts/till.js"
    assert index.find("till")["path"][0] == "app/parts/till.js"


def test_imports_and_calls_become_uses_and_references(imported):
    keys = ["a.py", "b.py", "c.py", "notes.md", "a.py::f", "c.py::g"]
    edges = [("a.py", "b.py", "imports", 1), ("a.py::f", "c.py::g", "calls", 7)]
    index = imported(
        {
            "nodes": [{"key": key} for key in keys],
            "edges": [
                {"source": a, "target": b, "attributes": {"relationship": kind, "line": line}}
                for a, b, kind, line in edges
            ],
        }
    )
    uses = index.sql("SELECT source, target, line FROM uses ORDER BY line")
    assert uses.rows() == [("a.py", "b.py", 1), ("a.py", "c.py", 7)]
    calls = index.sql("SELECT path, line, name, certain FROM refs WHERE kind = 'call'")
    assert calls.rows() == [("a.py", 7, "g", 1)]
    coverage = index.sql("SELECT language, files, parsed FROM coverage ORDER BY 1")
    assert coverage.rows() == [("markdown", 1, 0), ("python", 3, 3)]


def test_file_index_json_gives_sizes_and_vectors(imported, tree_document):
    index = imported(tree_document)
    assert index.file("src")["size"] == 15
    assert index.file("src/a.ts")["mtime_ms"] == 1700000000000
    assert index.sql("SELECT model, vector FROM embeddings ORDER BY path").rows() == [
        ("tiny", struct.pack("<2f", 1, 2)),
        ("tiny", struct.pack("<2f", 3, 4.5)),
    ]
    assert index.find("a.ts")["path"][0] == "src/a.ts"


def test_a_file_index_graph_may_stand_alone(imported, tree_document):
    index = imported(tree_document["graph"])
    assert index.sql("SELECT origin FROM projects").item() == "file-index-json"
    assert paths(index, kind=None) == [".", "src", "src/a.ts", "src/b.ts"]


@pytest.mark.parametrize("embedding", ["not base64", "AAA=", [1, "x"], [1, 2, 3], [1e99, 1], 7])
def test_a_bad_embedding_is_listed_and_its_file_stays(imported, tree_document, embedding):
    tree_document["graph"]["nodes"][3]["attributes"]["embedding"] = embedding
    index = imported(tree_document)
    assert paths(index) == ["src/a.ts", "src/b.ts"]
    assert index.sql("SELECT path FROM embeddings").item() == "src/a.ts"
    assert index.sql("SELECT path FROM skipped").item() == "src/b.ts"


def on_windows(text, root):
    for path in (*KIOSK, "app/parts"):
        text = text.replace(f"/srv/kiosk/{path}", json.dumps(root + path.replace("/", "\\"))[1:-1])
    return text.encode()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("// A note.\n" + text.replace("\n  ]", ",\n  ]")).encode(),
        lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
        lambda text: on_windows(text, "C:\\Users\\me\\kiosk\\"),
        lambda text: on_windows(text, "\\\\server\\share\\kiosk\\"),
        lambda text: on_windows(text, ""),
        lambda text: text.replace("/srv/kiosk/", "./").encode(),
        lambda text: text.replace('"imports"', '"IMPORTS"').replace("class", "Class ").encode(),
    ],
    ids=[
        "bom",
        "utf-16",
        "crlf",
        "comments",
        "sorted",
        "drive",
        "share",
        "backslashes",
        "dotted",
        "case",
    ],
)
def test_other_ways_to_save_give_the_same_project(imported, exported, vis_document, save):
    other = imported(save(json.dumps(vis_document, indent=2)))
    clean = imported(vis_document)
    assert json.loads(exported(other, "graph-json")) == json.loads(exported(clean, "graph-json"))


def test_keys_alone_are_enough(imported):
    nodes = [{"key": "a.py"}, {"key": "b/c.py::f"}, {"key": "a.py"}]
    index = imported({"nodes": nodes, "edges": [{"source": "a.py", "target": "b/c.py"}]})
    assert paths(index, language="python") == ["a.py", "b/c.py"]
    assert index.sql(EDGES, ["imports"]).rows() == [("a.py", "b/c.py")]
    assert ("b/c.py", "f") in index.sql(EDGES, ["contains"]).rows()


def test_edges_to_unknown_nodes_are_listed(imported, vis_document, capsys):
    vis_document["edges"].append({"source": "/srv/kiosk/app/main.js", "target": "ghost"})
    index = imported(vis_document)
    assert len(index.sql("SELECT * FROM imports")) == 2
    assert index.sql("SELECT path, reason FROM skipped").rows() == [
        ("app/main.js", "edge to an unknown node")
    ]
    assert "edge to an unknown node (1)" in capsys.readouterr().err


def test_paths_never_leave_the_project(imported):
    keys = ["ok.py", "../up.py", "a/../../up.py", "..", "nul\0.py", "deep/" * 200 + "x.py"]
    index = imported({"nodes": [{"key": key} for key in keys]})
    assert paths(index, kind=None) == [".", "ok.py"]
    assert index.sql("SELECT detail FROM skipped").item() == "../up.py, and 4 more"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"[1, 2]", "starts with '\\['"),
        (b"<graphml/>", "starts with '<'"),
        (b'{"name": "a package.json"}', "has no 'nodes'"),
        (b'{"nodes": []}', "holds no files"),
        (b'{"nodes": {"a": 1}}', "not a list"),
        (b'{"nodes": [\n{"id": 1}]}', "line 2: a node has no 'key'"),
        (b'{"nodes": [\n\n{"key": "a" "b"}]}', "line 3: not valid JSON"),
        (b'{"nodes": [{"key": "a.py"}, {"key": "b', "truncated"),
        (b'{"nodes": [{"key": "a.py"}]}{}', "more after the end"),
        (b'{"nodes": [' + b"[" * 100_000, "nested too deep"),
        (b'{"version": 3, "graph": {"nodes": []}}', "upgrade sourcette"),
        (b'{"repos": [{"alias": "a"}]}', "repository 1 has no 'path'"),
        (b"SQLite format 3\0" + b"\1" * 200, "truncated or damaged"),
        (b"BEGIN TRANSACTION;\nCREATE TABLE nodes (kind);\n", "truncated"),
        (b"CREATE TABLE nodes (kind);\nCOMMIT;\n", "not a code-review-graph database"),
        (b"BEGIN TRANSACTION;\nINSERT INTO nodes VALUES ('\0');\nCOMMIT;\n", "line 2: a NUL"),
        (b"CREATE TABLE nodes AS SELECT 1;\nCOMMIT;\n", "line 1: not a plain dump"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SourcetteError, match=cause):
        Index(tmp_path / "index.db").import_file(tmp_path / "bad")
    assert [path.name for path in tmp_path.iterdir()] == ["bad"]


def test_an_oversize_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(detection.MAX_IMPORT_BYTES + 1)
    with pytest.raises(SourcetteError, match=r"limit for an import is 2\.0 GB"):
        Index(tmp_path / "index.db").import_file(tmp_path / "huge.json")


def test_only_an_earlier_import_is_replaced(indexed, tmp_path, vis_document):
    index = indexed({"a.py": ""}, only="files")
    for name in ("one.json", "two.json", "one.json"):
        (tmp_path / name).write_text(json.dumps(vis_document))
    index.import_file(tmp_path / "one.json")
    index.import_file(tmp_path / "one.json")
    with pytest.raises(SourcetteError, match="a project called 'kiosk'"):
        index.import_file(tmp_path / "two.json")
    index.import_file(tmp_path / "two.json", name="kiosk")
    with pytest.raises(SourcetteError, match="a project called 'project'"):
        index.import_file(tmp_path / "two.json", name="project")
    assert paths(index) == [*KIOSK, "a.py"]


def test_a_failure_midway_leaves_the_earlier_import(imported, exported, vis_document, tmp_path):
    index = imported(vis_document)
    before = exported(index, "graph-json")
    elsewhere = write_tree(tmp_path / "elsewhere", {"other.js": ""})
    with pytest.raises(SourcetteError, match="none of the document's files"):
        index.import_file(tmp_path / "in0/graph.json", root=elsewhere)
    assert exported(index, "graph-json") == before


def test_a_root_attaches_the_source(imported, vis_document, tmp_path):
    for node in vis_document["nodes"]:
        node["attributes"].pop("community", None)
    files = {"app/main.js": "start();\n", "app/parts/till.js": "class Till {}\n", "NOTES": ""}
    root = write_tree(tmp_path / "source", files)
    index = imported(vis_document, root=root)
    assert index.source("app/main.js") == "start();\n"
    assert index.grep("Till")["path"].to_list() == ["app/parts/till.js"]
    (root / "app/main.js").write_text("new Till();\n")
    assert index.grep("Till")["path"].sort().to_list() == KIOSK
    index.sync()
    assert len(index.sql("SELECT * FROM imports")) == 2
    index.sync(rebuild=True, skip=["embeddings"])
    assert index.sql("SELECT origin FROM projects").item() == "scan"
    assert index.sql("SELECT line FROM nodes WHERE name = 'Till'").item() == 1


@pytest.mark.parametrize(("root", "separator"), [("/srv/jobs", "/"), ("D:\\jobs", "\\")])
def test_a_review_database_becomes_a_project(review_database, exported, tmp_path, root, separator):
    index = Index(tmp_path / "index.db")
    [summary] = index.import_file(review_database(tmp_path / "x", root, separator=separator))
    assert (summary.project, paths(index)) == ("jobs", ["lib/a.py", "lib/b.py"])
    assert index.sql(EDGES, ["imports"]).rows() == [("lib/a.py", "lib/b.py"), ("lib/a.py", "os")]
    assert index.sql(EDGES, ["calls"]).rows() == [("run", "Job.start")]
    assert index.sql(EDGES, ["inherits"]).rows() == [("Job", "Base")]
    assert index.sql("SELECT kind, line FROM nodes WHERE name = 'start'").row(0) == ("method", 6)
    assert b'"return_type":"int"' in exported(index, "graph-json")


def test_each_repository_in_a_database_is_a_project(review_database, tmp_path):
    index = Index(tmp_path / "index.db")
    assert len(index.import_file(review_database(tmp_path / "graph.db", "/a", "/b"))) == 2
    assert index.sql("SELECT count(*) FROM imports GROUP BY project").rows() == [(2,), (2,)]


def test_a_registry_imports_all_that_it_can(review_database, tmp_path, cli):
    review_database(tmp_path / "first/.code-review-graph/graph.db", "/srv/first")
    review_database(tmp_path / "data/graph.db", "/srv/second")
    repos = [
        {"path": str(tmp_path / "first")},
        {"path": str(tmp_path / "gone")},
        {"path": "/srv/second", "alias": "two", "data_dir": str(tmp_path / "data")},
    ]
    (tmp_path / "registry.json").write_text(json.dumps({"repos": repos}))
    done = cli("import", "registry.json")
    assert done.returncode == 2
    assert "gone" in done.stderr
    names = Index(tmp_path / "index.db").sql("SELECT name FROM projects ORDER BY 1")["name"]
    assert names.to_list() == ["first", "two"]


def test_a_dump_imports_like_its_database(review_database, exported, imported, tmp_path):
    index = Index(tmp_path / "index.db")
    index.import_file(review_database(tmp_path / "graph.db", "/srv/jobs"))
    with closing(sqlite3.connect(tmp_path / "graph.db")) as db:
        dump = "\r\n".join(db.iterdump()).encode()
    assert exported(imported(dump), "graph-json") == exported(index, "graph-json")


@pytest.mark.parametrize(
    ("file", "format", "files", "imports"),
    [
        ("graphmemory/file-index.json", "file-index-json", 11, 0),
        ("codebase-vis/graph.json", "graph-json", 9, 11),
        ("code-review-graph/graph.sql", "graph-json", 9, 11),
    ],
)
def test_the_tools_own_files(shared, imported, exported, file, format, files, imports):
    index = imported((shared / "cases/exports" / file).read_bytes())
    assert len(paths(index)) == files
    assert "web/lib/money.js" in paths(index)
    assert len(index.sql("SELECT * FROM imports")) == imports
    assert len(index.communities()) > 0
    first = exported(index, format)
    assert exported(imported(first), format) == first
