"""The meaning of each kind of expression. expressions.py says what they are for."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sourcette.stages.graph.expressions import AWAITED, TYPE, VALUE, Expr, Op, Row
from sourcette.stages.graph.facts import FUNCTIONS
from sourcette.stages.graph.resolving import calls
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.tree import Unit
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CHOICE,
    EXTERNAL,
    GUARD,
    IN_BODY,
    INTERSECTION,
    NOTHING,
    PARAMETER,
    PROJECTION,
    RECORD,
    SUPER,
    TUPLE,
    UNKNOWN,
    Value,
    alternatives,
    held,
    union,
)

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.resolver import Resolver


class Frame:
    """Works out the rows of one table of a file, each at most once.

    A frame lasts for one remembered result, so that this result has read all that it needed.
    """

    def __init__(self, resolver: "Resolver", unit: Unit, table: Sequence[Row]) -> None:
        self.resolver, self.unit, self.table = resolver, unit, table
        self._values: dict[Expr, Value] = {0: UNKNOWN, 1: NOTHING}

    def value(self, expr: Expr) -> Value:
        """Return what a row means. For a name, that is the definition that it refers to."""
        found = self._values.get(expr)
        if found is None:
            self._values[expr] = NOTHING  # What it comes to where it depends on itself.
            row = self.table[expr]
            if row[0] == Op.RECORD:
                role = "" if self.table is self.unit.expressions else IN_BODY
                found = Value(RECORD, self.unit.file, expr, role=role)
            else:
                found = _MEANINGS[row[0]](self, *row[1:])
            self._values[expr] = found
        return found

    def content(self, expr: Expr) -> Value:
        """Like `value`, but a variable gives what it holds."""
        return self.resolver.content(self.value(expr))

    def target(self, expr: Expr) -> Value:
        """Return what a site refers to. That of a call to an overloaded name has the call."""
        row = self.table[expr]
        if row[0] != Op.CALL:
            return self.value(expr)
        callee = self.value(row[2])
        if callee.kind not in FUNCTIONS:
            return callee
        best = self.resolver.best_overloads(callee, self.call(row[2], row[3:], row[1]))
        if len(best) > 1:
            return Value(CHOICE, arguments=tuple(best))
        return best[0] if best else held(UNKNOWN)

    def naming_row(self, expr: Expr) -> Row:
        """Return the row of the name in a call or a generic type."""
        row = self.table[expr]
        while row[0] in (Op.CALL, Op.APPLIED):
            row = self.table[row[2]]
        return row

    def call(self, callee: Expr, arguments: Sequence[Expr], keywords: Sequence[str]) -> Call:
        row = self.table[callee]
        row = self.table[row[2]] if row[0] == Op.APPLIED else row
        receiver = self.content(row[2]) if row[0] == Op.MEMBER else None
        implicit = None
        if row[0] == Op.NAME and len(row) > 2:
            receiver = self._implicit_receiver(row[1], row[2:])
            implicit = row[1][1], self._contents(row[2:])
        given, file = len(arguments), self.unit.file
        return Call(
            receiver, given, lambda at: self.content(arguments[at]), keywords, file, implicit
        )

    def _implicit_receiver(
        self, detail: tuple[str, int, int], receivers: Sequence[Expr]
    ) -> Value | None:
        return self.resolver.implicit_receiver(self.unit.file, self._contents(receivers), *detail)

    def _contents(self, exprs: Sequence[Expr]) -> tuple[Value, ...]:
        return tuple([self.content(each) for each in exprs])

    def _unknown(self, _: None) -> Value:
        return UNKNOWN

    def _definition(self, position: int) -> Value:
        return self.unit.value(position)

    def _import(self, position: int) -> Value:
        return self.resolver.bound(self.unit.file, position, VALUE)

    def _type_parameter(self, name: str, bound: Expr) -> Value:
        return Value(PARAMETER, name=name, arguments=(self.content(bound),))

    def _name(self, detail: tuple[str, int, int], *receivers: Expr) -> Value:
        name, scope, use = detail
        if receivers and (holder := self._implicit_receiver(detail, receivers)):
            return self.resolver.access(self.unit.file, holder, name, use)
        return self.resolver.meaning(self.unit.file, scope, name, use)

    def _member(self, detail: tuple[str, int], receiver: Expr) -> Value:
        holder = self.content(receiver)
        if holder.kind == "nothing":
            return NOTHING
        return self.resolver.access(self.unit.file, holder, *detail)

    def _library(self, name: str) -> Value:
        return self.resolver.library(name, TYPE)

    def _applied(self, _: None, generic: Expr, *arguments: Expr) -> Value:
        value = self.content(generic)
        if value.kind == "unknown" or (value.role and value.kind != EXTERNAL):
            return value
        return value.with_arguments(self._contents(arguments))

    def _content(self, _: None, named: Expr) -> Value:
        return self.content(named)

    def _instance(self, _: None, type: Expr) -> Value:
        return self.resolver.instance(self.content(type))

    def _super(self, _: None, type: Expr) -> Value:
        value = self.resolver.instance(self.content(type))
        return value.with_role(SUPER) if value.role else UNKNOWN

    def _call(self, keywords: Sequence[str], callee: Expr, *arguments: Expr) -> Value:
        return self.resolver.result(self.value(callee), self.call(callee, arguments, keywords))

    def _construct(self, keywords: Sequence[str], type: Expr, *arguments: Expr) -> Value:
        call = self.call(type, arguments, keywords)._replace(receiver=None)
        return calls.construct(self.resolver, self.content(type), call)

    def _either(self, _: None, *options: Expr) -> Value:
        return union(self._contents(options))

    def _all_of(self, _: None, *parts: Expr) -> Value:
        return Value(INTERSECTION, arguments=self._contents(parts))

    def _tuple(self, _: None, *items: Expr) -> Value:
        return Value(TUPLE, arguments=self._contents(items))

    def _function(self, _: None, *result_and_parameters: Expr) -> Value:
        return Value(CALLABLE, arguments=self._contents(result_and_parameters))

    def _part(self, name: str, whole: Expr) -> Value:
        return self.resolver.part(self.content(whole), name)

    def _projection(self, name: str, type: Expr) -> Value:
        return Value(PROJECTION, name=name, arguments=(self.content(type),))

    def _awaited(self, _: None, awaitable: Expr) -> Value:
        results = []
        for each in alternatives(self.content(awaitable)):
            found = self.resolver.member(each, AWAITED, VALUE)
            results.append(self.resolver.content(found) if found else each)
        return union(results)

    def _guard(self, _: None, type: Expr) -> Value:
        return Value(GUARD, arguments=(self.content(type),))

    def _narrowed(self, _: None, value: Expr, test: Expr) -> Value:
        guard = self.content(test)
        if guard.kind != GUARD or guard.arguments[0].kind == "unknown":
            return self.content(value)
        return self.resolver.narrowed(self.content(value), guard.arguments[0])

    def _expected(self, detail: tuple[int, str], callee: Expr, *earlier: Expr) -> Value:
        count, keyword = detail
        arguments = [*earlier, *[0] * (count - len(earlier))]
        call = self.call(callee, arguments, [*[""] * len(earlier), keyword])
        return calls.expected(self.resolver, self.value(callee), call, len(earlier))

    def _parameter_of(self, index: int, function: Expr) -> Value:
        signature = self.resolver.signature(self.content(function))
        return signature[index + 1] if index + 1 < len(signature) else UNKNOWN

    def _passed(self, detail: tuple[int, int]) -> Value:
        function, index = detail
        return self.resolver.passed(self.unit.value(function), index)

    def _special(self, name: str, *operands: Expr) -> Value:
        return self.resolver.special(self.unit.file, name, self._contents(operands))


_MEANINGS: dict[int, Callable[..., Value]] = {
    Op.UNKNOWN: Frame._unknown,
    Op.DEFINITION: Frame._definition,
    Op.IMPORT: Frame._import,
    Op.TYPE_PARAMETER: Frame._type_parameter,
    Op.NAME: Frame._name,
    Op.MEMBER: Frame._member,
    Op.LIBRARY: Frame._library,
    Op.APPLIED: Frame._applied,
    Op.CONTENT: Frame._content,
    Op.INSTANCE: Frame._instance,
    Op.SUPER: Frame._super,
    Op.CALL: Frame._call,
    Op.CONSTRUCT: Frame._construct,
    Op.EITHER: Frame._either,
    Op.ALL_OF: Frame._all_of,
    Op.TUPLE: Frame._tuple,
    Op.FUNCTION: Frame._function,
    Op.PART: Frame._part,
    Op.PROJECTION: Frame._projection,
    Op.AWAITED: Frame._awaited,
    Op.GUARD: Frame._guard,
    Op.NARROWED: Frame._narrowed,
    Op.EXPECTED: Frame._expected,
    Op.PARAMETER_OF: Frame._parameter_of,
    Op.PASSED: Frame._passed,
    Op.SPECIAL: Frame._special,
}
