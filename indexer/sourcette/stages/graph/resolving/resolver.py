"""The base of each ecosystem's `Resolution`: to `Names` and `Types` it adds members and calls.

A language says where its imports lead (`target`, `imported`) and what a name means that a file
does not bind (`outer`). It switches on what else it has with the class variables, and overrides
the methods whose defaults do not fit it. Nothing here knows of any one language.
"""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

from sourcette.core.kinds.languages import language_of
from sourcette.core.kinds.roles import file_roles
from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import (
    CALL,
    CALLED,
    ELEMENT,
    INDEXED,
    TARGET,
    TYPE,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import (
    EXTENSION,
    FILE,
    FUNCTIONS,
    NAMESPACE,
    TYPES,
)
from sourcette.stages.graph.paths import name_of
from sourcette.stages.graph.resolving import builds, callers, calls
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.evaluation import Frame
from sourcette.stages.graph.resolving.generics import substitute
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.tree import Tree
from sourcette.stages.graph.resolving.types import Types
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CHOICE,
    EXTERNAL,
    IN_BODY,
    INSTANCE,
    INTERSECTION,
    MODULE,
    PARAMETER,
    PROJECTION,
    RECORD,
    SUPER,
    TUPLE,
    UNBOUND,
    UNION,
    UNKNOWN,
    Value,
    external,
    held,
    union,
)

_EXACT, _SUBTYPE, _MISFIT = 3, 2, -20


class Resolver(Types):
    has_overloads: ClassVar[bool] = False
    has_extensions: ClassVar[bool] = False
    implicit_interfaces: ClassVar[bool] = False
    """A type implements every interface whose methods it has."""
    has_variants: ClassVar[bool] = False
    """A name can be defined once for each platform or option: see builds.py."""
    loads_modules: ClassVar[bool] = False
    """Only an import makes a file load another. Any other use of it needs only its types."""
    constructor_names: ClassVar[Collection[str]] = ()
    """Beside a method with the name of its type."""
    tuple_type: ClassVar[str] = ""
    """The library type that gives tuples their methods."""
    caller_steps: ClassVar[int] = 1
    """Through how many calls in a row an untyped parameter is followed back."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._steps_left = self.caller_steps

    def evaluate(self, file: int, expr: Expr) -> Value:
        """Return the value of a row of a file's interface."""
        unit = self.tree.unit(file)
        return Frame(self, unit, unit.expressions).value(expr)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """Return the value of an expression that the language's extractor made with `special`."""
        return UNKNOWN

    def variants(self, definition: Value) -> Sequence[Value]:
        """Return a definition with those that other builds have in its place, or nothing."""
        return ()

    def condition(self, file: int, position: int) -> str:
        """Return which builds have a definition, or a file."""
        return str(self.tree.unit(file).notes.get("conditions", {}).get(str(position), ""))

    def ordinary(self, definitions: Sequence[Value]) -> Value | None:
        """Return the one of some namesakes that the most ordinary build has."""
        if len(definitions) > 1:
            variants = [(each, self.condition(each.file, each.position)) for each in definitions]
            definitions = builds.ranked("", variants) or definitions
        return definitions[0] if definitions else None

    def is_test(self, file: int) -> bool:
        return _is_test(self.tree.path(file))

    def can_reach(self, file: int, member: Value) -> bool:
        """Tell whether a file may use a member at all, so that it is a possible target there."""
        return True

    # Members

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        """Return what `holder.name` means in a file."""
        found = None if holder.kind == "unknown" else self.member(holder, name, use)
        if found is None and self.has_extensions:
            found = self.extension(file, holder, name)
        return found or self.missing(holder, name)

    def implicit_receiver(
        self, file: int, receivers: Sequence[Value], name: str, scope: int, use: int
    ) -> Value | None:
        """Return the one of its implicit receivers that a plain name is a member of."""
        return next((each for each in receivers if self.member(each, name, use)), None)

    @remembered()
    def member(self, value: Value, name: str, use: int) -> Value | None:
        """Return the member of a value, which is no variable: see `content`."""
        kind = value.kind
        if kind in TYPES:
            return self._of_type(value, name, use)
        if kind == NAMESPACE:
            return self.in_namespace(value, name, use)
        if kind == "file":
            return self.in_file(value.file, name, use)
        if kind == RECORD:
            return self._of_record(value, name)
        if kind == UNION:
            return self._of_union(value, name, use)
        if kind == INTERSECTION:
            found = (self.member(each, name, use) for each in value.arguments)
            return next(filter(None, found), None)
        if kind in (PARAMETER, PROJECTION):
            meant = value.arguments[0] if kind == PARAMETER else self.expanded(value)
            return self.member(meant, name, use)
        if kind == TUPLE:
            return self._of_tuple(value, name, use)
        if kind == EXTERNAL and value.role == MODULE:
            outlined = self.library(name, use)
            return outlined if outlined.kind != EXTERNAL else external(name, MODULE)
        return None

    def _of_type(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind == "type" and self.definition(value).type:
            own = self.in_type(value.bare(), name, use) if self.outside_methods else None
            return own or self.member(self.expanded(value), name, use)
        for holder in self.supertypes(value)[1 if value.role == SUPER else 0 :]:
            if found := self._declared_by(holder, name, use):
                return found
        if value.file < 0 and name != TARGET and (pointer := self.member(value, TARGET, VALUE)):
            return self.member(self.content(pointer), name, use)
        return None

    def _declared_by(self, holder: Value, name: str, use: int) -> Value | None:
        if holder.kind not in TYPES:
            return self.member(holder, name, use)
        if holder.file < 0:
            found = self.own(holder.file, holder.position, name, use)
        else:
            found = self.in_type(holder.bare(), name, use)
        if found and holder.arguments and found.kind not in TYPES:
            return found.with_bindings(self.type_arguments(holder))
        return found

    def _of_record(self, record: Value, name: str) -> Value | None:
        unit = self.tree.unit(record.file)
        in_body = record.role == IN_BODY
        table = self.tree.body(record.file).expressions if in_body else unit.expressions
        _, names, *members = table[record.position]
        if name not in names:
            return None
        expr = members[names.index(name)]
        if table[expr][0] == Op.DEFINITION:
            return unit.value(table[expr][1]).with_bindings(record.bindings)
        return held(substitute(Frame(self, unit, table).content(expr), dict(record.bindings)))

    def _of_union(self, value: Value, name: str, use: int) -> Value | None:
        """The alternatives that lack the member are taken to have been ruled out by a test."""
        found: dict[Value, None] = {}
        for each in value.arguments:
            if each.kind == "unknown":
                return None
            if member := self.member(each, name, use):
                choices = member.arguments if member.kind == CHOICE else (member,)
                found.update(dict.fromkeys(choices))
        return Value(CHOICE, arguments=tuple(found)) if len(found) > 1 else next(iter(found), None)

    def _of_tuple(self, value: Value, name: str, use: int) -> Value | None:
        if name.isdecimal():
            return held(value.arguments[int(name)]) if int(name) < len(value.arguments) else None
        item = union(value.arguments)
        if name in (ELEMENT, INDEXED):
            return held(item)
        sequence = self.instance(self.library(self.tuple_type, VALUE))
        return self.member(sequence.with_arguments((item,)), name, use)

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        return None

    def in_file(self, file: int, name: str, use: int) -> Value | None:
        return self.in_scope(file, FILE, name, use)

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        """Return a member that a type declares itself, as opposed to inheriting it."""
        found = self.own(holder.file, holder.position, name, use)
        if not self.outside_methods or use == TYPE or (found and use != CALL):
            return found
        if use != CALL and name == self.definition(holder).name:
            return None  # A constructor.
        return self.closest(holder.file, self.methods_outside(holder, name)) or found

    def methods_outside(self, holder: Value, name: str = "") -> list[Value]:
        """Return the methods of this name, or all, that are written outside their type."""
        type_name = self.definition(holder).name
        key = keys.outside_method(type_name, name) if name else keys.outside_methods(type_name)
        return [each for each in self.exported(key) if self.owner(each) == holder]

    @remembered(UNKNOWN)
    def owner(self, member: Value) -> Value:
        """Return the type that a member belongs to."""
        definition = self.definition(member)
        if definition.receiver:
            return self.evaluate(member.file, definition.receiver).bare()
        return self.tree.unit(member.file).value(definition.parent)

    def part(self, whole: Value, name: str) -> Value:
        """Return what a member holds. A numbered part of what is no tuple is any element."""
        if whole.kind in ("unknown", "nothing"):
            return whole.bare()
        found = self.member(whole, name, VALUE)
        if found is None and name.isdecimal():
            found = self.member(whole, ELEMENT, VALUE)
        return self.content(found) if found else UNKNOWN

    def missing(self, holder: Value, name: str) -> Value:
        """Return what a member that was not found comes to: is it surely not the project's?"""
        kind = holder.kind
        if kind == "unknown":
            return UNKNOWN
        if kind in (NAMESPACE, "file"):
            return UNBOUND
        if kind == EXTERNAL and not holder.arguments:
            return external(name)
        return held(UNKNOWN) if self._may_be_external(holder) else UNKNOWN

    def _may_be_external(self, value: Value) -> bool:
        value = self.expanded(value)
        if value.kind == UNION:
            return all(map(self._may_be_external, value.arguments))
        if value.kind in TYPES:
            return any(each.kind == EXTERNAL or each.file < 0 for each in self.supertypes(value))
        return value.kind in (EXTERNAL, TUPLE, CALLABLE, *FUNCTIONS)

    @remembered()
    def extension(self, file: int, receiver: Value, name: str) -> Value | None:
        """Return the extension method that a file can call on a value under this name."""
        ranked = []
        for each in self.exported(keys.extension_name(name)):
            if self.sees_extension(file, each):
                wanted = self.evaluate(each.file, self.definition(each).receiver)
                ranked.append((self.suitability(receiver, wanted), each))
        rank, best = max(ranked, key=lambda pair: pair[0], default=(_MISFIT, None))
        return best if rank >= 0 and receiver.kind != "unknown" else None

    def sees_extension(self, file: int, extension: Value) -> bool:
        return True

    # Overriding

    def fields_override(self, file: int) -> bool:
        """Tell whether a field stands for a getter, and so overrides as a method does."""
        return False

    def fields_are_methods(self, file: int) -> bool:
        """Tell whether a field may also override a method, and a method a field."""
        return False

    def can_override(self, method: Value, inherited: Value) -> bool:
        """Tell whether a member may override one with its name and number of parameters."""
        return True

    def can_implement(self, method: Value, required: Value) -> bool:
        """Tell whether a method fits an implicit interface's method of the same name."""
        own, wanted = self.signature(method), self.signature(required)
        return len(own) == len(wanted) and min(map(self.suitability, own, wanted)) >= 0

    # Calls

    def parameter_types(self, file: int, position: int) -> Sequence[Value]:
        types = self.tree.unit(file).definitions[position].parameter_types
        declared = self._parameter_types(file, position) if any(types) else None
        return declared or [UNKNOWN] * len(types)

    @remembered()
    def _parameter_types(self, file: int, position: int) -> Sequence[Value] | None:
        unit = self.tree.unit(file)
        frame = Frame(self, unit, unit.expressions)
        return [frame.content(each) for each in unit.definitions[position].parameter_types]

    def result(self, callee: Value, call: Call) -> Value:
        return calls.result(self, callee, call)

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        """Return what a call means: several if that stays open, none if it is outside code."""
        return [calls.likeliest(self, function, call)]

    def external_result(self, callee: Value, call: Call) -> Value:
        """What outside code is given, it may give back."""
        return UNKNOWN if call.given or callee.arguments else external("", INSTANCE)

    def constructor(self, type: Value) -> Value | None:
        for name in (*self.constructor_names, self.definition(type).name):
            if (found := self.member(type, name, CALL)) and found.kind == "method":
                return found
        return None

    def call_operator(self, value: Value) -> Value | None:
        """Return the method that runs when a value is called, or that a lambda stands for."""
        found = self.member(value, CALLED, CALL)
        found = found and self.content(found)
        return found if found and found.kind in ("method", CALLABLE) else None

    def signature(self, value: Value) -> tuple[Value, ...]:
        """Return the result and then the parameters of what can be called, or nothing."""
        if value.kind in TYPES and not value.role:
            return (self.instance(value),)
        value = self.expanded(value)
        if value.kind == CALLABLE:
            return value.arguments
        if value.kind in (UNION, INTERSECTION, PARAMETER):
            return next(filter(None, map(self.signature, value.arguments)), ())
        function = value if value.kind in FUNCTIONS else self.call_operator(value)
        if function is None or function.kind == CALLABLE:
            return function.arguments if function else ()
        place, bindings = (function.file, function.position), dict(function.bindings)
        types = (self.type_of(*place), *self.parameter_types(*place))
        return tuple([substitute(each, bindings) for each in types])

    @remembered(())
    def overloads(self, function: Value, receiver: Value | None) -> Sequence[Value]:
        """Return the functions that a call to this one's name may mean, the nearest first."""
        definition = self.definition(function)
        if function.kind != "method" or definition.flags & EXTENSION:
            return self.namesakes(function)
        if receiver is None or receiver.kind not in TYPES:
            receiver = self.owner(function.bare())
        holders = self.supertypes(receiver)[1 if receiver.role == SUPER else 0 :]
        found = [self._declared_by(holder, definition.name, CALL) for holder in holders]
        methods = [function, *(each for each in found if each and each.kind == "method")]
        return list(dict.fromkeys(each for method in methods for each in self.namesakes(method)))

    def namesakes(self, function: Value) -> list[Value]:
        """Return the functions that are declared beside this one with its name, and itself."""
        unit, definition = self.tree.unit(function.file), self.definition(function)
        if definition.owner:
            found = [
                unit.value(position)
                for position, each in enumerate(unit.definitions)
                if each.name == definition.name and each.owner == definition.owner
            ]
        else:
            found = list(map(unit.value, unit.members[definition.parent, definition.name]))
        functions = [each for each in found if each.kind in FUNCTIONS]
        return [each.with_bindings(function.bindings) for each in functions] or [function]

    def suitability(self, given: Value, wanted: Value) -> int:
        """Score a value for a parameter: 0 if one cannot tell, below that if it cannot be."""
        given, wanted = self.expanded(given), self.expanded(wanted)
        if given.kind in ("unknown", "nothing", UNION) or wanted.kind in ("unknown", UNION):
            return 0
        if wanted.kind == PARAMETER:
            return min(1, self.suitability(given, wanted.arguments[0]) or 1)
        if given.kind == CALLABLE or given.kind in FUNCTIONS:
            signature = self.signature(wanted)
            if not signature:
                return 0 if wanted.kind == EXTERNAL else _MISFIT
            return _EXACT if len(signature) == len(self.signature(given)) else _MISFIT
        if given.kind == PARAMETER:
            return self.suitability(given.arguments[0], wanted)
        if (given.identity, given.name) == (wanted.identity, wanted.name):
            return _EXACT
        if self.is_subtype(given, wanted):
            return _SUBTYPE
        is_known = given.kind in TYPES or (given.kind == EXTERNAL and given.role and given.name)
        return _MISFIT if is_known and wanted.file > 0 else 0

    def passed(self, function: Value, index: int) -> Value:
        """Return what a function's callers pass for a parameter that has no type."""
        return self._passed(function, index) if self._steps_left else UNKNOWN

    @remembered(UNKNOWN)
    def _passed(self, function: Value, index: int) -> Value:
        return callers.passed(self._for_callers, function, index)

    @cached_property
    def _for_callers(self) -> "Resolver":
        """A resolver of its own follows one step less, so that no cycle can come of it."""
        resolver = type(self)(self.tree)
        resolver._steps_left = self._steps_left - 1
        resolver._library_units = self._library_units
        return resolver


@lru_cache(20_000)
def _is_test(path: str) -> bool:
    language = language_of(name_of(path))
    return file_roles(path, language.name if language else None).is_test
