"""Phoenix's and Plug's routers: `scope`, `resources`, `live`, `forward` and the verbs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sourcette.stages.graph.facts import dotted
from sourcette.stages.graph.routes.facts import (
    ANY,
    APPLICATION,
    TYPE,
    Fact,
    Handler,
    Mount,
    Route,
    Router,
    Symbol,
)
from sourcette.stages.graph.routes.reading.syntax import (
    Block,
    Call,
    Expr,
    Function,
    Items,
    Literal,
    Name,
    Sum,
    elements,
    plain_text,
    spelling,
    substituted,
)
from sourcette.stages.graph.routes.reading.values import methods_in, verb_in

_ACTIONS = (
    ("index", "GET", ""),
    ("edit", "GET", "{}/edit"),
    ("new", "GET", "/new"),
    ("show", "GET", "{}"),
    ("create", "POST", ""),
    ("update", "PATCH PUT", "{}"),
    ("delete", "DELETE", "{}"),
)


def read(body: Sequence[Expr]) -> list[Fact]:
    facts: list[Fact] = []
    for module in _calls(body, "defmodule"):
        router, block = Symbol(TYPE, name=_first(module)), module.arguments.block
        is_plug = "Plug.Router" in map(_first, _calls(block, "use"))
        if found := list(_follow(block, _Scope(router))):
            facts += [Router(router, "plug" if is_plug else "phoenix", APPLICATION), *found]
    return facts


class _Scope(NamedTuple):
    router: Symbol
    prefix: str = ""
    alias: str = ""

    def below(self, path: Expr | None, module: Expr | None, options: Items) -> "_Scope":
        """Return the path and the module that a call names inside this scope."""
        outer = "" if spelling(options.keyword("alias")) == "false" else self.alias
        inner = "" if spelling(module) == "false" else spelling(module)
        own = plain_text(path).strip("/") if path else ""
        return _Scope(self.router, f"{self.prefix}/{own}", dotted(outer, inner))


def _calls(body: Sequence[Expr], name: str) -> list[Call]:
    return [each for each in body if isinstance(each, Call) and each.name == name]


def _first(call: Call) -> str:
    return spelling(next(iter(call.arguments.values), None))


def _follow(body: Sequence[Expr], scope: _Scope) -> Iterator[Fact]:
    for statement in body:
        match statement:
            case Block():
                yield from _follow(statement.parts, scope)
            case Call(Name("for"), Items([Block([Name() as variable, Items() as listed]), *_])):
                for each in listed.values:
                    block = substituted(statement.arguments.block, variable.name, each)
                    yield from _follow(block, scope)
            case Call(Name(name, line), arguments) if not name.startswith("def"):
                yield from _call(name, line, arguments, scope)


def _call(name: str, line: int, arguments: Items, scope: _Scope) -> Iterator[Fact]:
    values = [each for each in arguments.values if not isinstance(each, Function)]
    verb = "GET" if name == "live" else verb_in(name)
    methods = [verb] if verb else []
    if name == "match" and len(values) > 2:
        methods, values = [verb_in(spelling(values[0])) or ANY], values[1:]
    elif name == "match":
        methods = methods_in(arguments, ("via",)) or [ANY]
    match values:
        case [Block([Literal() as guarded, _])]:  # `get "/:id" when id != "0"`
            values = [guarded]
    path, module, action, *_ = *values, None, None, None
    module = module or arguments.keyword("to") or arguments.keyword("alias")
    inner = scope.below(path or arguments.keyword("path"), module, arguments)
    if name == "scope":
        yield from _follow(arguments.block, inner)
    elif name == "resources" and module:
        yield from _resource(line, arguments, inner, scope.alias)
    elif name == "forward" and module:
        yield Mount(Symbol(TYPE, name=inner.alias), scope.router, [inner.prefix])
    elif methods and (isinstance(path, Literal | Sum) or action):
        function = "" if name == "live" else spelling(action)
        handler = _handler(inner.alias, function) if module else Handler()
        yield Route(scope.router, methods, [inner.prefix], line, handler)
    else:
        yield from _follow(arguments.block, scope)


def _resource(line: int, options: Items, own: _Scope, outer_alias: str) -> Iterator[Fact]:
    router, path, module = own
    is_single = spelling(options.keyword("singleton")) == "true"
    key = spelling(options.keyword("param")) or "id"
    only = options.keyword("only")
    wanted = [spelling(each) for each in elements(only)] if only else [each[0] for each in _ACTIONS]
    left_out = [spelling(each) for each in elements(options.keyword("except"))]
    for action, methods, suffix in _ACTIONS:
        if action in wanted and action not in left_out and not (is_single and action == "index"):
            route = path + suffix.format("" if is_single else f"/:{key}")
            yield Route(router, methods.split(), [route], line, _handler(module, action))
    controller = module.rpartition(".")[2].removesuffix("Controller")
    name = spelling(options.keyword("name")) or re.sub(r"\B(?=[A-Z][a-z])", "_", controller).lower()
    nested = path if is_single else f"{path}/:{name}_{key}"
    yield from _follow(options.block, _Scope(router, nested, outer_alias))


def _handler(module: str, action: str) -> Handler:
    return Handler(dotted(module, action), [Symbol(TYPE, name=module, member=action)])
