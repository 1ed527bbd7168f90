import json
import shutil
import subprocess

import networkx
import polars as pl
import pytest

from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.exchange.exporting import FORMATS
from sourcette.exchange.formats import graphml, parquet
from systems import needs_linux_names
from trees import REPOSITORY, SAMPLE

JSON_FORMATS = ["graph-json", "file-index-json"]
GRAPHOLOGY = "indexer/sourcette/drawing/viewer/vendor/graphology.umd.min.js"
AWKWARD = {
    "json": "a file with the name of a package",
    "use.py": "import json\n\ndef f(): ...\ndef f(): ...\n",
    "</script>&\x1b.py".replace("/", "|"): '"""A <b>doc</b> with \x01 in it."""\n',
    "back\\slash.py": "def g(): ...\n",
    "a::b.py": "class C:\n    def m(self): ...\n",
    "caf\udce9.py": "",
    ".env": "TOKEN=hunter2\n",
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("sample") / "index.db")
    index.sync(SAMPLE, skip=["embeddings"])
    index.explain()
    return index


def nodes_of(document):
    return {node["key"]: node["attributes"] for node in document["nodes"]}


def test_graph_json_has_files_packages_and_entities(indexed, exported):
    index = indexed(
        {
            "package.json": '{"dependencies": {"dayjs": "1"}}',
            "cart.js": 'import "dayjs";\nimport "./tax.js";\nclass Cart { add() {} }\n',
            "tax.js": 'import "node:fs";\n',
            "Tree.java": "package demo.util;\nclass Tree { void add() {} }\n",
        }
    )
    document = json.loads(exported(index, "graph-json"))
    nodes = nodes_of(document)
    cart = nodes["cart.js"]
    assert document["options"] == {"type": "mixed", "multi": True, "allowSelfLoops": True}
    assert (cart["language"], cart["dependencies"]) == ("JavaScript", ["dayjs", "./tax.js"])
    assert cart["community"] == index.file("cart.js")["community"]
    assert cart["size"] > nodes["Tree.java"]["size"]
    shared = {"community": cart["community"], "color": cart["color"], "size": 3}
    assert nodes["cart.js::Cart.add"] == {"label": "add", "kind": "method", **shared}
    assert "Tree.java::Tree.add" in nodes
    assert nodes["dayjs"] == {"label": "dayjs", "external": True, "npm": True} | {
        "community": "dependencies",
        "color": "#2d6a4f",
    }
    edges = {(e["source"], e["target"]): e["attributes"] for e in document["edges"]}
    assert edges["cart.js", "tax.js"] == edges["cart.js", "dayjs"] == {"relationship": "imports"}
    assert edges["cart.js", "cart.js::Cart"] == {"relationship": "contains"}


def test_graphs_show_uses_which_need_no_import(indexed, exported, imported):
    index = indexed(
        {
            "Cart.java": "class Cart { static int LIMIT = 3; int total() { return Tax.of(); } }",
            "Tax.java": "class Tax { static int of() { return 1; } }",
        }
    )
    first = exported(index, "graph-json")
    edges = [(e["source"], e["target"], e["attributes"]) for e in json.loads(first)["edges"]]
    assert ("Cart.java", "Tax.java", {"relationship": "imports"}) in edges
    kinds = {node.get("kind") for node in nodes_of(json.loads(first)).values()}
    assert kinds == {None, "class", "method"}
    graphml_edges = networkx.parse_graphml(exported(index, "graphml")).edges(data="kind")
    assert [kind for _, _, kind in graphml_edges].count("uses") == 1
    copy = imported(first)
    assert copy.sql("SELECT source, target FROM uses").rows() == [("Cart.java", "Tax.java")]
    assert exported(copy, "graph-json") == first


def test_file_index_json_has_the_tree(indexed, exported):
    index = indexed({"src/a.ts": "12345", "src/deep/b.ts": "1"}, only="files")
    document = json.loads(exported(index, "file-index-json"))
    nodes = nodes_of(document["graph"])
    assert document["version"] == 2
    assert nodes["src"] == {
        "kind": "directory",
        "filePath": "src",
        "fileName": "src",
        "directory": ".",
        "extension": "",
        "language": None,
        "mimeType": None,
        "size": 5,
        "fileCount": 1,
        "mtime": 0,
        "embedding": [],
    }
    assert nodes["src/a.ts"]["mimeType"] == "text/typescript"
    assert nodes["."]["directory"] == ""
    assert {"source": ".", "target": "src", "attributes": {"kind": "contains"}} in (
        document["graph"]["edges"]
    )


@pytest.mark.parametrize("format", JSON_FORMATS)
def test_export_import_export_is_stable(sample, exported, imported, format):
    first = exported(sample, format)
    assert exported(imported(first, name="another name"), format) == first


@needs_linux_names
@pytest.mark.parametrize("only", ["files", "analysis"])
def test_awkward_names_survive_every_format(indexed, exported, imported, tmp_path, only):
    index = indexed(AWKWARD, only=only, store_source=True)
    index.explain()
    for format in JSON_FORMATS:
        first = exported(index, format)
        again = imported(first)
        assert again.files()["path"].equals(index.files()["path"])
        assert exported(again, format) == first
    for format in set(FORMATS) - {"parquet"}:
        assert b"hunter2" not in exported(index, format)
    assert networkx.parse_graphml(exported(index, "graphml")).number_of_nodes() > len(AWKWARD)


def test_unknown_attributes_are_kept(imported, exported, vis_document, tree_document):
    for graph, format in [(vis_document, "graph-json"), (tree_document["graph"], JSON_FORMATS[1])]:
        graph["attributes"] = {"generator": "mine"}
        for item in graph["nodes"] + graph["edges"]:
            item["attributes"]["mine"] = {"deep": [1, None]}
        ends = {"source": graph["nodes"][3]["key"], "target": graph["nodes"][2]["key"]}
        graph["edges"].append(
            {"key": "e", **ends, "attributes": {"relationship": "likes", "kind": "likes"}}
        )
        first = exported(imported(graph), format)
        written = json.loads(first).get("graph") or json.loads(first)
        assert written["attributes"] == {"generator": "mine"}
        *items, extra = written["nodes"] + written["edges"]
        assert [item["attributes"]["mine"] for item in items] == [{"deep": [1, None]}] * len(items)
        assert (extra["key"], extra["attributes"]["relationship"]) == ("e", "likes")
        assert exported(imported(first), format) == first


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("format", JSON_FORMATS)
def test_graphology_loads_it(sample, exported, format):
    script = (
        "const { Graph } = require(process.argv[1]);"
        "const found = JSON.parse(require('fs').readFileSync(0));"
        "const graph = Graph.from(found.graph ?? found);"
        "console.log(graph.order, graph.size, graph.getNodeAttribute('shop/money.py', 'language'))"
    )
    text = exported(sample, format)
    loaded = subprocess.check_output(["node", "-e", script, REPOSITORY / GRAPHOLOGY], input=text)
    graph = json.loads(text).get("graph") or json.loads(text)
    assert loaded.decode().lower() == f"{len(graph['nodes'])} {len(graph['edges'])} python\n"


def test_networkx_loads_graphml(sample, exported):
    graph = networkx.parse_graphml(exported(sample, "graphml"))
    assert graph.number_of_nodes() == len(sample.sql("SELECT 1 FROM nodes"))
    assert graph.number_of_edges() == len(
        sample.sql("SELECT 1 FROM edges UNION ALL SELECT 1 FROM uses")
    )
    money = sample.file("shop/money.py")
    node = graph.nodes[str(money["id"])]
    assert (node["pagerank"], node["community"]) == (money["pagerank"], money["community"])
    assert {"imports", "calls"} <= {kind for _, _, kind in graph.edges(data="kind")}


def test_polars_loads_parquet(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 25)
    sample.export("parquet", tmp_path / "tables[1]")
    frames = {p.stem: pl.read_parquet(p.read_bytes()) for p in (tmp_path / "tables[1]").iterdir()}
    assert {"projects", "files", "nodes", "edges", "imports", "embeddings"} <= set(frames)
    assert frames["refs"].schema["line"] == pl.Int64 and frames["uses"].height
    assert not [name for name in frames if name.startswith(("_", "."))]
    for name, frame in frames.items():
        assert set(frame.rows()) == set(sample.sql(f"SELECT * FROM {name}").rows()), name
    assert frames["embeddings"].schema["vector"] == pl.Binary


def test_several_projects(indexed, exported, tmp_path):
    indexed({"pyproject.toml": '[project]\nname = "one"\n', "one/__init__.py": ""}, "one")
    index = indexed({"b.py": "import one\n"}, "two")
    with pytest.raises(SourcetteError, match=r"choose one with --project \(one, two\)"):
        exported(index, "graph-json")
    chosen = json.loads(exported(index, "graph-json", project="two"))
    assert list(nodes_of(chosen)) == ["b.py", "one"]
    graph = networkx.parse_graphml(exported(index, "graphml"))
    assert "published_by" in {kind for _, _, kind in graph.edges(data="kind")}
    alone = networkx.parse_graphml(exported(index, "graphml", project="two"))
    assert {project for _, project in alone.nodes(data="project")} == {"two"}
    index.export("parquet", tmp_path / "tables", project="two")
    assert set(pl.read_parquet(tmp_path / "tables/nodes.parquet")["project"]) == {"two"}


def test_a_failed_export_leaves_the_old_file(sample, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(graphml, "_data", fill_the_disk)
    (tmp_path / "out").write_text("old")
    with pytest.raises(SourcetteError, match="No space left"):
        sample.export("graphml", tmp_path / "out")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_a_missing_stage_is_mentioned(indexed, exported, capsys):
    exported(indexed({"a.py": ""}, only="graph"), "graph-json")
    assert "exported without analysis" in capsys.readouterr().err


def test_an_index_is_never_overwritten(sample):
    with pytest.raises(SourcetteError, match="belongs to an index"):
        sample.export("graphml", sample.location)


def test_the_commands(sample, cli, tmp_path):
    printed = cli("export", "--db", sample.location, "--format", "graph-json", "--output", "-")
    (tmp_path / "shop.json").write_text(printed.stdout)
    done = cli("import", "shop.json", "--json")
    assert json.loads(done.stdout)["project"] == "shop"
    again = cli("export", "--format", "graph-json", "--output", "new/folder/again.json")
    assert again.stderr == "graph-json -> new/folder/again.json\n"
    assert (tmp_path / "new/folder/again.json").read_text() == printed.stdout


def test_variables_fields_and_overrides_are_written_and_read(imported, exported, tmp_path):
    kinds = {"LIMIT": "variable", "A": "class", "A.size": "field", "A.f": "method", "B.f": "method"}
    nodes = [{"key": f"a.py::{name}", "attributes": {"kind": kind}} for name, kind in kinds.items()]
    edge = {"source": "a.py::B.f", "target": "a.py::A.f"}
    edge["attributes"] = {"relationship": "overrides"}
    index = imported({"nodes": [{"key": "a.py"}, *nodes], "edges": [edge]})
    graph = networkx.parse_graphml(exported(index, "graphml"))
    assert {"variable", "field"} <= {kind for _, kind in graph.nodes(data="kind")}
    assert "overrides" in {kind for _, _, kind in graph.edges(data="kind")}
    assert b"LIMIT" in exported(index, "graph-html")
    index.export("parquet", tmp_path / "tables")
    assert "overrides" in pl.read_parquet(tmp_path / "tables/edges.parquet")["kind"]
    first = exported(index, "graph-json")
    assert b"overrides" in first and exported(imported(first), "graph-json") == first
