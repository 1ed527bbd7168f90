"""What the stage stores about definitions, and how it behaves over time and under faults."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from threading import Event

import pytest

from sourcette.core.reporter import Reporter
from sourcette.stages.graph.links import link_projects
from sourcette.stages.graph.parsing import files as parsing
from sourcette.stages.graph.parsing import grammars, pool
from sourcette.store.projects import list_projects
from sourcette.store.writer import writing
from sourcette.sync.options import SyncOptions
from sourcette.sync.project import sync_project
from trees import write_tree

DEFINITIONS = {
    "a.py": (
        'class A:\n    @cache\n    def go(self, n: int) -> int:\n        """Go far."""\n',
        ("method", "A.go", 3, 4, "def go(self, n: int) -> int"),
    ),
    "a.ts": (
        "class A {\n  /** Go far. */\n  go(n: number): void {\n  }\n}\n",
        ("method", "A.go", 3, 4, "go(n: number): void"),
    ),
    "a.js": (
        "// Go far.\nexport const go = async (n) => {\n};\n",
        ("function", "go", 2, 3, "go = async (n) =>"),
    ),
    "a.go": (
        "package a\n\n// Go far.\nfunc (a *A) go1(n int) {\n}\n",
        ("method", "A.go1", 4, 5, "func (a *A) go1(n int)"),
    ),
    "a.rs": (
        "impl A {\n    /// Go far.\n    #[inline]\n    pub fn go(&self) {}\n}\n",
        ("method", "A.go", 4, 4, "pub fn go(&self)"),
    ),
    "A.java": (
        "package p;\nclass A {\n  /**\n   * Go far.\n   */\n  void go(int n) {}\n}\n",
        ("method", "p.A.go", 6, 6, "void go(int n)"),
    ),
    "a.kt": (
        "package p\n\n/** Go far. */\nfun go(n: Int) = n\n",
        ("function", "p.go", 4, 4, "fun go(n: Int)"),
    ),
    "a.c": (
        "/* Go far. */\nstatic char *\ngo(int n)\n{\n\treturn 0;\n}\n",
        ("function", "go", 2, 6, "static char * go(int n)"),
    ),
    "a.cpp": (
        "namespace p {\n// Go far.\nvoid A::go(int n) const {}\n}\n",
        ("method", "p.A.go", 3, 3, "void A::go(int n) const"),
    ),
    "a.cs": (
        "namespace P;\nclass A {\n  /// <summary>Go far.</summary>\n  void go(int n) {}\n}\n",
        ("method", "P.A.go", 4, 4, "void go(int n)"),
    ),
    "a.rb": (
        "module P\n  # Go far.\n  def self.go(n)\n    n\n  end\nend\n",
        ("method", "P.go", 3, 5, "def self.go(n)"),
    ),
    "a.php": (
        "<?php\nnamespace P;\n/** Go far. */\nfunction go(int $n) {}\n",
        ("function", "P.go", 4, 4, "function go(int $n)"),
    ),
}


def counter(graph, name="edges_revision"):
    return graph.rows(f"SELECT value FROM _state WHERE key = '{name}'")


@pytest.fixture
def parsed(monkeypatch):
    """The paths that are parsed in this process from now on."""
    paths = []
    monkeypatch.setattr(
        pool, "parse_file", lambda task: paths.append(task.path) or parsing.parse_file(task)
    )
    return paths


def test_definitions_have_kind_name_span_signature_and_doc(graph_of):
    graph = graph_of({path: text for path, (text, _) in DEFINITIONS.items()})
    rows = graph.rows(
        "SELECT path, kind, qualified_name, line, end_line, signature, doc FROM nodes"
        " WHERE name LIKE 'go%'"
    )
    assert {row[0]: row[1:] for row in rows} == {
        path: (*expected, "Go far.") for path, (_, expected) in DEFINITIONS.items()
    }
    assert {"a.py -> a.py:A", "a.py:A -> a.py:A.go"} <= graph.edges("contains")


def test_a_file_has_its_leading_comment_but_not_its_licence(graph_of):
    graph = graph_of({"a.c": "// SPDX-License-Identifier: MIT\n/*\n * A ring.\n */\nint a;\n"})
    assert graph.rows("SELECT doc FROM nodes WHERE kind = 'file'") == [("A ring.",)]


def test_an_import_says_whether_it_is_type_only_or_deferred(graph_of):
    graph = graph_of(
        {
            "a.py": "if TYPE_CHECKING:\n    import b\nelse:\n    import c\ndef f():\n"
            "    import d, e\nimport e\n",
            "a.ts": "import type A from 'f'; import { type B, C } from 'g'; import('h');\n"
            "let t: import('i').T;",
        }
    )
    assert graph.rows("SELECT target, type_only, deferred, line FROM imports") == [
        *[("b", 1, 0, 2), ("c", 0, 0, 4), ("d", 0, 1, 6), ("e", 0, 0, 7)],
        *[("f", 1, 0, 1), ("g", 0, 0, 1), ("h", 0, 1, 1), ("i", 1, 0, 2)],
    ]


def test_a_call_goes_to_the_overload_with_as_many_parameters(graph_of):
    graph = graph_of({"A.java": "class A {\n void f() {}\n void f(int a) {}\n void g() { f(1); }}"})
    sql = "SELECT nodes.line FROM edges JOIN nodes ON id = target WHERE edges.kind = 'calls'"
    assert graph.rows(sql) == [(3,)]


def test_notebook_code_is_read_on_the_lines_of_the_file(graph_of):
    cells = [
        {"cell_type": "markdown", "source": ["import prose"]},
        {"cell_type": "code", "source": ["%%bash\n", "import shell"]},
        {"cell_type": "code", "source": ["!pip install x\n", "import lib\n", "def f(): lib.g()"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    graph = graph_of({"a.ipynb": text, "lib.py": "def g(): pass"})
    line = text[: text.index("import lib")].count("\n") + 1
    assert graph.rows("SELECT target, line FROM imports") == [("lib.py", line)]
    assert graph.edges("calls") == {"a.ipynb:f -> lib.py:g"}


def test_a_file_with_syntax_errors_gives_what_can_be_read(graph_of):
    graph = graph_of({"a.py": "import os\ndef good(): pass\ndef bad(:\n"})
    assert "a.py -> a.py:good" in graph.edges("contains")
    assert graph.edges("imports") == {"a.py -> os"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{\n"name": }'),
        ("Cargo.toml", "[package]\nname = "),
        ("pom.xml", "<project>\n</other>"),
        ("go.mod", "module a\nrequire (\n"),
        ("setup.py", "setup(\n1 1)"),
        ("a.ipynb", '{\n"cells": [}'),
    ],
)
def test_what_cannot_be_read_is_skipped_with_its_line(graph_of, path, text):
    [(skipped, reason, detail)] = graph_of({path: text}).skipped()
    assert (skipped, reason.split()[0]) == (path, "malformed")
    assert "line 2" in detail or "end of document" in detail


def test_manifests_of_the_wrong_shape_do_no_harm(graph_of):
    odd = '{"name": 1, "exports": 5, "workspaces": {"packages": 1}, "dependencies": [1]}'
    files = {
        **dict.fromkeys(("package.json", "composer.json"), odd),
        "tsconfig.json": '{"extends": "./tsconfig", "compilerOptions": {"paths": {"*": 1}}}',
        "pyproject.toml": "project = 1\n[tool]\npoetry = [1]",
        "a.ts": "import 'left';",
    }
    assert graph_of(files).edges("imports") == {"a.ts -> left"}


def test_a_large_file_is_skipped_until_the_limit_allows_it(graph_of, monkeypatch):
    monkeypatch.setenv("SOURCETTE_MAX_PARSE_BYTES", "20")
    graph = graph_of({"big.py": "def f(): pass\n" * 2, "a.py": "import big"})
    assert [row[:2] for row in graph.skipped()] == [("big.py", "too large")]
    assert graph.edges("imports") == {"a.py -> big.py"}
    monkeypatch.delenv("SOURCETTE_MAX_PARSE_BYTES")
    assert graph_of({}).skipped() == []
    assert "big.py -> big.py:f" in graph.edges("contains")


def test_a_slow_file_is_skipped(graph_of, monkeypatch):
    monkeypatch.setattr(grammars, "PARSE_SECONDS", 0)
    assert [row[:2] for row in graph_of({"a.py": "import os"}).skipped()] == [("a.py", "too slow")]


@pytest.mark.parametrize("path", ["a.py", "a.js", "a.rb", "a.go", "a.cpp"])
def test_deep_nesting_does_not_stop_the_run(graph_of, path):
    nested = "x = f" + "(" * 2000 + "g()" + ")" * 2000 + ".a()" * 500
    graph = graph_of({path: nested, "b.py": "import os"})
    assert "b.py -> os" in graph.edges("imports")


def test_a_new_file_is_linked_without_parsing_its_importers(graph_of, parsed):
    graph_of({"a.py": "import b\nb.f()", "c.py": "import os"})
    parsed.clear()
    graph = graph_of({"b.py": "def f(): pass"})
    assert parsed == ["b.py"]
    assert graph.edges("calls") == {"a.py -> b.py:f"}
    assert graph.packages() == {"os": "stdlib"}


def test_an_edit_that_changes_no_edge_keeps_ids_and_the_revision(graph_of):
    graph = graph_of({"a.py": "import b\ndef f(): b.g()", "b.py": "def g(): pass"})
    before = counter(graph), graph.rows("SELECT id, name FROM nodes")
    graph_of({"a.py": "\nimport b\ndef f():\n    return b.g() + 1"})
    assert (counter(graph), graph.rows("SELECT id, name FROM nodes")) == before
    assert graph.rows("SELECT line FROM edges WHERE kind = 'calls'") == [(4,)]
    graph_of({"a.py": "import b\ndef f(): pass"})
    assert counter(graph) > before[0]


def test_calls_follow_a_header_that_goes_with_the_line_that_included_it(graph_of, tmp_path):
    files = {
        "main.c": '#include "top.h"\nint main(void) { return deep(); }',
        "top.h": '#include "middle.h"',
        "middle.h": '#include "deep.h"',
        "deep.h": "static int deep(void) { return 0; }",
    }
    assert graph_of(files).edges("calls")
    (tmp_path / "project/middle.h").unlink()
    assert not graph_of({"top.h": "\n"}).edges("calls")


def test_calls_follow_any_change_of_includes(graph_of, tmp_path):
    draw = random.Random(1)

    def text(n):
        includes = "".join(f'#include "{m}.h"\n' for m in draw.sample(range(8), draw.randrange(3)))
        return f"{includes}static int f{n}(void) {{ {' '.join(f'f{m}();' for m in range(8))} }}"

    graph_of({f"{n}.h": text(n) for n in range(8)})
    for _ in range(25):
        if draw.random() < 0.2:
            (tmp_path / f"project/{draw.randrange(8)}.h").unlink(missing_ok=True)
        edits = {f"{n}.h": text(n) for n in draw.sample(range(8), draw.randrange(1, 4))}
        assert graph_of(edits).edges("calls") == graph_of({}, rebuild=True).edges("calls")


def test_a_file_that_turns_binary_loses_its_definitions(graph_of):
    graph_of({"a.py": "import os\ndef f(): pass", "b.py": "import a\na.f()"})
    soft = graph_of({"a.py": b"\0"}).snapshot()
    assert soft == graph_of({}, rebuild=True).snapshot()


@pytest.mark.parametrize("task", ["graph", "imports", "references"])
def test_the_next_run_completes_a_cancelled_one(graph_of, indexed, monkeypatch, task):
    monkeypatch.setattr("sourcette.stages.graph.stage._FILES_PER_COMMIT", 1)
    monkeypatch.setattr("sourcette.stages.graph.storing.linking._FILES_PER_COMMIT", 1)
    files = {f"m{n}.py": f"import m{n + 1}\ndef f(): m{n + 1}.f()" for n in range(4)}
    location, stop = indexed(files, only=["files"]).location, Event()

    class Stopper(Reporter):
        def progress(self, name, done, total):
            if name == task:
                stop.set()

    with writing(location, "test") as db, pytest.raises(KeyboardInterrupt):
        options = SyncOptions(only=("graph",))
        sync_project(db, location, list_projects(db)[0], options, Stopper(), stop)
    assert graph_of({}).snapshot() == graph_of({}, rebuild=True).snapshot()


def test_workers_give_what_this_process_gives(graph_of, monkeypatch, parsed):
    files = {path: text for path, (text, _) in DEFINITIONS.items()}
    here = graph_of(files).snapshot()
    parsed.clear()
    monkeypatch.setattr(pool, "IN_PROCESS_BYTES", 0)
    assert graph_of({}, rebuild=True).snapshot() == here
    assert parsed == []


def test_a_parser_crash_costs_one_file(graph_of, monkeypatch):
    crashing = (
        "import os, sourcette.stages.graph.parsing.worker as w; parse = w.parse_file;"
        "w.parse_file = lambda t, **k: os._exit(9) if t.path == 'b.py' else parse(t, **k); w.main()"
    )
    monkeypatch.setattr(pool, "IN_PROCESS_BYTES", 0)
    monkeypatch.setattr(pool, "_PROGRAM", crashing)
    graph = graph_of({f"{name}.py": "import os" for name in "abc"})
    assert graph.skipped() == [("b.py", "parser crashed", None)]
    assert graph.edges("imports") == {"a.py -> os", "c.py -> os"}


def test_workers_import_nothing_from_the_working_directory(graph_of, monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "IN_PROCESS_BYTES", 0)
    monkeypatch.chdir(write_tree(tmp_path / "project", {}))
    monkeypatch.syspath_prepend("")
    graph = graph_of({"tree_sitter.py": "open('ran', 'w')\nimport os"})
    assert graph.edges("imports") == {"tree_sitter.py -> os"}
    assert not os.path.exists("ran")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_ends_when_its_parent_is_killed():
    script = (
        "import time; from sourcette.stages.graph.parsing.pool import _Worker; worker = _Worker();"
        "worker.parse([]); print(worker._process.pid, flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(signal.SIGKILL)

    def alive():
        try:
            with open(f"/proc/{worker}/stat") as status:
                return status.read().split()[2] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    deadline = time.monotonic() + 20
    while alive() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not alive()


def test_an_import_names_the_project_that_publishes_it(graph_of):
    app = {
        "a.py": "import kit, json",
        "a.js": "import '@demo/ui/button';",
        "A.java": "import org.demo.db.Row; import org.demo.web.Page;",
        "a.go": 'package a\nimport "example.com/lib/sub"',
    }
    graph = graph_of(app, "app")
    graph_of({"src/kit/__init__.py": "", "src/json/__init__.py": ""}, "python-kit")
    graph_of({"package.json": '{"name": "@demo/ui"}', "go.mod": "module example.com/lib"}, "mixed")
    graph_of({"Row.java": "package org.demo.db; class Row {}"}, "rows")
    sql = "SELECT target, target_project FROM imports"
    linked = {
        "kit": "python-kit",
        "json": None,
        "org.demo.db": "rows",
        "org.demo.web": None,
        "@demo/ui": "mixed",
        "example.com/lib/sub": "mixed",
    }
    assert dict(graph.rows(sql)) == linked
    with writing(graph.index.location, "test") as db:
        db.execute("UPDATE _imports SET target_project = NULL")
        link_projects(db)
    assert dict(graph.rows(sql)) == linked
    graph_of({"package.json": '{"name": "renamed"}'}, "mixed")
    assert dict(graph.rows(sql)) == linked | {"@demo/ui": None}


def test_a_signature_of_several_lines_reads_as_if_written_on_one(graph_of):
    graph = graph_of({"a.py": "def f(\n    a,  # first\n    b=(1,),\n) -> int:\n    pass\n"})
    assert graph.rows("SELECT signature FROM nodes WHERE name = 'f'") == [
        ("def f(a, b=(1,)) -> int",)
    ]
