"""The calls that add the usual routes of a resource: list, show, create and so on."""

import re
from itertools import zip_longest

from sourcette.stages.graph.routes.facts import Handler, Mount, Route
from sourcette.stages.graph.routes.inflection import singular
from sourcette.stages.graph.routes.reading.reader import Reader
from sourcette.stages.graph.routes.reading.syntax import (
    Expr,
    Items,
    Literal,
    Name,
    elements,
    plain_text,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import Held, handler_of
from sourcette.stages.graph.routes.rules import Resource

RESOURCE_OPTIONS = ("only", "except", "shallow", "parameters")
"""In Laravel each is a key of a resource's options, and a method to call on the resource."""
_OUTER_RESOURCES = re.compile(r"^(?:[^{]+\{\w+\}/)+(?=[^{]+\{)")


class ResourceReader(Reader):
    def resource(self, rule: Resource, arguments: Items, callee: Name, router: Held) -> Held | None:
        if rule.provided_by and not (router.is_router or "router" in spelling(callee.owner)):
            return None
        match arguments.values:
            case [Literal() as name, controller, *_]:
                named: list[tuple[Expr, Expr]] = [(name, controller)]
            case [Items() as several, *_] if rule.nests:
                named = several.pairs
            case _:
                return None
        routes = [
            route
            for path, owner in named
            for route in self._actions(rule, plain_text(path), owner, callee.line, router)
        ]
        self.facts += routes
        held = Held(router.symbol, router.is_router, routes)
        for option in RESOURCE_OPTIONS:
            if (chosen := arguments.keyword(option)) and spelling(chosen) != "false":
                held = self.refine(held, option, Items([chosen]))
        return held

    def _actions(
        self, rule: Resource, written: str, owner: Expr, line: int, router: Held
    ) -> list[Route]:
        *outer, name = written.split(".") if rule.nests else [written]
        base = "".join(f"{each}/{{{_parameter(each)}}}/" for each in outer) + name
        controller = handler_of(owner, self.value)
        routes = []
        for (action, methods, path), provided_by in zip_longest(rule.actions, rule.provided_by):
            candidates = [each.dot(action) for each in controller.candidates]
            handler = Handler(f"{controller.written}.{action}", candidates)
            text = (base + path.replace("{}", _parameter(name))).lstrip("/")
            route = Route(router.symbol, methods.split(), [text], line, handler)
            route.provided_by = provided_by or ""
            routes.append(route)
        if rule.provided_by:  # The class may add actions of its own.
            self.facts += [Mount(each, router.symbol, [base]) for each in controller.candidates]
        return routes

    def refine(self, resource: Held, option: str, arguments: Items) -> Held:
        """Apply one of `RESOURCE_OPTIONS` to the routes that a call has just added."""
        if option in ("only", "except"):
            return self._keep_actions(resource, option, arguments)
        for route in resource.routes:
            route.path = [
                _rewritten(part, route, option, arguments) if isinstance(part, str) else part
                for part in route.path
            ]
        return resource

    def _keep_actions(self, resource: Held, option: str, arguments: Items) -> Held:
        named = {spelling(each) for value in arguments.values for each in elements(value)}
        kept = []
        for route in resource.routes:
            if (_action(route) in named) == (option == "only"):
                kept.append(route)
            else:
                self.facts.remove(route)
        return Held(resource.symbol, resource.is_router, kept)


def _rewritten(path: str, route: Route, option: str, arguments: Items) -> str:
    if option == "shallow":  # A route that names one member needs no resource around it.
        is_of_member = _action(route) not in ("index", "create", "store")
        return _OUTER_RESOURCES.sub("", path) if is_of_member else path
    for names in arguments.values:
        for resource, name in names.pairs if isinstance(names, Items) else ():
            path = path.replace(f"{{{_parameter(spelling(resource))}}}", f"{{{plain_text(name)}}}")
    return path


def _action(route: Route) -> str:
    return route.handler.written.rpartition(".")[2]


def _parameter(resource: str) -> str:
    return singular(resource.rpartition("/")[2]).replace("-", "_")
