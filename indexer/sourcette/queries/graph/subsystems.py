"""One community at a time: its parts, its members and its neighbours.

A `community` argument is a row that `named` returned.
"""

from collections import Counter
from sqlite3 import Connection

from sourcette.queries.rows import Row, select, select_one
from sourcette.store.projects import Project

MEMBERS = "p.community = coalesce(:parent, :id) AND (:parent IS NULL OR p.subcommunity = :id)"
"""Selects from `_placements p` the files of the community whose row gives the parameters."""

_LISTING = (
    "SELECT path, language, lines, degree, pagerank"
    f" FROM _placements p JOIN files f ON f.id = p.file WHERE {MEMBERS}"
)


def named(db: Connection, project: Project, name: str) -> Row | None:
    """Return the row of `communities`, with its parent's name as `parent_name`."""
    return select_one(
        db,
        "SELECT c.*, parent.name AS parent_name FROM communities c"
        " LEFT JOIN communities parent ON parent.id = c.parent"
        " WHERE c.id BETWEEN ? AND ? AND c.name = ?",
        (*project.ids, name),
    )


def within(db: Connection, project: Project, parent: int | None = None) -> list[Row]:
    """Return the communities directly within `parent`, or those of the top level, largest first."""
    return select(
        db,
        "SELECT project, name, size, color, terms, (SELECT semantic_summary FROM summaries s"
        " WHERE s.project = c.project AND s.kind = 'community' AND subject = c.name) AS summary"
        " FROM communities c WHERE id BETWEEN ? AND ? AND parent IS ? ORDER BY size DESC, name",
        (*project.ids, parent),
    )


def colors(db: Connection, project: Project) -> dict[str, str]:
    return dict(
        db.execute("SELECT name, color FROM communities WHERE id BETWEEN ? AND ?", project.ids)
    )


def connectedness(db: Connection, project: Project) -> Counter[str]:
    """Return how many uses lead into or out of each community of the top level."""
    counts: Counter[str] = Counter()
    for source, target, count in db.execute(
        "SELECT s.name, t.name, imports FROM communities s CROSS JOIN _community_edges"
        " ON source = s.id JOIN communities t ON t.id = target"
        " WHERE s.id BETWEEN ? AND ? AND s.parent IS NULL",
        project.ids,
    ):
        counts.update({source: count, target: count})
    return counts


def members(db: Connection, community: Row, limit: int, offset: int) -> list[Row]:
    sql = f"{_LISTING} ORDER BY path LIMIT :limit OFFSET :offset"
    return select(db, sql, community | {"limit": limit, "offset": offset})


def key_files(db: Connection, community: Row, limit: int) -> list[Row]:
    """Return those most worth reading. PageRank alone puts an enum or a style sheet first."""
    worth = "(SELECT importance FROM _reading_candidates c WHERE c.file = p.file)"
    sql = f"{_LISTING} ORDER BY {worth} DESC, pagerank DESC, path LIMIT :limit"
    return select(db, sql, community | {"limit": limit})


def neighbours(db: Connection, community: Row, *, outgoing: bool) -> list[Row]:
    """Return the communities that this one uses, or that use it, with the uses as `imports`."""
    near, far = ("source", "target") if outgoing else ("target", "source")
    return select(
        db,
        f"SELECT project, name, color, imports FROM _community_edges JOIN communities ON id = {far}"
        f" WHERE {near} = :id AND {far} != :id ORDER BY imports DESC, name",
        community,
    )


def holding(db: Connection, file_id: int) -> list[str]:
    """Return the names of a file's community and of the part of it that the file is in."""
    sql = (
        "SELECT name FROM _placements JOIN communities ON id IN (community, subcommunity)"
        " WHERE file = ? ORDER BY parent"
    )
    return [name for (name,) in db.execute(sql, (file_id,))]


def central_companions(db: Connection, file_id: int, limit: int) -> list[str]:
    """Return the most central of the other files in a file's innermost community."""
    found = db.execute(
        "SELECT path FROM _placements own JOIN communities c ON c.id = own.community"
        " JOIN _placements p ON p.community = own.community AND p.subcommunity IS own.subcommunity"
        " JOIN files f ON f.id = p.file"
        " WHERE own.file = :id AND p.file != :id ORDER BY pagerank DESC, path LIMIT :limit",
        {"id": file_id, "limit": limit},
    )
    return [path for (path,) in found]
