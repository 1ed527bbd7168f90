"""What the tables say beside the references themselves, and how the work grows."""

import json

import pytest

from sourcette.stages.graph import table
from sourcette.stages.graph.parsing.files import definitions_in, extract
from sourcette.stages.graph.resolving.references import MAX_POSSIBLE


@pytest.mark.parametrize(
    ("path", "text", "signature"),
    [
        ("a.py", "def go(a,  # secret\n  b='#'):\n  # secret\n  pass\n", "def go(a, b='#')"),
        ("a.py", "go = 'secret'  # secret\n", "go"),
        ("a.ts", "function go(/* secret */ a = '//') // secret\n{}", "function go( a = '//')"),
        ("a.ts", "export const go: Key = 'secret';", "go: Key"),
        ("A.java", "class A { void go(int a /* secret */) {} }", "void go(int a )"),
        ("a.go", "package a\ntype go1 struct { // secret\n}\n", "go1 struct"),
        ("a.c", "int go(void) /* secret */\n{\n}\n", "int go(void)"),
    ],
)
def test_a_signature_has_no_comment_and_no_value(path, text, signature):
    language = {"py": "python", "ts": "typescript"}.get(path[2:], path[2:])
    [found] = [row for row in definitions_in(path, language, text.encode()) if "go" in row.name]
    assert found.signature == signature


def test_text_is_measured_without_an_index():
    source = b"def f(a, b):\n  for x in a:\n    if x and b:\n      pass\n    elif x:\n      pass\n"
    [row] = definitions_in("a.py", "python", source)
    assert (row.complexity, row.nesting, row.parameters) == (5, 2, 2)
    assert definitions_in("a.md", "markdown", b"# Title") is None


def test_a_definition_keeps_its_marks(graph_of):
    source = (
        "@Page({path: '/é'}) export class Home extends Base<Row> {\n"
        "  @Input() title = '';\n"
        "  private static async load() {}\n"
        "}\n"
        "const hidden = 1;\n"
    )
    rows = graph_of({"a.ts": source}).rows(
        "SELECT name, name_line, name_col, exported, modifiers, decorators, bases"
        " FROM nodes WHERE file IS NOT NULL"
    )
    assert {
        row[0]: (*row[1:5], *(json.loads(each or "[]") for each in row[5:])) for row in rows
    } == {
        "Home": (1, 34, 1, None, ["@Page({path: '/é'})"], ["Base"]),
        "title": (2, 12, 1, None, ["@Input()"], []),
        "load": (3, 24, 0, "private static async", [], []),
        "hidden": (5, 7, 0, None, [], []),
    }


def test_a_use_with_too_many_candidates_is_counted_and_not_listed(graph_of):
    files = {f"m{n}.py": "class M:\n  def save(self): pass\n" for n in range(MAX_POSSIBLE + 1)}
    files["far.py"] = "def f(x): x.save(); x.save(); x.nowhere(); len(x)\n"
    files["near.py"] = "from m1 import M\ndef f(x): x.save()\n"
    graph = graph_of(files)
    possible = "SELECT r.path, t.path FROM refs r JOIN nodes t ON id = target WHERE NOT certain"
    assert graph.rows(possible) == [("near.py", "m1.py")]
    assert graph.rows("SELECT name, uses, possible FROM _unresolved") == [
        ("save", 1, 1),
        ("save", 2, 0),
    ]
    assert graph.rows("SELECT files, parsed, refs, unresolved FROM coverage") == [(8, 8, 2, 3)]


def test_types_in_a_cycle_do_not_depend_on_which_file_is_resolved_first(graph_of):
    files = {
        "kinds.py": "class A:\n  def a(self): pass\nclass B:\n  def b(self): pass\n"
        "def one(x): return two(x) if x else A()\ndef two(x): return one(x) if x else B()\n",
        "p.py": "from kinds import *\none(1).b()",
        "q.py": "from kinds import *\ntwo(1).a()",
    }
    graph = graph_of(files)
    assert {"p.py -> kinds.py:B.b", "q.py -> kinds.py:A.a"} <= graph.edges("calls")
    soft = graph_of({"q.py": files["q.py"] + "\n"}).snapshot()
    assert soft == graph_of({}, rebuild=True).snapshot()


def test_a_new_caller_types_a_parameter_in_another_file(graph_of):
    graph_of({"a.py": "class Db:\n  def write(self): pass\ndef save(db): db.write()\n", "b.py": ""})
    graph = graph_of({"b.py": "from a import *\nsave(Db())"})
    assert "a.py:save -> a.py:Db.write" in graph.edges("calls")
    assert "a.py:save -> a.py:Db.write" not in graph_of({"b.py": "import a"}).edges("calls")


def test_a_new_language_reaches_files_that_have_not_changed(graph_of, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(table.LANGUAGES, "go")
        graph = graph_of({"a.go": "package a\nfunc f() { f() }"})
        assert graph.rows("SELECT parsed FROM coverage") == [(0,)]
    assert graph_of({}).edges("calls") == {"a.go:f -> a.go:f"}


def test_rules_that_fail_on_one_file_cost_that_file_alone(graph_of, monkeypatch):
    from sourcette.stages.graph.storing import linking

    link = linking.link

    def failing(resolver, file):
        return [][0] if resolver.tree.path(file) == "a.py" else link(resolver, file)

    monkeypatch.setattr(linking, "link", failing)
    graph = graph_of({"a.py": "def f(): f()", "b.py": "import a\na.f()"})
    assert [row[:2] for row in graph.skipped()] == [("a.py", "names not resolved")]
    assert graph.edges("calls") == {"b.py -> a.py:f"}


@pytest.mark.parametrize(
    ("language", "path", "text", "rows"),
    [
        ("python", "a.py", "a = 1\nb = = 2\nc = 3\n", {1}),
        ("typescript", "a.ts", "const a = await load<typeof import('./a')>();\n", set()),
    ],
)
def test_the_lines_in_syntax_errors_are_known(language, path, text, rows):
    assert extract(path, language, text.encode()).error_rows == rows


def test_a_scala_package_that_only_holds_another_is_not_published(graph_of):
    graph = graph_of({"package.scala": "package com\npackage object shop { def log() = () }\n"})
    assert graph.rows("SELECT name FROM packages WHERE status = 'published'") == [("com.shop",)]
