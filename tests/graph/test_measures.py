"""Complexity, nesting and parameters of functions."""

import pytest

from sourcette.stages.graph.parsing.files import definitions_in

MANY_BRANCHES = "if (x) { g(); }\n" * 11
CASES = {
    "python": "def f(a, b):\n  for x in a:\n    if x and b:\n      g()\n    elif x:\n      g()\n",
    "go": "package p\nfunc f(a, b T) { for a { if a && b { g() } else if b { g() } } }",
    "java": "class C { void f(int a, int b) { while (a) if (a && b) g(); else if (b) g(); } }",
    "typescript": "function f(a, b) { for (const x of a) { if (x && b) g(); else if (b) g(); } }",
    "swift": "func f(a: T, b: T) { for x in a { if x && b { g() } else if b { g() } } }",
    "dart": "void f(a, b) { for (var x in a) { if (x && b) g(); else if (b) g(); } }",
    "scala": "def f(a: T, b: T) = for (x <- a) { if (x && b) g() else if (b) g() }",
    "objective-c": "void f(id a, int b) { for (id x in a) if (x && b) [x g]; else if (b) g(); }",
    "csharp": "class C { void f(int a, int b) { while (a) if (a && b) g(); else if (b) g(); } }",
}


def measured(language, source):
    [row] = [each for each in definitions_in("a", language, source.encode()) if each.name == "f"]
    return row.complexity, row.nesting, row.parameters


@pytest.mark.parametrize("language", CASES)
def test_the_same_function_measures_the_same_in_each_language(language):
    assert measured(language, CASES[language]) == (5, 2, 2)


def test_a_callback_is_a_function_of_its_own_unless_that_would_hide_complex_code():
    assert measured("typescript", "function f(a) { if (a) a.map((x) => x && g()); }")[0] == 2
    assert (
        measured("typescript", f"function f() {{ return wrap((x) => {{ {MANY_BRANCHES} }}); }}")[0]
        == 12
    )


def test_an_indented_block_ends_before_the_next_comment():
    source = b"object A:\n  def f =\n    g()\n\n  /** Next. */\n  def g() = 1\n"
    rows = definitions_in("a.scala", "scala", source)
    assert [(each.line, each.end_line) for each in rows] == [(1, 6), (2, 3), (6, 6)]
