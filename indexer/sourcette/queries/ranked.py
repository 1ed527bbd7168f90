"""Ranked search: files for a question, definitions by name, and files with similar paths."""

from sqlite3 import Connection

from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.queries.asking import checked_limit, needs, sql_limit
from sourcette.store.cache import Snapshot
from sourcette.store.projects import Project
from sourcette.store.selection import FileFilter, clean_path

_HITS = {"project": str, "path": str, "score": float, "line": int, "text": str, "summary": str}


@needs(optional=("graph", "ranking", "embeddings"))
def find(
    db: Connection,
    projects: list[Project],
    query: str,
    chosen: FileFilter,
    *,
    limit: int | None,
    snapshot: Snapshot,
    reporter: Reporter,
) -> Table:
    from sourcette.search.ranked import fusion

    chosen = chosen.replace(project=_only_name(projects))
    hits = fusion.find(snapshot, query, chosen, sql_limit(limit), reporter)
    return Table(_HITS, [[getattr(hit, column) for column in _HITS] for hit in hits])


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
    files = (chosen or FileFilter()).replace(project=_only_name(projects))
    return look_up(snapshot, SymbolQuery(text, exact, regex, kind, files, *limits), reporter)


@needs(optional=("embeddings",))
def similar(
    db: Connection, projects: list[Project], path: str, *, limit: int | None, snapshot: Snapshot
) -> Table:
    from sourcette.search.embeddings.vectors import nearest

    rows = nearest(snapshot, _only_name(projects), clean_path(path), sql_limit(limit))
    return Table({"project": str, "path": str, "score": float}, rows)


def _only_name(projects: list[Project]) -> str | None:
    """Return the name that chooses these projects, which are either one or all."""
    return projects[0].name if len(projects) == 1 else None
