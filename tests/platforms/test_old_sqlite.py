"""Our SQL keeps to what SQLite 3.34 knows. Tests mostly run on a later one, so this reads it."""

import ast
import re

import pytest

from trees import REPOSITORY

TOO_NEW = re.compile(
    r"->>|\b(RETURNING|MATERIALIZED|DROP COLUMN|DISTINCT FROM|ON CONFLICT DO)\b|\) STRICT\b"
    r"|\b(FULL|RIGHT) (OUTER )?JOIN\b"
    r"|(?<![\w.])(ceil|floor|ln|log|log2|log10|exp|pow|power|sqrt|unixepoch|concat|string_agg)\("
)
IS_SQL = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|WHERE|FROM|JOIN|ORDER BY)\b")


def statements(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".sql":
        return [re.sub("--.*", "", text)]
    values = (node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, str) and IS_SQL.search(value)]


@pytest.mark.parametrize("package", ["indexer", "datasette_plugins"])
def test_no_statement_needs_a_later_sqlite(package):
    files = [path for path in (REPOSITORY / package).rglob("*") if path.suffix in (".py", ".sql")]
    found = [(path.name, sql) for path in files for sql in statements(path)]
    assert found
    assert [(name, match[0]) for name, sql in found if (match := TOO_NEW.search(sql))] == []
