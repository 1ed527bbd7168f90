"""Under which prefixes each router is served.

Symbols that stand for one thing are first merged. Each router then has *parents*: those that it
is mounted on, and for a parameter, the routers that are passed for it. A router is served once
for each way up to one that has no parent.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    CONTROLLER,
    FRAGMENT,
    PARAMETER,
    SHARED,
    UNSETTLED,
    Alias,
    Argument,
    Fact,
    Mount,
    Parameter,
    Result,
    Route,
    Router,
    Symbol,
    Text,
    of_kind,
)
from sourcette.stages.graph.routes.linking.symbols import Symbols, shared_depth

Key = Hashable
_MOST_PREFIXES = 64
"""A router that is served in more ways than this counts as having an unsettled prefix."""
_GIVES_PREFIX = re.compile(r"\b(Route(Prefix)?Attribute|IRouteTemplateProvider)\b")


class Serving(NamedTuple):
    """One way in which a router is reached."""

    framework: str = ""
    """Empty if nothing on the way is known to be a router."""
    prefixes: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    controller: int | None = None
    drops_slash: bool = False


class _Shared(NamedTuple):
    framework: str
    application: str
    folder: str


class _Parent(NamedTuple):
    key: Key
    prefix: str = ""
    replaces: bool = False


def _is_among(route: str, patterns: Sequence[str]) -> bool:
    for pattern in patterns:
        start, *wildcard = re.split(r"[*({]", pattern.strip("/"))
        if route.strip("/") == start or (wildcard and route.strip("/").startswith(start)):
            return True
    return False


class Routers:
    def __init__(
        self, symbols: Symbols, facts: Mapping[int, Sequence[Fact]], applications: Sequence[str]
    ) -> None:
        """`applications` are the folders that have a manifest."""
        self._symbols, self._applications = symbols, set(applications)
        self._facts = facts
        self._merged: dict[Key, Key] = {}
        self._own: dict[Key, list[tuple[int, Router]]] = defaultdict(list)
        self._parents: dict[Key, list[_Parent]] = defaultdict(list)
        self._servings: dict[Key, list[Serving]] = {}
        self._prefixed: set[str] = set()
        """The languages in which a router gets a prefix."""
        self._merge()
        self._connect()
        self._shared = [key for key in self._own if isinstance(key, _Shared)]
        self._holding = {each.key for key in self._own for each in self._parents.get(key, ())}
        """The routers that others are mounted on."""
        self.framework_near = cache(self._framework_near)

    def key(self, file: int, symbol: Symbol) -> Key:
        if symbol.kind == SHARED:
            return _Shared(symbol.name, self.application(file), symbol.member)
        key: Key = self._symbols.find(file, symbol) or (file, symbol)
        return self._root(key)

    def application(self, file: int) -> str:
        """Return the folder of the nearest manifest above a file or a definition."""
        folder = posixpath.dirname(self._symbols.node(file).path)
        while folder and folder not in self._applications:
            folder = posixpath.dirname(folder)
        return folder

    def _root(self, key: Key) -> Key:
        while key in self._merged:
            key = self._merged[key]
        return key

    def _unite(self, first: Key, second: Key) -> None:
        if first != second:
            self._merged[second] = first

    def _merge(self) -> None:
        for file, alias in of_kind(self._facts, Alias):
            self._unite(self.key(file, alias.first), self.key(file, alias.second))
        routers = {self.key(file, each.parent) for file, each in of_kind(self._facts, Mount)}
        routers |= {self.key(file, each.symbol) for file, each in of_kind(self._facts, Router)}
        routers |= {self.key(file, each.symbol) for file, each in of_kind(self._facts, Parameter)}
        # Which functions return routers is settled before any result is merged.
        sources = []
        for file, each in of_kind(self._facts, Result):
            returns_router = self.key(file, each.function) in routers
            is_doubtful = not routers.isdisjoint(self._possible(file, each.function))
            source = each.function if returns_router or is_doubtful else each.otherwise
            sources.append((file, each.symbol, source))
        for file, result, source in sources:
            self._unite(self.key(file, source), self.key(file, result))

    def _connect(self) -> None:
        for file, router in of_kind(self._facts, Router):
            self._own[self.key(file, router.symbol)].append((file, router))
            self._note_prefix(file, router.prefix)
        for file, mount in of_kind(self._facts, Mount):
            prefix = self._symbols.text(file, mount.prefix)
            parent = _Parent(self.key(file, mount.parent), prefix, mount.replaces)
            self._add_parent(self.key(file, mount.child), parent)
            if mount.parent.kind != SHARED:
                self._note_prefix(file, mount.prefix)
        for file, route in of_kind(self._facts, Route):
            if served := self.served_by(file, route):
                self._add_parent(served, _Parent(self.key(file, route.router)))
        mounted = set(self._parents)
        for parameter, argument in self._passed():
            if parameter in mounted:  # The function mounts what it is given.
                self._add_parent(argument, _Parent(parameter))
            else:
                self._add_parent(parameter, _Parent(argument))
        self._connect_doubtful()

    def _connect_doubtful(self) -> None:
        """Deal with the names that may mean any of several routers.

        If such a name is mounted, it is not settled where each of them is served. If they are
        all applications that nothing mounts, it does not matter which is meant.
        """
        named = [(file, each.second) for file, each in of_kind(self._facts, Alias)]
        named += [(file, each.child) for file, each in of_kind(self._facts, Mount)]
        named += [(file, each.function) for file, each in of_kind(self._facts, Result)]
        named += [(file, each.router) for file, each in of_kind(self._facts, Route)]
        for file, symbol in dict.fromkeys(named):
            key, targets = self.key(file, symbol), self._possible(file, symbol)
            if mounts := [each for each in self._parents.get(key, ()) if each.prefix.strip("/")]:
                for target in targets:
                    self._add_parent(target, _Parent(mounts[0].key, UNSETTLED))
            elif targets and all(map(self._is_free_application, targets)):
                self._add_parent(key, _Parent(targets[0]))

    def _possible(self, file: int, symbol: Symbol) -> list[Key]:
        return list(map(self._root, self._symbols.possible(file, symbol)))

    def _is_free_application(self, key: Key) -> bool:
        standings = [each.standing for _, each in self._own.get(key, ())]
        return APPLICATION in standings and not self._parents.get(key)

    def _note_prefix(self, file: int, prefix: Text) -> None:
        if any(part not in ("", "/") for part in prefix):
            self._prefixed.add(self._language(file))

    def _language(self, file: int) -> str:
        """TypeScript counts as JavaScript."""
        return re.sub(
            r"\.[cm]?[jt]sx?$", ".js", posixpath.splitext(self._symbols.node(file).path)[1]
        )

    def _add_parent(self, child: Key, parent: _Parent) -> None:
        if child != parent.key or parent.prefix:
            self._parents[child].append(parent)

    def _passed(self) -> Iterator[tuple[Key, Key]]:
        """Yield each parameter with each router that is passed for it, also by an interface."""
        parameters: dict[tuple[Key, int], list[Key]] = defaultdict(list)
        for file, each in of_kind(self._facts, Parameter):
            function = self.key(file, each.function)
            parameters[function, each.position].append(self.key(file, each.symbol))
        for file, argument in of_kind(self._facts, Argument):
            functions = [self.key(file, argument.function)]
            if node := self._symbols.find(file, argument.function):
                others = [*self._symbols.overriders(node), self._constructor(node)]
                functions += [self._root(each) for each in others if each]
            for function in functions:
                for parameter in parameters.get((function, argument.position), ()):
                    yield parameter, self.key(file, argument.symbol)

    def _constructor(self, type: int) -> int | None:
        members = self._symbols.members(type)
        names = ("constructor", "__init__", "__construct", self._symbols.node(type).name)
        return next(filter(None, map(members.get, names)), None)

    def served_by(self, file: int, route: Route) -> Key | None:
        """Return the router that stands in the place of a route's handler, if one does."""
        for symbol in route.handler.candidates:
            key = self.key(file, symbol)
            is_router = any(
                each.standing not in (CONTROLLER, PARAMETER) and each.framework
                for _, each in self._own.get(key, ())
            )
            if is_router and key != self.key(file, route.router):
                return key
        return None

    def passes_on(self, file: int, route: Route) -> bool:
        """Tell whether a route only leads to others. A wrapper around a handler does not."""
        served = self.served_by(file, route)
        if served is None:
            return False
        is_wrapper = all(each.standing == FRAGMENT for _, each in self._own[served])
        return not is_wrapper or served in self._holding

    def _framework_near(self, file: int) -> str:
        """Return the framework of the nearest router in a file's language, if there is any."""
        path, language = self._symbols.node(file).path, self._language(file)
        found = [
            (-shared_depth(path, self._symbols.node(other).path), each.framework)
            for other, each in of_kind(self._facts, Router)
            if each.framework and each.standing != CONTROLLER and self._language(other) == language
        ]
        return min(found)[1] if found else ""

    def servings(self, key: Key) -> list[Serving]:
        if key not in self._servings:
            # This is what a way that leads back here finds.
            self._servings[key] = [Serving(prefixes=(UNSETTLED,))]
            found = list(dict.fromkeys(self._find_servings(key)))
            if len(found) > _MOST_PREFIXES:
                found = [found[0]._replace(prefixes=(UNSETTLED,))]
            self._servings[key] = found
        return self._servings[key]

    def _find_servings(self, key: Key) -> Iterator[Serving]:
        own = self._own.get(key, [])
        # A router may be declared several times, as when a parameter's type names it again.
        declarations = [each for each in own if each[1].prefix] or own[:1]
        for serving, parent in self._ways_to(key):
            serving = serving._replace(prefixes=(*serving.prefixes, parent.prefix))
            if not declarations:
                yield serving
            for file, router in declarations:
                yield self._below(serving, file, router, parent.replaces)

    def _ways_to(self, key: Key) -> list[tuple[Serving, _Parent]]:
        """Return how each of a router's parents is served, or else how it is served by itself."""
        own, parents = self._own.get(key, []), self._parents.get(key, [])
        standings = {router.standing for _, router in own}
        ways = [(each, parent) for parent in parents for each in self.servings(parent.key)]
        # A parent that is not known to be a router adds nothing to one that is.
        if known := [(each, parent) for each, parent in ways if each.framework]:
            return known
        # Nor does it take an application from the root, unless it gives a prefix.
        if parents and (APPLICATION not in standings or any(each.prefix for each in parents)):
            return ways
        if FRAGMENT in standings:
            return []
        return [(Serving(prefixes=() if self._is_root(own) else (UNSETTLED,)), _Parent(key))]

    def _is_root(self, own: Sequence[tuple[int, Router]]) -> bool:
        return any(
            router.standing == APPLICATION
            or (router.standing == PARAMETER and self._language(file) not in self._prefixed)
            for file, router in own
        )

    def controller_framework(self, key: Key) -> str:
        """Return the framework whose annotations make this class a controller, if any do."""
        own = self._own.get(key, ())
        return next((each.framework for _, each in own if each.standing == CONTROLLER), "")

    def controller_prefixes(self, controller: int) -> list[str]:
        """Return the prefixes that a class is annotated with, or else its nearest supertype."""
        return next(filter(None, map(self.own_prefixes, self._symbols.lineage(controller))), [])

    def own_prefixes(self, controller: int) -> list[str]:
        """An attribute that the project derives from a framework's works out its path in code."""
        parents = self._parents.get(self._root(controller), ())
        prefixes = [each.prefix for each in parents if isinstance(each.key, _Shared)]
        bases = map(self._symbols.written_bases, self._symbols.annotation_types(controller))
        return [*prefixes, UNSETTLED] if any(map(_GIVES_PREFIX.search, bases)) else prefixes

    def shared_prefixes(self, framework: str, controller: int, route: str) -> list[str]:
        """Return what the application puts before a route of this controller."""
        path = self._symbols.node(controller).path
        whole = _Shared(framework, self.application(controller), "")
        narrower = [key for key in self._shared if key[:2] == whole[:2] and key.folder in path]
        own = self._own.get(max(narrower, key=lambda key: len(key.folder), default=whole), [])
        prefixes = [
            "" if _is_among(route, router.exceptions) else self._symbols.text(file, router.prefix)
            for file, router in own
            if router.standing == APPLICATION
        ]
        rest = f"/{UNSETTLED}" if len(prefixes) < len(own) else ""
        return [prefix + rest for prefix in prefixes] or [rest.lstrip("/")]

    def _below(self, serving: Serving, file: int, router: Router, is_replaced: bool) -> Serving:
        prefix = "" if is_replaced else self._symbols.text(file, router.prefix)
        controller = router.controller and self._symbols.find(file, router.controller)
        is_wrapper = router.standing == FRAGMENT and serving.framework
        return Serving(
            serving.framework if is_wrapper else router.framework or serving.framework,
            (*serving.prefixes, prefix),
            tuple(router.methods) or serving.methods,
            controller or serving.controller,
            router.drops_slash or serving.drops_slash,
        )
