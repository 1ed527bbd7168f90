"""Which definitions get a vector, and the text that stands for each."""

from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from sourcette.store.run import Run
from sourcette.store.source_code import IS_SOURCE

_DOC_CHARACTERS = 240

_CHOSEN = f"""
    SELECT n.id, f.name, n.qualified_name, substr(n.doc, 1, {_DOC_CHARACTERS})
    FROM {{nodes}} CROSS JOIN files f ON f.id = n.file
    WHERE n.id BETWEEN :first AND :last AND n.kind != 'field' AND {IS_SOURCE} AND {{condition}}
    ORDER BY s.katz DESC, n.doc IS NULL, f.path, n.line, n.qualified_name, n.kind LIMIT :budget
"""
_AMONG_ALL = _CHOSEN.format(
    nodes="nodes n LEFT JOIN _definition_scores s ON s.node = n.id", condition="1"
)
_AMONG_CENTRAL = _CHOSEN.format(
    nodes="_definition_scores s CROSS JOIN nodes n ON n.id = s.node",
    condition="s.katz >= (SELECT katz FROM _definition_scores WHERE node BETWEEN :first AND :last"
    " ORDER BY katz DESC LIMIT 1 OFFSET 4 * :budget)",
)
"""Gives the same rows if it gives enough of them, and spares a large project the sorting of all."""


class Definition(NamedTuple):
    node: int
    digest: int
    """Of `text`, so that a vector is made again only when that changes."""
    text: str


def chosen_definitions(run: Run) -> list[Definition]:
    """Return the most central definitions of the project's source, as many as the budget allows."""
    first, last = run.project.ids
    budget = run.settings.embedding_budget
    values = {"first": first, "last": last, "budget": budget}
    rows = run.db.execute(_AMONG_CENTRAL, values).fetchall()
    if len(rows) < budget:
        rows = run.db.execute(_AMONG_ALL, values).fetchall()
    texts = ((node, _text(*described)) for node, *described in rows)
    return [Definition(node, xxh3_64_intdigest(text.encode()) >> 1, text) for node, text in texts]


def _text(file_name: str, qualified_name: str, doc: str | None) -> str:
    """Return a definition's name after that of its class or else its file, and its doc comment."""
    parts = [file_name.partition(".")[0], *qualified_name.replace("::", ".").split(".")]
    return " ".join([*parts[-2:], doc or ""]).strip()
