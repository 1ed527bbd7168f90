"""The HTTP routes of a project, with their handlers."""

import re
from collections.abc import Iterator
from sqlite3 import Connection

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.coverage import blind_spots
from sourcette.store.projects import Project

_COLUMNS = {
    "project": str, "method": str, "route": str, "complete": bool, "path": str, "line": int,
    "framework": str, "handler_name": str, "handler_path": str, "handler_line": int,
}  # fmt: skip
_ROUTE, _HANDLER = map(list(_COLUMNS).index, ("route", "handler_name"))
_UNREAD = re.compile(
    r"(?i)tornado|sanic|falcon|pyramid|bottle|litestar|django-ninja|grape|hanami|roda|warp|poem"
    r"|flask[-_]rest(x|plus)|(@hapi/)?hapi"
    r"|salvo|tide|elysia|@adonisjs/core|@remix-run/node|@react-router/dev|tsoa|routing-controllers"
    r"|Carter|FastEndpoints|hummingbird|cakephp/cakephp|yiisoft/yii2|codeigniter4/framework"
    r"|github\.com/(beego/beego|kataras/iris|julienschmidt/httprouter|emicklei/go-restful).*"
    r"|io\.javalin:javalin|io\.vertx:vertx-web|org\.http4s:http4s-dsl|.*:(akka|pekko)-http"
)
"""Packages that serve routes, but are not in `stages/graph/routes/frameworks.py`."""


@needs("graph")
def routes(db: Connection, projects: list[Project], pattern: str | None = None) -> Table:
    """Return `stored_routes`, with notices of the code and frameworks that were not read."""
    table = stored_routes(db, projects, pattern)
    unread = [*blind_spots(db, projects), *unread_frameworks(db, projects)]
    return table.replace(notices=[*unread, *table.notices])


@needs("graph")
def stored_routes(db: Connection, projects: list[Project], pattern: str | None = None) -> Table:
    """Return the routes in order of their paths.

    With `pattern`, only those whose route or handler contains it, in any case.
    """
    wanted = (pattern or "").casefold()
    rows = [
        row
        for project in projects
        for row in db.execute(
            "SELECT r.project, method, route, complete, r.path, r.line, framework, handler_name,"
            " n.path, coalesce(n.name_line, n.line)"
            " FROM routes r LEFT JOIN nodes n ON n.id = handler"
            " WHERE r.project = ?"
            " ORDER BY NOT complete, route, method, r.path, r.line, handler_name",
            (project.name,),
        )
        if wanted in row[_ROUTE].casefold() or wanted in (row[_HANDLER] or "").casefold()
    ]
    table = Table(_COLUMNS, rows)
    notices = []
    if unsettled := table.column("complete").count(0):
        among = counted(unsettled, "route")
        notices.append(f"in {among}, … stands for a part that the code does not settle")
    return table.replace(notices=notices)


def unread_frameworks(db: Connection, projects: list[Project]) -> Iterator[str]:
    for project in projects:
        rows = db.execute(
            "SELECT DISTINCT package FROM declarations WHERE project = ? AND scope = 'runtime'"
            " AND usage <> 'unused' ORDER BY package",
            (project.name,),
        )
        if unread := [name for (name,) in rows if _UNREAD.fullmatch(name)]:
            yield f"{project.name} uses {' and '.join(unread)}, whose routes are not read"
