"""Ranked search: files for a question, definitions by name, and similar files."""

from sqlite3 import Connection

from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.queries.asking import checked_limit, needs, sql_limit
from sourcette.queries.coverage import outline_notices
from sourcette.store.cache import Snapshot
from sourcette.store.projects import Project
from sourcette.store.selection import FileFilter, clean_path

FIND_STAGES = ("graph", "history", "analysis", "ranking", "embeddings")
_HITS = {
    "project": str, "path": str, "score": float, "line": int, "text": str, "summary": str,
    "definition": str, "kind": str, "start_line": int, "end_line": int,
}  # fmt: skip


@needs(optional=FIND_STAGES)
def find(
    db: Connection,
    projects: list[Project],
    query: str,
    chosen: FileFilter,
    *,
    definitions: bool = False,
    limit: int | None,
    snapshot: Snapshot,
    reporter: Reporter,
) -> Table:
    from sourcette.search.ranked import finding

    chosen = chosen.replace(project=only_name(projects))
    hits = finding.find(
        snapshot, query, chosen, sql_limit(limit), reporter, definitions=definitions
    )
    rows = []
    for hit in hits:
        row: dict[str, object] = hit.file._asdict()
        row |= {"score": hit.score, "summary": finding.summary_of(db, hit.file)}
        if hit.passage:
            row |= {"line": hit.passage.line, "text": hit.passage.text}
        if found := hit.passage and hit.passage.definition:
            row |= {"definition": found.qualified_name, "kind": found.kind}
            row |= {"start_line": found.line or None, "end_line": found.end_line or None}
        rows.append([row.get(column) for column in _HITS])
    return Table(_HITS, rows)


@needs(optional=("graph", "analysis", "ranking"))
def symbols(
    db: Connection,
    projects: list[Project],
    text: str,
    chosen: FileFilter | None = None,
    *,
    exact: bool = False,
    regex: bool = False,
    kind: str | None = None,
    per_project: int | None = 20,
    limit: int | None,
    snapshot: Snapshot,
    reporter: Reporter,
) -> Table:
    from sourcette.search.symbols.lookup import SymbolQuery, look_up

    limits = sql_limit(limit), sql_limit(checked_limit(per_project, "per_project"))
    files = (chosen or FileFilter()).replace(project=only_name(projects))
    found = look_up(snapshot, SymbolQuery(text, exact, regex, kind, files, *limits), reporter)
    return found.replace(notices=[*found.notices, *outline_notices(db, projects)])


@needs(optional=("embeddings",))
def similar(
    db: Connection, projects: list[Project], path: str, *, limit: int | None, snapshot: Snapshot
) -> Table:
    from sourcette.search.embeddings.vectors import nearest

    rows = nearest(snapshot, only_name(projects), clean_path(path), sql_limit(limit))
    return Table({"project": str, "path": str, "score": float}, rows)


def only_name(projects: list[Project]) -> str | None:
    """Return the name that chooses these projects, which are either one or all."""
    return projects[0].name if len(projects) == 1 else None
