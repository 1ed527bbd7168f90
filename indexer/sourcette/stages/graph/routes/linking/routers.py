"""Under which prefixes each router is served.

Symbols that stand for one thing are first merged. Each router then has *parents*: those that it
is mounted on, and for a parameter, the routers that are passed for it. A router is served once
for each way up to one that has no parent.
"""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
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
)
from sourcette.stages.graph.routes.linking.symbols import Symbols, shared_depth

Key = Hashable
_MOST_PREFIXES = 64
"""A router that is served in more ways than this counts as having an unsettled prefix."""


class Serving(NamedTuple):
    """One way in which a router is reached."""

    framework: str = ""
    """Empty if nothing on the way is known to be a router."""
    prefixes: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    controller: int | None = None


class _Shared(NamedTuple):
    framework: str
    application: str
    folder: str


class _Parent(NamedTuple):
    key: Key
    prefix: str = ""
    replaces: bool = False


def _gives_prefix(fact: Fact) -> bool:
    is_mount = isinstance(fact, Mount) and fact.parent.kind != SHARED
    prefix = fact.prefix if isinstance(fact, Router | Mount) else ()
    return (is_mount or isinstance(fact, Router)) and any(part not in ("", "/") for part in prefix)


class Routers:
    def __init__(
        self, symbols: Symbols, facts: Mapping[int, Sequence[Fact]], applications: Sequence[str]
    ) -> None:
        """`applications` are the folders that have a manifest."""
        self._symbols, self._applications = symbols, set(applications)
        self._facts = [(file, fact) for file, found in facts.items() for fact in found]
        self._merged: dict[Key, Key] = {}
        self._own: dict[Key, list[tuple[int, Router]]] = defaultdict(list)
        self._parents: dict[Key, list[_Parent]] = defaultdict(list)
        self._servings: dict[Key, list[Serving]] = {}
        self._prefixed: set[str] = set()
        """The extensions of the files in which a router gets a prefix."""
        self._merge()
        self._connect()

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
        for file, fact in self._facts:
            if isinstance(fact, Alias):
                self._unite(self.key(file, fact.first), self.key(file, fact.second))
        declared = [
            (f, fact.symbol) for f, fact in self._facts if isinstance(fact, Router | Parameter)
        ]
        routers = {self.key(file, symbol) for file, symbol in declared}
        # Which functions return routers is settled before any result is merged.
        sources = [
            (
                file,
                fact.symbol,
                fact.function if self.key(file, fact.function) in routers else fact.otherwise,
            )
            for file, fact in self._facts
            if isinstance(fact, Result)
        ]
        for file, result, source in sources:
            self._unite(self.key(file, source), self.key(file, result))

    def _connect(self) -> None:
        for file, fact in self._facts:
            if isinstance(fact, Router):
                self._own[self.key(file, fact.symbol)].append((file, fact))
            if _gives_prefix(fact):
                self._prefixed.add(self._extension(file))
        for file, fact in self._facts:
            if isinstance(fact, Mount):
                prefix = self._symbols.text(file, fact.prefix)
                parent = _Parent(self.key(file, fact.parent), prefix, fact.replaces)
                self._add_parent(self.key(file, fact.child), parent)
            elif isinstance(fact, Route) and (served := self.served_by(file, fact)):
                self._add_parent(served, _Parent(self.key(file, fact.router)))
        mounted = set(self._parents)
        for parameter, argument in self._passed():
            if parameter in mounted:  # The function mounts what it is given.
                self._add_parent(argument, _Parent(parameter))
            else:
                self._add_parent(parameter, _Parent(argument))

    def _extension(self, file: int) -> str:
        return posixpath.splitext(self._symbols.node(file).path)[1]

    def _add_parent(self, child: Key, parent: _Parent) -> None:
        if child != parent.key or parent.prefix:
            self._parents[child].append(parent)

    def _passed(self) -> Iterator[tuple[Key, Key]]:
        """Yield each parameter with each router that is passed for it, also by an interface."""
        parameters: dict[tuple[Key, int], list[Key]] = defaultdict(list)
        for file, fact in self._facts:
            if isinstance(fact, Parameter):
                function = self.key(file, fact.function)
                parameters[function, fact.position].append(self.key(file, fact.symbol))
        for file, fact in self._facts:
            if isinstance(fact, Argument):
                functions = [self.key(file, fact.function)]
                if node := self._symbols.find(file, fact.function):
                    others = [*self._symbols.overriders(node), self._constructor(node)]
                    functions += [self._root(each) for each in others if each]
                for function in functions:
                    for parameter in parameters.get((function, fact.position), ()):
                        yield parameter, self.key(file, fact.symbol)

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

    def framework_near(self, file: int) -> str:
        """Return the framework of the nearest router in a file's language, if there is any."""
        path, extension = self._symbols.node(file).path, self._extension(file)[-1:]
        found = [
            (-shared_depth(path, self._symbols.node(other).path), each.framework)
            for routers in self._own.values()
            for other, each in routers
            if each.framework
            and each.standing != CONTROLLER
            and self._extension(other)[-1:] == extension
        ]
        return min(found)[1] if found else ""

    def servings(self, key: Key) -> list[Serving]:
        if key not in self._servings:
            self._servings[key] = [
                Serving(prefixes=(UNSETTLED,))
            ]  # For a way that leads back here.
            found = list(dict.fromkeys(self._find_servings(key)))
            if len(found) > _MOST_PREFIXES:
                found = [found[0]._replace(prefixes=(UNSETTLED,))]
            self._servings[key] = found
        return self._servings[key]

    def _find_servings(self, key: Key) -> Iterator[Serving]:
        own = self._own.get(key, [])
        standings = {router.standing for _, router in own}
        parents = self._parents.get(key, [])
        above = [(each, parent) for parent in parents for each in self.servings(parent.key)]
        # What is passed in from nowhere adds nothing to a way that is known.
        known = [(each, parent) for each, parent in above if each.framework]
        is_traced = (
            known
            or (above and APPLICATION not in standings)
            or any(parent.prefix for parent in parents)
        )
        if not is_traced:
            if FRAGMENT in standings or (parents and not above):
                return
            above = [
                (Serving(prefixes=() if self._is_root(key, own) else (UNSETTLED,)), _Parent(key))
            ]
        for serving, parent in known or above:
            serving = serving._replace(prefixes=(*serving.prefixes, parent.prefix))
            if not own:
                yield serving
            for file, router in [each for each in own if each[1].prefix] or own[:1]:
                yield self._below(serving, file, router, parent.replaces)

    def _is_root(self, key: Key, own: Sequence[tuple[int, Router]]) -> bool:
        is_shared = isinstance(key, _Shared)
        return is_shared or any(
            router.standing == APPLICATION
            or (router.standing == PARAMETER and self._extension(file) not in self._prefixed)
            for file, router in own
        )

    def controller_framework(self, key: Key) -> str:
        """Return the framework whose annotations make this class a controller, if any do."""
        own = self._own.get(key, ())
        return next((each.framework for _, each in own if each.standing == CONTROLLER), "")

    def controller_prefixes(self, controller: int) -> list[str]:
        """Return the prefixes that a class is annotated with, or else its nearest supertype."""
        for type in self._symbols.lineage(controller):
            parents = self._parents.get(self._root(type), ())
            if prefixes := [each.prefix for each in parents if isinstance(each.key, _Shared)]:
                return prefixes
        return []

    def shared_servings(self, framework: str, controller: int) -> list[Serving]:
        """Return how the application serves all its controllers, or those in this one's folder."""
        path = self._symbols.node(controller).path
        whole = _Shared(framework, self.application(controller), "")
        narrower = [
            key
            for key in self._own
            if isinstance(key, _Shared) and key._replace(folder="") == whole and key.folder in path
        ]
        return self.servings(max(narrower, key=lambda key: len(key.folder), default=whole))

    def _below(self, serving: Serving, file: int, router: Router, is_replaced: bool) -> Serving:
        prefix = "" if is_replaced else self._symbols.text(file, router.prefix)
        controller = router.controller and self._symbols.find(file, router.controller)
        is_wrapper = router.standing == FRAGMENT and serving.framework
        return Serving(
            serving.framework if is_wrapper else router.framework or serving.framework,
            (*serving.prefixes, prefix),
            tuple(router.methods) or serving.methods,
            controller or serving.controller,
        )
