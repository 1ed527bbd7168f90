"""Expressions: what a file alone can say about a name, for the resolver to finish.

Each file has one table of expressions, and an `Expr` is a row's number there. A row is
`(op, detail, *operands)`: the operands are other rows, and the detail is anything else. Local
variables are already replaced by their values, so `shop = Shop(); shop.cart.add()` leaves

    2: (NAME, ("Shop", FILE, CALL))
    3: (CALL, (), 2)
    4: (MEMBER, ("cart", VALUE), 3)
    5: (MEMBER, ("add", CALL), 4)

Equal rows are stored once, so the resolver works each out once, however often it is written.
A type is written as a value of that type: the annotation `list[Item]` is the `instance` of
`list` `applied` to the `instance` of `Item`.

`Expressions` builds rows, and `resolving/evaluation.py` gives them their meaning.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from sourcette.stages.graph.facts import Definition

Expr = int
Row = tuple[Any, ...]

UNKNOWN: Final = 0
"""A value about which nothing is known. It is the only false `Expr`."""
NOTHING: Final = 1
"""Null, or no value at all. It drops out of unions."""

VALUE: Final = 0
CALL: Final = 1
TYPE: Final = 2
"""How a name is used, which can decide what it means. These are also kinds of reference."""

ELEMENT, KEY, INDEXED = "_element_", "_key_", "_indexed_"
AWAITED, CALLED, TARGET = "_awaited_", "_called_", "_target_"
"""Members that a language's library gives its containers, to say what a loop yields, what its
keys are, what `x[i]`, `await x` and `x()` give, and what a smart pointer points to."""
SELF = "Self"
"""The type parameter that stands for whatever a method is called on."""
LAST = "_last_"
"""The keyword of an argument that goes to the last parameter, as a trailing lambda does."""


class Op:
    """The kinds of row, each described at the method of `Expressions` that builds it."""

    DEFINITION: Final = 0
    IMPORT: Final = 1
    TYPE_PARAMETER: Final = 2
    NAME: Final = 3
    MEMBER: Final = 4
    LIBRARY: Final = 5
    APPLIED: Final = 6
    UNKNOWN: Final = 7
    NOTHING: Final = 8
    CONTENT: Final = 9
    INSTANCE: Final = 10
    SUPER: Final = 11
    CALL: Final = 12
    CONSTRUCT: Final = 13
    EITHER: Final = 14
    ALL_OF: Final = 15
    TUPLE: Final = 16
    FUNCTION: Final = 17
    RECORD: Final = 18
    PART: Final = 19
    PROJECTION: Final = 20
    AWAITED: Final = 21
    GUARD: Final = 22
    NARROWED: Final = 23
    EXPECTED: Final = 24
    PARAMETER_OF: Final = 25
    PASSED: Final = 26
    SPECIAL: Final = 27


DECLARED: Final = frozenset({Op.DEFINITION, Op.IMPORT, Op.TYPE_PARAMETER})
"""What a local name can stand for without being a variable."""
_NAMING: Final = DECLARED | {Op.NAME, Op.MEMBER, Op.LIBRARY, Op.APPLIED, Op.SPECIAL}
_FIRST_ROWS: Final = ((Op.UNKNOWN, None), (Op.NOTHING, None))
_MAX_ALTERNATIVES = 40


class Expressions:
    """A table that is being built."""

    def __init__(self) -> None:
        self.table: list[Row] = list(_FIRST_ROWS)
        self._numbers: dict[Row, Expr] = {}
        self._literals: dict[str, Expr] = {}

    def add(self, row: Row) -> Expr:
        expr = self._numbers.get(row)
        if expr is None:
            expr = self._numbers[row] = len(self.table)
            self.table.append(row)
        return expr

    def reserve(self) -> Expr:
        """Return a row to `fill` later, as for the result of a body that is not read yet."""
        self.table.append(_FIRST_ROWS[UNKNOWN])
        return len(self.table) - 1

    def fill(self, reserved: Expr, value: Expr) -> None:
        self.table[reserved] = (Op.CONTENT, None, value)

    def replaced(self, expr: Expr, old: Expr, new: Expr) -> Expr:
        """Return an expression with `new` in the place of `old`, which is a reserved row."""
        return self._copy_from(old, expr, {old: new})

    def _copy_from(self, first: Expr, expr: Expr, copies: dict[Expr, Expr]) -> Expr:
        """Only the rows after `first` can refer to it, so only those are copied."""
        if expr > first and expr not in copies:
            copies[expr] = UNKNOWN  # What it comes to where it holds itself.
            op, detail, *operands = self.table[expr]
            operands = [self._copy_from(first, each, copies) for each in operands]
            copies[expr] = self.add((op, detail, *operands)) if operands else expr
        return copies.get(expr, expr)

    def definition(self, position: int) -> Expr:
        """One of the file's own definitions."""
        return self.add((Op.DEFINITION, position))

    def imported(self, position: int) -> Expr:
        """What one of the file's imports binds."""
        return self.add((Op.IMPORT, position))

    def type_parameter(self, name: str, bound: Expr = UNKNOWN) -> Expr:
        return self.add((Op.TYPE_PARAMETER, name, bound))

    def global_name(
        self, name: str, scope: int, use: int = VALUE, receivers: Sequence[Expr] = ()
    ) -> Expr:
        """A name that no local binds, to be looked up from the definition `scope` outwards.

        Before that it may be a member of one of the implicit `receivers`, the innermost first.
        """
        return self.add((Op.NAME, (name, scope, use), *receivers))

    def member(self, receiver: Expr, name: str, use: int = VALUE) -> Expr:
        return self.add((Op.MEMBER, (name, use), receiver))

    def library(self, name: str, *arguments: Expr) -> Expr:
        """An instance of a type that comes with the language, such as a string or an array."""
        if arguments:
            return self.instance(self.applied(self.add((Op.LIBRARY, name)), arguments))
        if name not in self._literals:
            self._literals[name] = self.instance(self.add((Op.LIBRARY, name)))
        return self._literals[name]

    def applied(self, generic: Expr, arguments: Sequence[Expr]) -> Expr:
        """A generic type or function, given its type arguments."""
        return self.add((Op.APPLIED, None, generic, *arguments)) if arguments else generic

    def content(self, named: Expr) -> Expr:
        """What a variable holds, as opposed to the variable."""
        return self.add((Op.CONTENT, None, named))

    def instance(self, type: Expr) -> Expr:
        """A value of a type. What is a value already stays as it is."""
        return self.add((Op.INSTANCE, None, type)) if self.table[type][0] in _NAMING else type

    def super_of(self, type: Expr) -> Expr:
        """An instance whose members are those of the type's supertypes."""
        return type and self.add((Op.SUPER, None, type))

    def result(
        self, callee: Expr, arguments: Sequence[Expr] = (), keywords: tuple[str, ...] = ()
    ) -> Expr:
        """The result of a call. The keywords, if there are any, run parallel to the arguments."""
        return callee and self.add((Op.CALL, keywords, callee, *arguments))

    def constructed(
        self, type: Expr, arguments: Sequence[Expr] = (), keywords: tuple[str, ...] = ()
    ) -> Expr:
        return type and self.add((Op.CONSTRUCT, keywords, type, *arguments))

    def either(self, alternatives: Iterable[Expr]) -> Expr:
        """A union type, or a value that depends on which branch ran."""
        distinct = dict.fromkeys(alternatives)
        distinct.pop(NOTHING, None)
        if len(distinct) <= 1:
            return next(iter(distinct), NOTHING)
        if len(distinct) > _MAX_ALTERNATIVES:
            return UNKNOWN
        return self.add((Op.EITHER, None, *distinct))

    def all_of(self, parts: Iterable[Expr]) -> Expr:
        """An intersection type: it has the members of each part, and the earlier part's first."""
        return self.add((Op.ALL_OF, None, *parts))

    def tuple_of(self, items: Iterable[Expr]) -> Expr:
        """A tuple, or several results. Its members are called "0", "1" and so on."""
        return self.add((Op.TUPLE, None, *items))

    def function_type(self, result: Expr, parameters: Iterable[Expr] = ()) -> Expr:
        return self.add((Op.FUNCTION, None, result, *parameters))

    def record(self, members: dict[str, Expr]) -> Expr:
        """An object or a type that has no name, and is known by its members."""
        return self.add((Op.RECORD, tuple(members), *members.values()))

    def part(self, whole: Expr, name: str) -> Expr:
        """What a member holds, where no name in the text refers to it: `part(xs, ELEMENT)`."""
        return whole and self.add((Op.PART, name, whole))

    def projection(self, type: Expr, name: str) -> Expr:
        """Like `part`, but taken only once type parameters are replaced: `Props["size"]`."""
        return type and self.add((Op.PROJECTION, name, type))

    def awaited(self, value: Expr) -> Expr:
        """The `AWAITED` part of a value, or the value itself if it has none."""
        return value and self.add((Op.AWAITED, None, value))

    def guard(self, type: Expr) -> Expr:
        """The result of a test which, if true, shows that something is of this type."""
        return self.add((Op.GUARD, None, type))

    def narrowed(self, value: Expr, test: Expr) -> Expr:
        """A value where `test` has held. A test that proves to be no guard leaves it as it is."""
        return self.add((Op.NARROWED, None, value, test))

    def expected_argument(
        self, callee: Expr, earlier: Sequence[Expr], count: int, keyword: str = ""
    ) -> Expr:
        """The type that a call with `count` arguments wants for the one after `earlier`."""
        return callee and self.add((Op.EXPECTED, (count, keyword), callee, *earlier))

    def parameter_of(self, function: Expr, index: int) -> Expr:
        """The type of a function type's parameter. Index -1 is its result."""
        return function and self.add((Op.PARAMETER_OF, index, function))

    def passed(self, function: int, index: int) -> Expr:
        """What the callers of one of the file's functions pass for a parameter."""
        return self.add((Op.PASSED, (function, index)))

    def special(self, name: str, *operands: Expr) -> Expr:
        """Anything that one language alone has; its `Resolver.special` says what it means."""
        return self.add((Op.SPECIAL, name, *operands))


def called_name(table: Sequence[Row], row: Row, definitions: Sequence["Definition"]) -> str:
    """Return the name of what a row calls, if it is a call."""
    if row[0] != Op.CALL and row[0] != Op.CONSTRUCT:
        return ""
    op, detail = table[row[2]][:2]
    if op == Op.DEFINITION:
        return str(definitions[detail].name)
    return str(detail[0]) if op in (Op.NAME, Op.MEMBER) else ""


class Excerpt:
    """A new table with only some rows of another, so that the rest may change freely."""

    def __init__(self, whole: Sequence[Row]) -> None:
        self.table: list[Row] = list(_FIRST_ROWS)
        self._whole = whole
        self._copies = {UNKNOWN: UNKNOWN, NOTHING: NOTHING}

    def copy(self, expr: Expr) -> Expr:
        """Take over a row and all that it refers to, and return its new number."""
        copy = self._copies.get(expr)
        if copy is None:
            row = self._whole[expr]
            copy = self._copies[expr] = len(self.table)
            self.table.append(row)
            if len(row) > 2:
                self.table[copy] = (row[0], row[1], *[self.copy(each) for each in row[2:]])
        return copy
