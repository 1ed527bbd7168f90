"""The HTTP routes of a project, with their handlers."""

from sqlite3 import Connection

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.store.projects import Project

_COLUMNS = {
    "project": str, "method": str, "route": str, "complete": bool, "path": str, "line": int,
    "framework": str, "handler_name": str, "handler_path": str, "handler_line": int,
}  # fmt: skip


@needs("graph")
def routes(db: Connection, projects: list[Project], pattern: str | None = None) -> Table:
    """Return the routes in order of their paths.

    With `pattern`, only those whose route or handler contains it, in any case.
    """
    rows = [
        row
        for project in projects
        for row in db.execute(
            "SELECT r.project, method, route, complete, r.path, r.line, framework, handler_name,"
            " n.path, coalesce(n.name_line, n.line)"
            " FROM routes r LEFT JOIN nodes n ON n.id = handler"
            " WHERE r.project = ?1 AND (instr(lower(route), lower(?2))"
            "  OR instr(lower(handler_name), lower(?2)))"
            " ORDER BY NOT complete, route, method, r.path, r.line, handler_name",
            (project.name, pattern or ""),
        )
    ]
    table = Table(_COLUMNS, rows)
    notices = []
    if unsettled := table.column("complete").count(0):
        notices.append(
            f"in {counted(unsettled, 'route')}, … stands for a part that the code does not settle"
        )
    return table.replace(notices=notices)
