"""Following a file's code from top to bottom, to see which values are routers.

`Reader` knows the language: variables, functions, and how values pass between them. What a
framework's calls do is in `calls`, and what its annotations do is in `annotations`.
"""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product, zip_longest

from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    FILE,
    IMPORTED,
    LOCAL,
    PARAMETER,
    PART,
    PLACE,
    RECEIVER,
    UNSETTLED,
    Alias,
    Argument,
    Export,
    Fact,
    Handler,
    Mount,
    Parameter,
    Result,
    Router,
    Symbol,
    Text,
)
from sourcette.stages.graph.routes.file_conventions import EXPORTED_HANDLERS
from sourcette.stages.graph.routes.reading.syntax import (
    Assignment,
    Block,
    Call,
    Class,
    Expr,
    Function,
    Items,
    Literal,
    Loop,
    Name,
    Return,
    Sum,
    Variable,
    spelling,
)
from sourcette.stages.graph.routes.reading.values import Collection, Held, String, Value, place
from sourcette.stages.graph.routes.rules import Framework

THIS_FILE = Symbol(FILE)
ROUTER_NAME = re.compile(
    r"\w*([aA]pp|[rR]outer?|[rR]outes|[mM]ux|[gG]roup|bp|blueprint)|server|fastify|api"
)
"""What people call a router. It is a hint only, for values that have no declared type."""
_SHORT_NAME = re.compile(r"[egr]|v\d|engine|echo")
_LAST_IS_RESULT = ("rust", "kotlin", "swift")
_MOST_STEPS = 1_000_000
"""Loops are no longer followed round by round after so many expressions, as they can nest."""
_MOST_PARTS = 50
"""A string that is joined from more is unsettled, as each line of code can double them."""
_RESOURCE = "<resource>"
_AROUND = "<router>"
"""The name under which a scope holds the router that calls without a receiver add to."""


class Reader:
    def __init__(self, language: str, mentioned: Sequence[Framework]) -> None:
        self.language, self.mentioned = language, mentioned
        self.facts: list[Fact] = []
        self.constants: dict[Symbol, Text] = {}
        """The strings that other files can name."""
        self._scope: ChainMap[str, Value] = ChainMap()
        self._function: Symbol | None = None
        self._first_assigned: dict[str, Symbol] = {}
        self._numbers = count(1)
        self._steps = 0

    # What subclasses add

    def framework_call(self, call: Call, callee: Name, receiver: Value) -> Held | None:
        """Follow a call that a framework gives a meaning to, or else return None."""
        return None

    def assigned(self, name: Name, text: Text) -> None:
        """Note a string that is given to a variable outside any function."""

    def annotated_function(self, function: Function, symbol: Symbol) -> bool:
        """Follow a function's decorators, and tell whether they make it a handler."""
        return False

    def annotated_class(self, definition: Class, name: Name) -> None:
        """Follow the annotations of a class and of its methods."""

    # Values

    def new_symbol(self) -> Symbol:
        return Symbol(LOCAL, next(self._numbers))

    def new_router(self, framework: str = "", standing: str = PART, prefix: Text = ()) -> Router:
        self.facts.append(router := Router(self.new_symbol(), framework, standing, prefix))
        return router

    @property
    def around(self) -> Held | None:
        """The router of the surrounding block."""
        held = self._scope.get(_AROUND)
        return held if isinstance(held, Held) else None

    @property
    def is_in_function(self) -> bool:
        return self._function is not None

    def value(self, expr: Expr | None) -> Value:
        self._steps += 1
        match expr:
            case Literal():
                return String([expr.text])
            case Name():
                return self._name(expr)
            case Sum():
                return self._sum([self.value(each) for each in expr.terms])
            case Items():
                return self._items(expr)
            case Call():
                return self._call(expr)
            case Function():
                return Held(self.function(expr))
            case Class():
                self._class(expr)
            case Assignment():
                return self._assign(expr.target, self.value(expr.value))
            case Return():
                self._returns(self.value(expr.value))
            case Loop():
                for element in self._rounds(self.value(expr.elements)):
                    self._bind(expr.target, element)
                    self.value(Block(expr.body))
            case Block():
                for part in expr.parts:
                    self.value(part)
        return None

    def text(self, expr: Expr | None) -> Text:
        return () if expr is None else _as_text(self.value(expr))

    def _name(self, name: Name) -> Value:
        if name.dotted in self._scope and not isinstance(name.owner, Call):
            return self._scope[name.dotted]
        owner = self.value(name.owner)
        if isinstance(owner, Collection) and name.name in owner.fields:
            return owner.fields[name.name]
        if isinstance(owner, Held) and name.name in ("urls", "routes", "default"):
            return owner if owner.is_router else self._result(place(name), owner)
        return Held(place(name))

    def _sum(self, terms: Sequence[Value]) -> Value:
        if any(isinstance(each, Held) and each.is_router for each in terms):
            return self._gather(terms)
        parts = [part for each in terms for part in _as_text(each)]
        return String(parts if len(parts) <= _MOST_PARTS else [UNSETTLED])

    def _items(self, items: Items) -> Value:
        fields = {}
        for key, expr in items.pairs:
            fields[spelling(key)] = value = self.value(expr)
            if isinstance(key, Name) and isinstance(value, Held) and value.is_router:
                self.facts.append(Alias(place(key), value.symbol))  # A struct's field.
        values = [self.value(each) for each in items.values]
        if any(isinstance(each, String | Collection) for each in values):
            return Collection(values, fields)
        has_router = any(isinstance(each, Held) and each.is_router for each in values)
        return self._gather(values) if has_router else Collection(values, fields)

    def _gather(self, values: Sequence[Value]) -> Held:
        """Several routers in a list count as one that holds them all."""
        whole = self.new_symbol()
        self.facts += [Mount(each.symbol, whole) for each in values if isinstance(each, Held)]
        return Held(whole, is_router=True)

    def _result(self, function: Symbol, otherwise: Held) -> Held:
        self.facts.append(result := Result(self.new_symbol(), function, otherwise.symbol))
        return Held(result.symbol, otherwise.is_router, otherwise.routes)

    # Calls

    def _call(self, call: Call) -> Value:
        callee = call.callee
        match callee:  # `require("fastify")()` is read as `fastify()`.
            case Call(Name("require", line, col), Items([Literal(package)])) if package.isalpha():
                if made := self.framework_call(call, Name(package, line, col), None):
                    return made
        if not isinstance(callee, Name):
            called = self.value(callee)
            self._arguments(call, called.symbol if isinstance(called, Held) else None)
            return called
        if callee.dotted in ("require", "import") and call.arguments.values:
            return self._load(call.arguments.values[0])
        receiver = self.value(callee.owner)
        if isinstance(receiver, Collection) and call.name in ("forEach", "concat"):
            return self._list_call(call, receiver)
        if call.name in ("append", "extend", "push") and isinstance(callee.owner, Name):
            return self._append(callee.owner, receiver, call.arguments)
        if call.name == "as_view":
            return receiver
        if held := self.framework_call(call, callee, receiver):
            return held
        known = self._scope.get(callee.dotted)
        function = known.symbol if isinstance(known, Held) else place(callee)
        routers = self._arguments(call, function)
        target = receiver if callee.owner else self.around
        if isinstance(target, Held) and _may_be_router(target, callee.owner):
            self.facts.append(Argument(function, RECEIVER, target.symbol))
            if callee.owner:
                return self._result(function, target)
        # A wrapper such as `cors(router)` serves what it wraps, unless it is told a path.
        is_told_a_path = any(spelling(each).startswith("/") for each in call.arguments.values)
        if len(routers) == 1 and not is_told_a_path:
            return self._result(function, Held(routers[0].symbol))
        return Held(function, is_result=True)

    def _list_call(self, call: Call, listed: Collection) -> Value:
        if call.name == "concat":  # Rust joins strings so.
            return None if call.arguments.values else self._sum(listed.elements)
        bodies = [each for each in call.arguments.values if isinstance(each, Function)]
        for body, element in product(bodies, self._rounds(listed)):
            self.function(body, element)
        return None

    def _append(self, name: Name, listed: Value, arguments: Items) -> Value:
        """A list holds the routers that are added to it. Its elements are then no longer known."""
        if not isinstance(listed, Held):
            listed = Held(self.new_symbol() if self._function else place(name))
            self._scope[name.dotted] = listed
        for added in map(self.value, arguments.values):
            if isinstance(added, Held) and (added.is_router or added.is_result):
                self.facts.append(Mount(added.symbol, listed.symbol))
        return None

    def _arguments(self, call: Call, function: Symbol | None) -> list[Held]:
        """Follow the arguments of an ordinary call, and return those that may be routers."""
        routers = []
        for position, expr in enumerate(call.arguments.values):
            value = self.value(expr)
            if function and isinstance(value, Held) and _may_be_router(value, expr):
                self.facts.append(Argument(function, position, value.symbol))
                routers.append(value)
        for _, expr in call.arguments.pairs:
            self.value(expr)
        return routers

    def _load(self, specifier: Expr) -> Held:
        """A file that is loaded inside a group of routes adds to that group, as in PHP."""
        terms = specifier.terms if isinstance(specifier, Sum) else [specifier]
        if isinstance(terms[-1], Call) and isinstance(held := self.value(terms[-1]), Held):
            loaded = held.symbol
        else:
            loaded = Symbol(IMPORTED, name=spelling(terms[-1]))
        if any(framework.facade for framework in self.mentioned):
            self.facts.append(Mount(loaded, self.around.symbol if self.around else THIS_FILE))
        return Held(loaded)

    # Variables

    def _assign(self, target: Expr, value: Value) -> Value:
        if not isinstance(target, Name):
            return None
        is_again = target.dotted in self._scope.maps[0]
        if isinstance(value, String) and is_again:
            value = String([UNSETTLED])  # Which assignment holds may depend on a condition.
        is_local = self._function is not None and target.owner is None
        if isinstance(value, Collection) and is_again:
            value = None
        if not is_local:
            self._share(target, value, is_again)
        if not is_local and isinstance(value, Held) and not value.is_router:
            value = Held(place(target))
        if is_local or value is not None:
            self._scope[target.dotted] = value
        return value

    def _rounds(self, listed: Value) -> Sequence[Value]:
        """A loop over a list that is written out is followed for each element, and others once."""
        if isinstance(listed, Collection) and listed.elements and self._steps < _MOST_STEPS:
            return listed.elements
        return [None]

    def _bind(self, target: Expr, element: Value) -> None:
        """Give a loop's variables their values for one round."""
        if isinstance(target, Name):
            self._scope[target.name] = element
        elif isinstance(target, Items):
            whole = element if isinstance(element, Collection) else Collection((), {})
            for part, value in zip_longest(target.values, whole.elements[: len(target.values)]):
                self._bind(part, value)
            for key, part in target.pairs:
                self._bind(part, whole.fields.get(spelling(key)))

    def _share(self, target: Name, value: Value, is_again: bool) -> None:
        """Note what a variable or a field holds that other files can name."""
        symbol = place(target)
        if not is_again:
            self._first_assigned[target.dotted] = symbol
        self.constants[self._first_assigned.get(target.dotted, symbol)] = _as_text(value)
        self.assigned(target, _as_text(value))
        candidates = [value.symbol] if isinstance(value, Held) else []
        is_exports = target.dotted in ("exports", "module.exports")
        self.facts += [Alias(THIS_FILE if is_exports else symbol, each) for each in candidates]
        if method := EXPORTED_HANDLERS.get(target.name):
            handler = Handler(target.name, [symbol, *candidates])
            self.facts.append(Export(method, target.line, handler))

    def _returns(self, value: Value) -> None:
        if self._function and isinstance(value, Held):
            self.facts.append(Alias(self._function, value.symbol))

    # Definitions

    @contextmanager
    def _inside(self, function: Symbol | None) -> Iterator[None]:
        outer = self._scope, self._function
        self._scope, self._function = self._scope.new_child(), function
        yield
        self._scope, self._function = outer

    def function(self, function: Function, argument: Value = None) -> Symbol:
        """Follow a function's body, with its first argument if that is known."""
        symbol = place(function.name) if function.name else self.new_symbol()
        if _is_test(function):
            return symbol
        if function.name and self._function:
            self._scope[function.name.name] = Held(symbol)
        elif function.name and (method := EXPORTED_HANDLERS.get(function.name.name)):
            name = function.name
            self.facts.append(Export(method, name.line, Handler(name.name, [symbol])))
        is_handler = self.annotated_function(function, symbol)
        # A handler's result is a response, and not what its name stands for.
        with self._inside(self.new_symbol() if is_handler else symbol):
            ordinary = count()
            for each in function.parameters:
                self._parameter(symbol, RECEIVER if each.is_receiver else next(ordinary), each)
            if argument:
                self._scope[function.parameters[0].name if function.parameters else "it"] = argument
            if isinstance(argument, Held) and argument.is_router:
                self._scope[_AROUND] = argument
            results = [self.value(statement) for statement in function.body]
            if results and not isinstance(function.body[-1], Assignment | Function):
                self._gives(results[-1], function)
        return symbol

    def _gives(self, last: Value, function: Function) -> None:
        """In Rust, and in a short lambda, the last expression is the result."""
        if self.language in _LAST_IS_RESULT or (function.name is None and len(function.body) == 1):
            self._returns(last)

    def _parameter(self, function: Symbol, position: int, variable: Variable) -> None:
        typed = self._typed_router([variable.type])
        held = Held(typed.symbol if typed else self.new_symbol(), is_router=bool(typed))
        self._scope[variable.name] = held
        if typed and variable.is_receiver:
            self._scope[_AROUND] = held
        self.facts.append(Parameter(function, position, held.symbol))

    def _typed_router(self, types: Sequence[str]) -> Router | None:
        for framework in self.mentioned:
            for pattern, standing in (
                (framework.application_types, APPLICATION),
                (framework.types, PARAMETER),
            ):
                if pattern and any(re.search(rf"(^|\.)({pattern})$", each) for each in types):
                    return self.new_router(framework.name, standing)
        return None

    def _note_resource(self, definition: Class) -> None:
        """In Ktor, `@Resource("/cart")` makes a class stand for a path, below its outer class's."""
        for mark in definition.annotations:
            if mark.name == "Resource" and mark.arguments.values and definition.name:
                outer = self._scope.get(_RESOURCE, String([]))
                path = [*_as_text(outer), "/", *self.text(mark.arguments.values[0])]
                self._scope[_RESOURCE] = String(path)
                self.constants[place(definition.name)] = path

    def _class(self, definition: Class) -> None:
        if _is_test(definition):
            return
        with self._inside(None):
            self._note_resource(definition)
            if definition.name and (router := self._typed_router(definition.bases)):
                self.facts.append(Alias(place(definition.name), router.symbol))
                self._scope[_AROUND] = Held(router.symbol, is_router=True)
            for statement in definition.body:
                self.value(statement)
            if definition.name:
                self.annotated_class(definition, definition.name)


def _as_text(value: Value) -> Text:
    if isinstance(value, String):
        return value.text
    is_constant = isinstance(value, Held) and value.symbol.kind == PLACE and not value.is_result
    return [value.symbol if isinstance(value, Held) and is_constant else UNSETTLED]


def _may_be_router(held: Held, written: Expr | None) -> bool:
    name = written.name if isinstance(written, Name) else ""
    is_from_elsewhere = held.symbol.kind != LOCAL
    return held.is_router or bool(
        ROUTER_NAME.fullmatch(name) or (is_from_elsewhere and _SHORT_NAME.fullmatch(name))
    )


def _is_test(definition: Function | Class) -> bool:
    """Rust keeps its tests beside the code, under `#[test]` and `#[cfg(test)]`."""
    return any(
        each.name == "test"
        or (each.name == "cfg" and "test" in map(spelling, each.arguments.values))
        for each in definition.annotations
    )
