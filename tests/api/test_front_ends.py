"""Front ends hold no SQL and touch nothing private. import-linter checks what they import."""

import ast
import re

import pytest

from trees import REPOSITORY

LIBRARY = REPOSITORY / "indexer/sourcette"
FRONT_ENDS = {
    **{name: LIBRARY / name for name in ("agents", "cli", "mcp", "report", "schedules")},
    "registered": LIBRARY / "registered.py",
    "pages": REPOSITORY / "datasette_plugins/datasette_sourcette",
}
QUICK_START_OF_GREP = LIBRARY / "cli/grep"
SQL = re.compile(r"\bSELECT\s|\b(INSERT INTO|DELETE FROM|PRAGMA|ORDER BY|GROUP BY)\b")
RUNS_SQL = {"execute", "executemany", "executescript", "sql"}


def trees_of(place):
    paths = [place] if place.is_file() else sorted(place.rglob("*.py"))
    return {path: ast.parse(path.read_text(encoding="utf-8")) for path in paths}


def private_names(*places):
    """Return the private attributes and methods that the code in `places` defines."""
    names = set()
    for place in places:
        for tree in trees_of(place).values():
            for node in ast.walk(tree):
                if isinstance(node, ast.FunctionDef):
                    names.add(node.name)
                elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    names.add(node.attr)
    # Names that end in an underscore too are protocols of Python and Jupyter, and `_fields`
    # is public on a named tuple.
    names.discard("_fields")
    return {name for name in names if name.startswith("_") and not name.endswith("_")}


PRIVATE = private_names(
    *(LIBRARY / name for name in ("index.py", "registered.py", "queries", "core"))
)
PRIVATE_TO_INDEX = private_names(LIBRARY / "index.py")


def offences(tree):
    """Yield the line of each offence, with what it is."""
    exempt = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            exempt.add(node.value)  # A docstring.
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "PermissionSQL":
            exempt.update(ast.walk(node))  # How Datasette takes permissions. It reads no index.
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if node not in exempt and SQL.search(text):
                yield node.lineno, "SQL"
            case ast.Call(func=ast.Attribute(value=receiver, attr=method)) if method in RUNS_SQL:
                if re.search(r"(db|index|conn\w*)$", ast.unparse(receiver)):
                    yield node.lineno, "SQL"
            case ast.Attribute(value=receiver, attr=name) if name in PRIVATE:
                if ast.unparse(receiver) != "self":
                    yield node.lineno, name
            case ast.ClassDef(bases=bases) if "Index" in map(ast.unparse, bases):
                for inner in ast.walk(node):
                    name = getattr(inner, "attr", None) or getattr(inner, "name", None)
                    if name in PRIVATE_TO_INDEX:
                        yield inner.lineno, name
            case ast.ImportFrom(module=str(module), names=names) if module.startswith("sourcette"):
                yield from ((node.lineno, each.name) for each in names if each.name[0] == "_")


@pytest.mark.parametrize("name", FRONT_ENDS)
def test_a_front_end_holds_no_sql_and_touches_nothing_private(name):
    found = [
        f"{path.relative_to(REPOSITORY)}:{line}: {what}"
        for path, tree in trees_of(FRONT_ENDS[name]).items()
        if QUICK_START_OF_GREP not in path.parents
        for line, what in offences(tree)
    ]
    assert found == []


@pytest.mark.parametrize(
    "code",
    [
        'rows = run("SELECT path FROM files")',
        'text = f"SELECT {columns}"',
        "db.execute(text)",
        "self.index.sql(text)",
        "registered._options",
        "from sourcette.queries.files import _COLUMNS",
    ],
)
def test_the_check_sees_an_offence(code):
    assert list(offences(ast.parse(code)))
