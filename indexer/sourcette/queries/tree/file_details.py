"""What one file holds and touches: its definitions, its imports, and the files on either side."""

from collections.abc import Iterable
from sqlite3 import Connection

from sourcette.queries.rows import Row, select
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE
from sourcette.store.value_lists import listed

_CALLS = "FROM _edges e WHERE target = ? AND e.kind = 'calls'"


def definitions(db: Connection, file_id: int, limit: int) -> list[Row]:
    """Return a file's definitions in order, each with the `depth` at which it is nested."""
    found = select(
        db,
        "SELECT id, kind, name, qualified_name, line, end_line, name_line, name_col, signature,"
        " complexity, coalesce(katz, 0.0) AS katz FROM nodes"
        " LEFT JOIN _definition_scores ON node = id WHERE file = ?"
        " ORDER BY line, end_line DESC, id LIMIT ?",
        (file_id, limit),
    )
    enclosing_ends: list[int] = []
    for definition in found:
        line = definition["line"] or 0
        enclosing_ends = [end for end in enclosing_ends if end > line]
        definition["depth"] = len(enclosing_ends)
        enclosing_ends.append(definition["end_line"] or 0)
    return found


def definitions_named(db: Connection, file_id: int, name: str, line: int | None) -> list[int]:
    """Return a file's definitions of this name or qualified name: all, or those round a line."""
    found = db.execute(
        "SELECT id FROM nodes WHERE file = ?1 AND ?2 IN (name, qualified_name)"
        " AND (?3 IS NULL OR line IS NULL OR ?3 BETWEEN line AND coalesce(end_line, line))",
        (file_id, name, line),
    )
    return [id for (id,) in found]


def definition_count(db: Connection, file_id: int) -> int:
    return int(db.execute("SELECT count(*) FROM nodes WHERE file = ?", (file_id,)).fetchone()[0])


def first_callers(db: Connection, node: int, limit: int) -> tuple[list[Row], int]:
    """Return a few of a definition's callers, and the number of all."""
    [[count]] = db.execute(f"SELECT count(*) {_CALLS}", (node,))
    sql = (
        "SELECT qualified_name, name, path, coalesce(e.line, n.line) AS line"
        f" FROM (SELECT source, line {_CALLS} LIMIT ?) e"
        " JOIN nodes n ON n.id = e.source ORDER BY path, line"
    )
    return select(db, sql, (node, limit)) if count else [], count


def tests_among(db: Connection, project: str, paths: Iterable[str]) -> set[str]:
    """Return those of a project's `paths` that are tests."""
    sql = "SELECT f.path FROM json_each(?) CROSS JOIN files f ON project = ? AND f.path = value"
    found = db.execute(f"{sql} WHERE is_test", (listed(sorted(set(paths))), project))
    return {path for (path,) in found}


def imports(db: Connection, file_id: int) -> list[Row]:
    """Return what a file's import statements name: files first, then packages."""
    return select(
        db,
        "SELECT target AS path, external, line, target_project, community, pagerank"
        " FROM imports LEFT JOIN files ON id = target_id WHERE source_id = ?"
        " ORDER BY external, target",
        (file_id,),
    )


def importers(db: Connection, file_id: int, limit: int) -> tuple[list[Row], int]:
    """Return the most central files whose imports name a file, and the number of all."""
    [[count]] = db.execute("SELECT count(*) FROM imports WHERE target_id = ?", (file_id,))
    sql = (
        "SELECT path, community, pagerank,"
        " (SELECT line FROM imports WHERE source_id = id AND target_id = :id) AS line FROM"
        " (SELECT id, path, community, pagerank FROM imports JOIN files ON id = source_id"
        " WHERE target_id = :id ORDER BY pagerank DESC, path LIMIT :limit)"
    )
    return select(db, sql, {"id": file_id, "limit": limit}), count


def used_files(db: Connection, file_id: int, limit: int) -> tuple[list[Row], int]:
    """Return the most central files that a file uses, and the number of all."""
    return _across_uses(db, file_id, limit, "source_id", "target_id")


def users(db: Connection, file_id: int, limit: int) -> tuple[list[Row], int]:
    """Return the most central files that use a file, source first, and the number of all."""
    return _across_uses(db, file_id, limit, "target_id", "source_id")


def _across_uses(
    db: Connection, file_id: int, limit: int, near: str, far: str
) -> tuple[list[Row], int]:
    [[count]] = db.execute(f"SELECT count(*) FROM _uses WHERE {near} = ?", (file_id,))
    sql = (
        "SELECT path, community, role, refs, line, type_only"
        f" FROM _uses JOIN files ON id = {far} WHERE {near} = ?"
        " ORDER BY role != 'source', pagerank DESC, path LIMIT ?"
    )
    return select(db, sql, (file_id, limit)), count


def source_user_count(db: Connection, file_id: int) -> int:
    """Return how many source files use a file: the `users` of `usage.user_counts`."""
    sql = "SELECT count(*) FROM _uses JOIN files ON id = source_id WHERE target_id = ?"
    sql += f" AND {IS_SOURCE}"
    return int(db.execute(sql, (file_id,)).fetchone()[0])


def main_owners(db: Connection, project: Project, path: str, limit: int) -> list[Row]:
    sql = "SELECT author, share FROM owners WHERE project = ? AND path = ?"
    return select(db, f"{sql} ORDER BY share DESC, author LIMIT ?", (project.name, path, limit))
