"""Hubs and whole packages: what many files share costs in step with its size, not its square."""

import sqlite3
import sys
from contextlib import closing

import pytest

from sourcette.store.schema.catalog import own_tables


def barrel(count):
    files = {f"lib/m{n}.ts": f"export function f{n}() {{}}" for n in range(count)}
    files["lib/index.ts"] = "".join(f"export * from './m{n}';\n" for n in range(count))
    return files | {f"u{n}.ts": f"import {{ f{n} }} from './lib'; f{n}();" for n in range(count)}


def star_hub(count):
    files = {f"lib/m{n}.py": f"def f{n}(): pass" for n in range(count)}
    files["lib/__init__.py"] = "".join(f"from .m{n} import *\n" for n in range(count))
    return files | {f"u{n}.py": f"from lib import *\nf{n}()" for n in range(count)}


def two_sided(count, path, text):
    """Return two packages, in which each file imports the other package and calls into it."""
    return {
        path.format(own=own, n=n): text.format(own=own, other=other, n=n)
        for own, other in ("AB", "BA")
        for n in range(count // 2)
    }


def namespaces(count):
    text = "using {other};\nnamespace {own};\n"
    text += "class {own}{n} {{ public static void F() {{ {other}{n}.F(); }} }}"
    return two_sided(count, "{own}/{own}{n}.cs", text)


def java_packages(count):
    text = "package {own};\nimport {other}.*;\nimport {other}.{other}{n};\n"
    text += "public class {own}{n} {{ public static void f() {{ {other}{n}.f(); }} }}"
    return two_sided(count, "{own}/{own}{n}.java", text)


def go_packages(count):
    text = 'package {own}\nimport "m/{other}"\nfunc F{n}() {{ {other}.F{n}() }}'
    return two_sided(count, "{own}/f{n}.go", text) | {"go.mod": "module m"}


def stored_bytes(graph):
    return sum(len(repr(graph.rows(f"SELECT * FROM {table}"))) for table in own_tables())


def counting_calls(work):
    """Return the result of `work`, and how many functions it called, built-in ones too."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        return work(), calls
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("tree", [barrel, star_hub, namespaces, java_packages, go_packages])
def test_work_and_space_grow_in_step_with_the_project(graph_of, tree):
    graph = graph_of(tree(2), "first")  # This loads the language.
    costs = []
    for count in (40, 160):
        before, edges = stored_bytes(graph), len(graph.edges("calls"))
        graph, calls = counting_calls(lambda n=count: graph_of(tree(n), f"of{n}"))
        assert graph.rows("SELECT count(*) FROM edges WHERE kind = 'calls'") >= [(edges + count,)]
        costs.append((calls, stored_bytes(graph) - before))
    for small, large in zip(*costs, strict=True):
        assert large < 4.4 * small


def test_a_change_behind_a_large_hub_reaches_its_users(graph_of):
    graph_of(barrel(60))
    moved = {"lib/m1.ts": "", "lib/m2.ts": "export function f1() {}\nexport function f2() {}"}
    graph = graph_of(moved)
    assert "u1.ts -> lib/m2.ts:f1" in graph.edges("calls")
    assert graph.snapshot() == graph_of({}, rebuild=True).snapshot()


def test_an_import_of_a_package_has_one_row_and_edge_for_each_other_file(graph_of):
    graph = graph_of({
        "a.cs": "namespace A { class One {} }",
        "b.cs": "namespace B { class Two {} }",
        "both.cs": "namespace A { class Three {} }\nnamespace B { class Four {} }",
        "static.cs": "namespace A { class Five {} }",
        "user.cs": "using B;\nusing A;\nusing static A.Five;\nnamespace A { class User {} }",
    })  # fmt: skip
    expected = [("a.cs", 2, "A"), ("b.cs", 1, "B"), ("both.cs", 1, "B"), ("static.cs", 2, "A")]
    assert graph.rows("SELECT target, line, specifier FROM imports") == expected
    edges = "SELECT path, e.line FROM edges e JOIN nodes ON id = target WHERE e.kind = 'imports'"
    assert graph.rows(edges) == [row[:2] for row in expected]


def test_a_package_follows_its_files(graph_of, tmp_path):
    graph_of(namespaces(6))
    (tmp_path / "project/B/B0.cs").unlink()
    graph = graph_of({"B/New.cs": "namespace B; class New {}", "A/A1.cs": "namespace C;"})
    targets = graph.rows("SELECT target FROM imports WHERE source = 'A/A0.cs'")
    assert targets == [("B/B1.cs",), ("B/B2.cs",), ("B/New.cs",)]
    groups = "SELECT count(*) FROM _import_groups"
    soft = graph.snapshot(), graph.rows(groups)
    assert soft == (graph_of({}, rebuild=True).snapshot(), graph.rows(groups))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (SELECT count(*) FROM edges WHERE target = n.id AND kind = 'calls') FROM nodes n",
        "SELECT (SELECT count(*) FROM edges WHERE source = n.id AND kind = 'calls') FROM nodes n",
        "SELECT * FROM files f JOIN imports ON target_id = f.id WHERE f.path = 'A/A1.cs'",
        "SELECT * FROM imports WHERE source_id = (SELECT max(id) FROM files)",
    ],
)
def test_the_views_are_searched_by_index_from_either_end(graph_of, query):
    graph = graph_of(namespaces(6))
    with closing(sqlite3.connect(graph.index.location)) as db:
        steps = [row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {query}")]
    inside = [step for step in steps if {"stored", "member", "node"} & set(step.split())]
    assert len(inside) == 3 and all(step.startswith("SEARCH") for step in inside), steps
