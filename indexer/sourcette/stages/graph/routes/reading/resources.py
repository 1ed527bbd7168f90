"""The calls that add the usual routes of a resource: list, show, create and so on."""

from itertools import zip_longest

from sourcette.stages.graph.routes.facts import (
    Handler,
    Mount,
    Route,
)
from sourcette.stages.graph.routes.inflection import singular
from sourcette.stages.graph.routes.reading.reader import Reader
from sourcette.stages.graph.routes.reading.syntax import (
    Items,
    Literal,
    Name,
    elements,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import (
    Held,
    handler_of,
)
from sourcette.stages.graph.routes.rules import (
    Resource,
)


class ResourceReader(Reader):
    def resource(self, rule: Resource, arguments: Items, callee: Name, router: Held) -> Held | None:
        if len(arguments.values) < 2 or not isinstance(arguments.values[0], Literal):
            return None
        if rule.provided_by and not (router.is_router or "router" in spelling(callee.owner)):
            return None
        written = arguments.values[0].text
        *outer, name = written.split(".") if rule.nests else [written]
        base = "".join(f"{each}/{{{_parameter(each)}}}/" for each in outer) + name
        controller = handler_of(arguments.values[1], self.value)
        routes = []
        for (action, methods, path), provided_by in zip_longest(rule.actions, rule.provided_by):
            candidates = [each.dot(action) for each in controller.candidates]
            handler = Handler(f"{controller.written}.{action}", candidates)
            text = (base + path.replace("{}", _parameter(name))).lstrip("/")
            route = Route(router.symbol, methods.split(), [text], callee.line, handler)
            route.provided_by = provided_by or ""
            routes.append(route)
        if rule.provided_by:  # The class may add actions of its own.
            self.facts += [Mount(each, router.symbol, [base]) for each in controller.candidates]
        self.facts += routes
        held = Held(router.symbol, router.is_router, routes)
        for option in ("only", "except"):
            if chosen := arguments.keyword(option):
                held = self.keep_actions(held, Items([chosen]), option)
        return held

    def keep_actions(self, resource: Held, arguments: Items, option: str) -> Held:
        named = {spelling(each) for value in arguments.values for each in elements(value)}
        kept = []
        for route in resource.routes:
            if (route.handler.written.rpartition(".")[2] in named) == (option == "only"):
                kept.append(route)
            else:
                self.facts.remove(route)
        return Held(resource.symbol, resource.is_router, kept)


def _parameter(resource: str) -> str:
    return singular(resource.rpartition("/")[2]).replace("-", "_")
