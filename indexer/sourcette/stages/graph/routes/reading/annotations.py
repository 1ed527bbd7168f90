"""Controllers: classes whose annotations, and those of their methods, give the routes."""

import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph.routes.facts import (
    CONTROLLER,
    SHARED,
    Handler,
    Mount,
    Route,
    Router,
    Symbol,
    Text,
)
from sourcette.stages.graph.routes.reading.calls import CallReader
from sourcette.stages.graph.routes.reading.syntax import (
    Call,
    Class,
    Expr,
    Function,
    Items,
    Name,
    elements,
    plain_text,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import methods_in, pick, place, verb_in
from sourcette.stages.graph.routes.rules import (
    AddsAction,
    Framework,
    Marks,
    Prefixes,
    PrefixesAll,
    Rule,
)


class AnnotationReader(CallReader):
    def annotated_class(self, definition: Class, name: Name) -> None:
        clients = "|".join(each.clients for each in self.mentioned if each.clients)
        if clients and any(re.fullmatch(clients, mark.name) for mark in definition.annotations):
            return
        symbol = place(name)
        methods = [each for each in definition.body if isinstance(each, Function)]
        frameworks: dict[str, None] = {}
        shared_verbs: list[str] = []
        first = len(self.facts)
        for framework, rule, mark in self._marks(definition.annotations):
            if isinstance(rule, PrefixesAll):
                self.prefix_all(framework, rule, mark.arguments)
            elif isinstance(rule, Prefixes):
                frameworks[framework.name] = None
                shared_verbs += methods_in(mark.arguments, rule.methods)
                shared = Symbol(SHARED, name=framework.name)
                for prefix in self._paths(pick(mark.arguments, rule.path)):
                    self.facts.append(Mount(symbol, shared, prefix))
        for method in methods:
            frameworks |= {each.name: None for each in self._add_routes(symbol, name, method)}
        if frameworks and not any(isinstance(each, Route) for each in self.facts[first:]):
            self._add_invoked(symbol, methods)
        for route in self.facts[first:]:
            if isinstance(route, Route):
                route.methods = list(dict.fromkeys([*shared_verbs, *route.methods]))
                route.area = _argument_of("Area", definition)
        self.facts += [Router(symbol, each, CONTROLLER) for each in frameworks]

    def _add_invoked(self, controller: Symbol, methods: Sequence[Function]) -> None:
        """In Symfony, a class's mark is a whole route if the class itself can be called."""
        for name in (each.name for each in methods):
            if name and name.name == "__invoke":
                handler = Handler(name.name, [place(name)])
                self.facts.append(Route(controller, [], (), name.line, handler))

    def _marks(self, annotations: Sequence[Call]) -> Iterator[tuple[Framework, Rule, Call]]:
        for mark in annotations:
            for framework, rule in self.rules_for(mark.callee):
                yield framework, rule, mark

    def _paths(self, given: Expr | None) -> list[Text]:
        if isinstance(given, Items) and given.pairs:  # One path for each locale, or mere options.
            return [self.text(path) for _, path in given.pairs if self.language == "php"] or [()]
        return [self.text(each) for each in elements(given)] or [()]

    def _add_routes(self, controller: Symbol, name: Name, method: Function) -> list[Framework]:
        """`@GET @Path("x")` is one route, and `[HttpGet("x"), HttpHead("x")]` is two."""
        if method.name is None or method.name.name == name.name:
            return []
        handler = Handler(method.name.name, [place(method.name)])
        frameworks = []
        with_path: list[Route] = []
        alone: list[Route] = []
        for framework, rule, mark in self._marks(method.annotations):
            if isinstance(rule, AddsAction):
                self._add_action(controller, mark, method.name, handler)
            elif isinstance(rule, Marks) and isinstance(mark.callee, Name):
                frameworks.append(framework)
                verb, path = verb_in(mark.name), pick(mark.arguments, rule.path)
                verbs = [verb] if verb else methods_in(mark.arguments, rule.methods)
                for text in self._paths(path):
                    route = Route(controller, verbs, text, mark.callee.line, handler)
                    (alone if path is None else with_path).append(route)
        if not frameworks and _is_action(method):
            frameworks = [f for f in self.mentioned if re.fullmatch(f.controllers, name.name)]
            alone = [Route(controller, [], (), method.name.line, handler) for _ in frameworks]
        routes = _combined(with_path, alone)
        if any(framework.has_subresources for framework in frameworks):
            routes = [each for each in routes if each.methods]
        for route in routes:
            route.action = _argument_of("ActionName", method)
        self.facts += routes
        return frameworks

    def _add_action(self, controller: Symbol, mark: Call, name: Name, handler: Handler) -> None:
        options = mark.arguments
        start = "/<pk>/" if spelling(options.keyword("detail")) == "True" else "/"
        path = [start, *(self.text(options.keyword("url_path")) or [name.name]), "/"]
        methods = methods_in(options, ("methods",)) or ["GET"]
        self.facts.append(Route(controller, methods, path, name.line, handler))


def _combined(with_path: list[Route], alone: list[Route]) -> list[Route]:
    """Marks with no path lend their verbs to those that have none, or else are routes too."""
    lacking_verbs = [route for route in with_path if not route.methods]
    for route in lacking_verbs:
        route.methods = [verb for each in alone for verb in each.methods]
    return with_path if lacking_verbs else with_path + alone


def _argument_of(annotation: str, definition: Class | Function) -> str:
    for mark in definition.annotations:
        if mark.name == annotation and mark.arguments.values:
            return plain_text(mark.arguments.values[0])
    return ""


def _is_action(method: Function) -> bool:
    is_excepted = any(mark.name == "NonAction" for mark in method.annotations)
    modifiers = set(method.modifiers.split()) - {"async", "virtual"}
    return modifiers == {"public"} and not is_excepted
