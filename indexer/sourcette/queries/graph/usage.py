"""Which files use which, over whole projects, and what is used most."""

from sqlite3 import Connection

from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project, sql_limit
from sourcette.queries.coverage import has_all_references
from sourcette.store.projects import Project

_LINK = {
    "source": str, "target": str, "line": int, "source_community": str, "target_community": str,
}  # fmt: skip


@needs(optional=("graph", "analysis"))
def file_uses(db: Connection, projects: list[Project]) -> Table:
    """Return every row of `uses`, with the community of each end."""
    return _links(db, projects, "_uses")


@needs(optional=("graph", "analysis"))
def file_imports(db: Connection, projects: list[Project]) -> Table:
    """Return each file with each file that its import statements name, as `file_uses` does."""
    return _links(db, projects, "imports")


def _links(db: Connection, projects: list[Project], table: str) -> Table:
    sql = (
        f"SELECT s.path, t.path, line, s.community, t.community FROM {table}"
        " JOIN files s ON s.id = source_id JOIN files t ON t.id = target_id"
        " WHERE source_id BETWEEN ? AND ? ORDER BY 1, 2"
    )
    return per_project(projects, _LINK, lambda project: db.execute(sql, project.ids))


@needs(optional=("graph", "analysis"))
def user_counts(db: Connection, projects: list[Project]) -> Table:
    """Return the source files that others use, by how many source files do so, most first.

    `all_users` also counts tests, examples and the like. Where only imports are known, a Go file
    is `in_package`: what was imported is its whole folder, so its own users are not known.
    """
    columns = {"path": str, "users": int, "all_users": int, "community": str, "in_package": bool}
    sql = (
        "SELECT used.path, sum(user.role = 'source'), count(*), used.community,"
        " used.language IS 'go' AND :only_imports"
        " FROM _uses JOIN files user ON user.id = source_id JOIN files used ON used.id = target_id"
        " WHERE source_id BETWEEN :first AND :last AND used.role = 'source'"
        " GROUP BY target_id ORDER BY 2 DESC, 3 DESC, sum(refs) DESC, 1"
    )

    def counts(project: Project) -> list[tuple[object, ...]]:
        first, last = project.ids
        only_imports = not has_all_references(db, project)
        values = {"first": first, "last": last, "only_imports": only_imports}
        return db.execute(sql, values).fetchall()

    return per_project(projects, columns, counts)


@needs(optional=("graph",))
def most_called(db: Connection, projects: list[Project], limit: int | None = None) -> Table:
    """Return the definitions that are called from the most files."""
    sql = (
        "SELECT callee.name, count(DISTINCT caller.path) FROM _edges"
        " JOIN nodes callee ON callee.id = target JOIN nodes caller ON caller.id = source"
        " WHERE target BETWEEN ? AND ? AND _edges.kind = 'calls'"
        " GROUP BY target ORDER BY 2 DESC, 1 LIMIT ?"
    )
    columns = {"name": str, "files": int}
    return per_project(projects, columns, lambda p: db.execute(sql, (*p.ids, sql_limit(limit))))


@needs(optional=("graph",))
def graph_sizes(db: Connection, projects: list[Project]) -> Table:
    """Return how many definitions each project has, and how many rows of `uses`."""
    sql = (
        "SELECT (SELECT count(*) FROM nodes WHERE id BETWEEN ?1 AND ?2 AND file IS NOT NULL),"
        " (SELECT count(*) FROM _uses WHERE source_id BETWEEN ?1 AND ?2)"
    )
    columns = {"definitions": int, "uses": int}
    return per_project(projects, columns, lambda project: db.execute(sql, project.ids))
