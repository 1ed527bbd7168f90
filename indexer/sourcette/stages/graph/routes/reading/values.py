"""What the reader knows of an expression, and how it finds the arguments that a rule names."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sourcette.stages.graph.routes.facts import (
    PLACE,
    TYPE,
    UNSETTLED,
    VERBS,
    Handler,
    Route,
    Symbol,
    Text,
)
from sourcette.stages.graph.routes.reading.syntax import (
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
from sourcette.stages.graph.routes.rules import Where


@dataclass
class String:
    text: Text


@dataclass
class Held:
    """Something that may be a router."""

    symbol: Symbol
    is_router: bool = False
    """This file alone shows that it is one."""
    routes: Sequence[Route] = ()
    """Those that the call which gave it has just added, for the next call to refine."""
    is_result: bool = False
    """It is what the function `symbol` returns."""


@dataclass
class Collection:
    """A list or an object that is written out."""

    elements: Sequence["Value"]
    fields: Mapping[str, "Value"]


Value = String | Held | Collection | None
"""None is anything that does not matter, or cannot be known."""

_VERB_IN_NAME = re.compile(
    rf"(?:Http\.?|Map|Method\.?|METHOD_)?({'|'.join(VERBS)}|PROPFIND|REPORT)(?:Mapping)?", re.I
)
_OTHER_VERBS = {"del": "DELETE", "opts": "OPTIONS", "websocket": "GET", "sse": "GET"}
_CLASS_AND_METHOD = re.compile(r"\\?([\w\\]+)(?:(?:@|::?)(\w+))?")


def place(name: Name, member: str = "") -> Symbol:
    return Symbol(PLACE, name.line, name.col, member=member)


def pick(arguments: Items, where: Where) -> Expr | None:
    """Return the first of the arguments in `where` that is present."""
    return next(pick_all(arguments, where), None)


def pick_all(arguments: Items, where: Where) -> Iterator[Expr]:
    values = arguments.values
    for key in where:
        if isinstance(key, str):
            if found := arguments.keyword(key):
                yield found
        elif isinstance(key, int):
            if -len(values) <= key < len(values):
                yield values[key]
        elif isinstance(key, range):
            if chosen := values[key.start : key.stop]:
                yield Items([each for value in chosen for each in elements(value)])
        elif segments := [each for each in values if isinstance(each, Literal | Sum)]:
            yield Sum([term for each in segments for term in (Literal("/"), each)])


def verb_in(name: str) -> str | None:
    """Return the method that a name such as `get`, `MapGet` or `MethodGet` speaks of."""
    found = _VERB_IN_NAME.fullmatch(name)
    return found[1].upper() if found else _OTHER_VERBS.get(name.lower())


def methods_in(arguments: Items, where: Where) -> list[str]:
    """Return the methods that the arguments name. One that cannot be read is `UNSETTLED`."""
    given = [each for found in pick_all(arguments, where) for each in elements(found)]
    verbs = [verb for each in given if (verb := verb_in(spelling(each)))]
    return [UNSETTLED] if given and not verbs else verbs


def handler_of(expr: Expr | None, value_of: Callable[[Name], Value]) -> Handler:
    """Describe what stands where a handler does. A function written in place has no name."""
    match expr:
        case Name():
            held = value_of(expr)
            known = [held.symbol] if isinstance(held, Held) else []
            return Handler(expr.dotted, list(dict.fromkeys([*known, place(expr)])))
        case Items(values=[Name() as owner, Literal(text=method)]):
            return Handler(f"{owner.name}.{method}", [place(owner, method)])
        case Items(values=[*_, last]):  # Those before it are middleware.
            return handler_of(last, value_of)
        case Sum(terms=[Name() as owner, Literal(text=text)]) if text.startswith((":", "@")):
            return Handler(f"{owner.name}.{text[1:]}", [place(owner, text[1:])])
        case Literal(text=text) if found := _CLASS_AND_METHOD.fullmatch(text):
            type_name, member = found[1].replace("\\", "."), found[2] or ""
            written = ".".join(filter(None, [type_name.rpartition(".")[2], member]))
            return Handler(written, [Symbol(TYPE, name=type_name, member=member)])
        case Call():
            return _wrapped_handler(expr, value_of)
    return Handler()


def _wrapped_handler(call: Call, value_of: Callable[[Name], Value]) -> Handler:
    """`auth(show)` means `show`, `View.as_view()` means `View`, and `make(db)` means `make`."""
    if call.name in ("as_view", "bind") and isinstance(call.callee, Name):
        return handler_of(call.callee.owner, value_of)
    given = call.arguments.values
    wrapped = [handler_of(each, value_of) for each in reversed(given) if _may_be_wrapped(each)]
    inner = [symbol for each in wrapped for symbol in each.candidates]
    if not isinstance(call.callee, Name):  # As in `cache_page(60)(show)`.
        return Handler(wrapped[0].written if wrapped else "", inner)
    if any(isinstance(each, Function) for each in given):
        return Handler()
    own = [place(call.callee)]
    is_configured = any(isinstance(each, Literal) for each in given)
    return Handler(f"{call.callee.dotted}()", own + inner if is_configured else inner + own)


def _may_be_wrapped(argument: Expr) -> bool:
    """In `list(NewStore())` the argument is what the handler needs, and not the handler."""
    if isinstance(argument, Call):
        return not re.fullmatch(r"New(?!.*Handler)\w*", argument.name)
    return isinstance(argument, Name)
