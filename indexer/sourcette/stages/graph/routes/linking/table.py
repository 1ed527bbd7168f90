"""Writing the table `routes`."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph.facts import TYPES, VARIABLES
from sourcette.stages.graph.routes.facts import (
    ANY,
    TYPE,
    UNREAD,
    UNSETTLED,
    VERBS,
    Route,
    Symbol,
    of_kind,
    unpack,
)
from sourcette.stages.graph.routes.frameworks import FRAMEWORKS
from sourcette.stages.graph.routes.linking.controllers import Controllers
from sourcette.stages.graph.routes.linking.file_based import file_based_rows
from sourcette.stages.graph.routes.linking.routers import Routers, Serving
from sourcette.stages.graph.routes.linking.rows import MAY_SERVE, Row, join
from sourcette.stages.graph.routes.linking.symbols import Symbols
from sourcette.store.run import Run

_COLUMNS = ("project", "path", "complete", *Row._fields)


def store_routes(run: Run) -> None:
    db, symbols, project = run.db, Symbols(run), run.project.name
    wanted = [
        (project, symbols.node(row.file).path, UNSETTLED not in row.method + row.route, *row)
        for row in dict.fromkeys(_all_rows(run, symbols))
    ]
    columns, values = ", ".join(_COLUMNS), ", ".join("?" * len(_COLUMNS))
    stored = db.execute(f"SELECT {columns} FROM routes WHERE project = ?", (project,))
    if set(stored) != set(wanted):
        run.clear("routes")
        db.executemany(f"INSERT INTO routes ({columns}) VALUES ({values})", wanted)


def _all_rows(run: Run, symbols: Symbols) -> Iterator[Row]:
    stored = run.db.execute(
        "SELECT file, facts FROM _route_facts CROSS JOIN files ON id = file"
        f" WHERE file BETWEEN ? AND ? AND {MAY_SERVE} ORDER BY path",
        run.project.ids,
    )
    facts = {file: unpack(packed) for file, packed in stored}
    yield from file_based_rows(run, symbols, facts)
    if not any(of_kind(facts, Route)):
        return
    sql = "SELECT DISTINCT manifest FROM declarations WHERE project = ?"
    folders = [posixpath.dirname(path) for (path,) in run.db.execute(sql, (run.project.name,))]
    routers = Routers(symbols, facts, folders)
    controllers = Controllers(symbols, routers, facts)
    for file, route in of_kind(facts, Route):
        if framework := routers.controller_framework(routers.key(file, route.router)):
            yield from controllers.rows(framework, file, route)
        elif not routers.passes_on(file, route):
            yield from _rows(symbols, routers, file, route)


def _rows(symbols: Symbols, routers: Routers, file: int, route: Route) -> Iterator[Row]:
    for serving in routers.servings(routers.key(file, route.router)):
        framework = serving.framework or (routers.framework_near(file) if route.is_likely else "")
        handler = _handler(symbols, file, route, serving)
        if framework in ("", UNREAD) or (route.provided_by and not handler):
            continue
        outer = symbols.text(file, route.outer_prefix)
        path = join(framework, [outer, *serving.prefixes, symbols.text(file, route.path)])
        if serving.drops_slash:
            path = path.rstrip("/") or "/"
        methods = route.methods or serving.methods
        for method, node in _answers(symbols, framework, methods, handler).items():
            name = symbols.node(node).qualified_name if node else route.handler.written or None
            yield Row(method, path, file, route.line, framework, node, name)


def _answers(
    symbols: Symbols, framework: str, methods: Sequence[str], handler: int | None
) -> dict[str, int | None]:
    """Return what answers each of a route's methods."""
    if framework not in FRAMEWORKS or not FRAMEWORKS[framework].has_class_views:
        return dict.fromkeys(methods or [ANY], handler)
    own = {}
    if handler and symbols.node(handler).kind in TYPES:
        own = {verb: found for verb in VERBS if (found := symbols.member(handler, verb.lower()))}
    return {method: own.get(method, handler) for method in methods or own or ["GET"]}


def _provider(symbols: Symbols, file: int, route: Route) -> int | None:
    """Return a resource's class, if a supertype from the framework gives it this action."""
    for symbol in route.handler.candidates:
        if owner := symbols.find(file, symbol.dot("")):
            return owner if re.search(route.provided_by, symbols.written_bases(owner)) else None
    return None


def _handler(symbols: Symbols, file: int, route: Route, serving: Serving) -> int | None:
    candidates = route.handler.candidates
    match candidates:
        case [Symbol(kind, name=method, member="")] if kind == TYPE and serving.controller:
            return symbols.member(serving.controller, method)
    nodes = list(filter(None, (symbols.find(file, each) for each in candidates)))
    fitting = [each for each in nodes if symbols.is_callable(each)]
    if not route.handler.written.endswith("()"):  # What a call is given may be any value.
        fitting += [each for each in nodes if symbols.node(each).kind in VARIABLES]
    found = next(iter(fitting), None)
    if found and symbols.node(found).kind in TYPES:
        return symbols.member(found, "__invoke") or found
    return found or (_provider(symbols, file, route) if route.provided_by else None)
