"""The routes of annotated classes, which inherit prefixes and routes from their supertypes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sourcette.stages.graph.routes.facts import ANY, UNSETTLED, Fact, Pattern, Route, of_kind
from sourcette.stages.graph.routes.frameworks import FRAMEWORKS
from sourcette.stages.graph.routes.linking.routers import Routers
from sourcette.stages.graph.routes.linking.rows import Row, join
from sourcette.stages.graph.routes.linking.symbols import Node, Symbols

_TOKEN = re.compile(r"\[(controller|action|area)\]", re.I)
_PATTERN_TOKEN = re.compile(r"\{(controller|action|area)\b[^}]*\}", re.I)
_GIVES_PATH = re.compile(
    r"\b(?:Http(Get|Head|Post|Put|Patch|Delete|Options)Attribute"
    r"|HttpMethodAttribute|RouteAttribute|IRouteTemplateProvider)\b"
)


class Controllers:
    def __init__(
        self, symbols: Symbols, routers: Routers, facts: Mapping[int, Sequence[Fact]]
    ) -> None:
        self._symbols, self._routers = symbols, routers
        self._patterns = [
            (routers.application(file), _PATTERN_TOKEN.sub(r"[\1]", symbols.text(file, each.text)))
            for file, each in of_kind(facts, Pattern)
        ]
        self._marked = {
            symbols.find(file, symbol)
            for file, route in of_kind(facts, Route)
            if routers.controller_framework(routers.key(file, route.router))
            for symbol in route.handler.candidates
        }
        """The methods that have routes of their own."""

    def rows(self, framework: str, file: int, route: Route) -> Iterator[Row]:
        symbols = self._symbols
        declared = symbols.find(file, route.router)
        marked = symbols.find(file, route.handler.candidates[0])
        if marked and not route.path:
            route = self._with_derived_mark(route, marked)
        for controller in self._serving(declared) if declared else ():
            handler = marked
            if controller != declared:
                handler = symbols.member(controller, route.handler.written)
                if self._replaces(handler, marked):
                    continue
            name = symbols.node(handler).qualified_name if handler else route.handler.written
            for parts in self._parts(framework, controller, file, route):
                for method in route.methods or [ANY]:
                    yield Row(
                        method, join(framework, parts), file, route.line, framework, handler, name
                    )

    def _with_derived_mark(self, route: Route, method: int) -> Route:
        """An attribute that the project derives from `HttpPut` shows the method, but no path."""
        for each in self._symbols.annotation_types(method):
            if found := _GIVES_PATH.search(self._symbols.written_bases(each)):
                methods = [found[1].upper()] if found[1] else route.methods or [UNSETTLED]
                return replace(route, methods=methods, path=[UNSETTLED])
        return route

    def _serving(self, declared: int) -> list[int]:
        """Return the classes that serve a type's routes: it, and those below that have a prefix.

        A type that is abstract, or that has no prefix while those below it do, is only a base.
        """
        symbols, routers = self._symbols, self._routers
        found = symbols.implementations(declared)
        bases = []
        for each in found:
            heirs = [
                heir for below in symbols.subtypes(each) for heir in symbols.implementations(below)
            ]
            prefixed = list(filter(routers.own_prefixes, heirs))
            found += [heir for heir in prefixed if heir not in found]
            if prefixed and not routers.controller_prefixes(each):
                bases.append(each)
        return [each for each in found if each not in bases]

    def _replaces(self, method: int | None, inherited: int | None) -> bool:
        """An override that is marked itself does not have the routes of what it overrides."""
        if inherited is None or method not in self._marked:
            return False
        return method in self._symbols.overriders(inherited)

    def _parts(
        self, framework: str, controller: int, file: int, route: Route
    ) -> Iterator[list[str]]:
        prefixes = self._routers.controller_prefixes(controller)
        path = self._symbols.text(file, route.path)
        if framework == "asp.net":
            yield from self._dotnet_parts(self._symbols.node(controller), prefixes, path, route)
            return
        default = UNSETTLED if FRAMEWORKS[framework].needs_prefix else ""
        for prefix in prefixes or [default]:
            own = join(framework, [prefix, path])
            for shared in self._routers.shared_prefixes(framework, controller, own):
                yield [shared, prefix, path]

    def _dotnet_parts(
        self, controller: Node, prefixes: Sequence[str], path: str, route: Route
    ) -> Iterator[list[str]]:
        """A path may start anew, and may name its class and method. With none, a pattern holds."""
        folder = re.search(r"(?:^|/)Areas/(\w+)/", controller.path)
        area = route.area or (folder[1] if folder else "")
        tokens = {
            "controller": controller.name.removesuffix("Controller"),
            "action": route.action or route.handler.written.removesuffix("Async"),
            "area": area or UNSETTLED,
        }
        if path.startswith(("/", "~/")):
            prefixes = [""]
        elif not prefixes and not route.path:
            # Without any pattern, a public method that nothing marks is no action.
            is_action = self._patterns or route.methods
            prefixes = self._patterns_for(controller, bool(area)) if is_action else []
        elif not prefixes:
            prefixes = [""]
        for prefix in prefixes:
            parts = (each.removeprefix("~") for each in (prefix, path))
            yield [_TOKEN.sub(lambda found: tokens[found[1].lower()], each) for each in parts]

    def _patterns_for(self, controller: Node, has_area: bool) -> list[str]:
        application = self._routers.application(controller.id)
        general = [
            each
            for folder, each in self._patterns
            if folder == application and "[action]" in each and "[controller]" in each
        ]
        fitting = [each for each in general if ("[area]" in each) == has_area]
        return fitting or [f"{UNSETTLED}/[controller]/[action]"]
