"""Phoenix's and Plug's routers: `scope`, `resources`, `live`, `forward` and the verbs."""

import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph.facts import dotted
from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    TYPE,
    UNSETTLED,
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
    spelling,
)
from sourcette.stages.graph.routes.reading.values import verb_in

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
    for module in body:
        if isinstance(module, Call) and module.name == "defmodule" and module.arguments.values:
            router = Symbol(TYPE, name=spelling(module.arguments.values[0]))
            block = _block(module.arguments)
            used = [
                spelling(each.arguments.values[0])
                for each in block
                if isinstance(each, Call) and each.name == "use" and each.arguments.values
            ]
            if found := list(_follow(block, router, "", "")):
                facts += [
                    Router(router, "plug" if "Plug.Router" in used else "phoenix", APPLICATION),
                    *found,
                ]
    return facts


def _block(arguments: Items) -> Sequence[Expr]:
    return next((each.body for each in arguments.values if isinstance(each, Function)), ())


def _path(expr: Expr | None) -> str:
    if isinstance(expr, Sum):
        return "".join(map(_path, expr.terms))
    return expr.text.rstrip("/") if isinstance(expr, Literal) else UNSETTLED


def _follow(body: Sequence[Expr], router: Symbol, prefix: str, alias: str) -> Iterator[Fact]:
    for call in body:
        if isinstance(call, Block):
            yield from _follow(call.parts, router, prefix, alias)
        if not isinstance(call, Call) or not isinstance(call.callee, Name):
            continue
        name, line, arguments = call.name, call.callee.line, call.arguments
        values = [each for each in arguments.values if not isinstance(each, Function)]
        verb = verb_in(name) or ("GET" if name == "live" else None)
        if name == "match" and len(values) > 2:
            verb, values = verb_in(spelling(values[0])) or "ANY", values[1:]
        given = values[0] if values else arguments.keyword("path")
        path = prefix + (_path(given) if given else "")
        target = (
            values[1] if len(values) > 1 else arguments.keyword("to") or arguments.keyword("alias")
        )
        is_unaliased = spelling(arguments.keyword("alias")) == "false"
        module = dotted(
            "" if is_unaliased else alias, "" if spelling(target) == "false" else spelling(target)
        )
        if name == "scope":
            yield from _follow(_block(arguments), router, path, module)
        elif name == "resources" and target:
            yield from _resource(call, router, path, module, alias)
        elif name == "forward" and target:
            yield Mount(Symbol(TYPE, name=module), router, [path])
        elif verb and isinstance(given, Literal | Sum):
            action = spelling(values[2]) if len(values) > 2 and name != "live" else ""
            yield Route(
                router, [verb], [path], line, _handler(module, action) if target else Handler()
            )
        elif name not in ("def", "defp", "defmacro", "pipeline"):
            yield from _follow(_block(arguments), router, prefix, alias)


def _resource(call: Call, router: Symbol, path: str, module: str, alias: str) -> Iterator[Fact]:
    assert isinstance(call.callee, Name)
    options = call.arguments
    is_single = spelling(options.keyword("singleton")) == "true"
    key = spelling(options.keyword("param")) or "id"
    only = options.keyword("only")
    wanted = [spelling(each) for each in elements(only)] if only else [each[0] for each in _ACTIONS]
    left_out = [spelling(each) for each in elements(options.keyword("except"))]
    for action, methods, suffix in _ACTIONS:
        if action in wanted and action not in left_out and not (is_single and action == "index"):
            own = path + suffix.format("" if is_single else f"/:{key}")
            yield Route(router, methods.split(), [own], call.callee.line, _handler(module, action))
    controller = module.rpartition(".")[2].removesuffix("Controller")
    name = spelling(options.keyword("name")) or re.sub(r"\B(?=[A-Z][a-z])", "_", controller).lower()
    nested = path if is_single else f"{path}/:{name}_{key}"
    yield from _follow(_block(options), router, nested, alias)


def _handler(module: str, action: str) -> Handler:
    return Handler(dotted(module, action), [Symbol(TYPE, name=module, member=action)])
