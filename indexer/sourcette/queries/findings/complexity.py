"""Functions with their measures."""

from sqlite3 import Connection

from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.stages.trends.measures import COMPLEX_FROM
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

__all__ = ["COMPLEX_FROM", "functions"]


@needs(optional=("graph",))
def functions(db: Connection, projects: list[Project], least: int = COMPLEX_FROM) -> Table:
    """Return the source's functions of at least this complexity, the most complex first."""
    sql = (
        "SELECT f.path, line, qualified_name, n.complexity, nesting, end_line - line + 1,"
        " parameters FROM files f CROSS JOIN nodes n ON n.file = f.id"
        f" WHERE f.id BETWEEN ? AND ? AND {IS_SOURCE} AND n.complexity >= ?"
        " ORDER BY n.complexity DESC, f.path, line"
    )
    columns = {"path": str, "line": int, "qualified_name": str}
    columns |= dict.fromkeys(("complexity", "nesting", "lines", "parameters"), int)
    return per_project(projects, columns, lambda each: db.execute(sql, (*each.ids, least)))
