"""The members of Rust's types: fields, variants, and what `impl` blocks and traits add."""

from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, INDEXED, TARGET, TYPE, VALUE
from sourcette.stages.graph.facts import LOCAL, NAMESPACE, TYPES
from sourcette.stages.graph.languages.rust.code import ANY_OF, CONVERSION
from sourcette.stages.graph.languages.rust.extraction import ANY_TYPE, IMPL
from sourcette.stages.graph.languages.rust.modules import MODULES, Modules
from sourcette.stages.graph.languages.rust.types import AS_TRAIT
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.generics import substitute
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    MODULE,
    NOTHING,
    PARAMETER,
    UNKNOWN,
    Value,
    external,
    has_own_type,
    held,
)

_VARIANT = "variant"
"""The kind of value that has the fields of one variant of an enum."""
_INFERRED = ("into", "try_into", "parse", "collect", "default", "sum")
"""Outside functions whose result is of whatever type is wanted."""
_MAX_DEREFERENCES = 4


class Resolution(Modules):
    libraries = ("rust.rs",)
    outside_methods = True
    has_extensions = True

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind in MODULES:
            return self.in_module(Value(*value[:3]), name, use)
        if value.kind == _VARIANT:
            return self._field(value, name)
        if value.kind == EXTERNAL and value.role == MODULE and value.name[:1].isupper():
            value = value.with_role(INSTANCE)  # A type, and no module.
        if value.kind in (EXTERNAL, PARAMETER, INTERSECTION) or value.kind in TYPES:
            return self._through_pointers(value, name, use)
        return super().member(value, name, use)

    def _through_pointers(self, value: Value, name: str, use: int) -> Value | None:
        """Look at a value, and then at what it dereferences to."""
        for _ in range(_MAX_DEREFERENCES):
            if found := self._direct(value, name, use):
                return found
            if name == TARGET or not (pointer := self._direct(value, TARGET, VALUE)):
                break
            value = self.content(pointer)
        return None

    @remembered()
    def _direct(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind == "type":
            own = self._associated(value, name, use) if use != VALUE else None
            meant = self.expanded(value)
            return own or (self.member(meant, name, use) if meant != value else None)
        if value.kind not in TYPES and (value.kind != EXTERNAL or value.role == MODULE):
            return super().member(value, name, use)
        holders = self.supertypes(value)
        if value.kind == EXTERNAL or value.file < 0:
            holders += [each for base in self._traits(value) for each in self.supertypes(base)]
        for holder in holders:
            found = (
                self._field(holder, name) if use == VALUE else self._associated(holder, name, use)
            )
            if found:
                return found
        return None

    def _field(self, holder: Value, name: str) -> Value | None:
        if holder.kind == EXTERNAL or not holder.file:
            return None
        unit = self.tree.unit(holder.file)
        bindings = holder.bindings if holder.kind == _VARIANT else self.type_arguments(holder)
        if name.isdecimal():
            types = self.parameter_types(holder.file, holder.position)[int(name) :]
            return held(substitute(types[0], dict(bindings))) if types else None
        fields = map(unit.value, unit.members.get((holder.position, name), ()))
        found = self.ordinary([each for each in fields if each.kind == "field"])
        return found and found.with_bindings(bindings)

    def _associated(self, holder: Value, name: str, use: int) -> Value | None:
        """Return a variant, or an item of a trait or an `impl`. Inherent ones come first."""
        found: list[Value] = []
        if holder.kind in ("enum", "trait"):
            unit = self.tree.unit(holder.file)
            found = list(map(unit.value, unit.members.get((holder.position, name), ())))
        if holder.kind != "enum" or not found:
            found = [*self.methods_outside(holder, name), *found]
            found = [each for each in found if (each.kind == "type") == (use == TYPE)]
        found = [each for each in found if not self.definition(each).bases] or found
        if holder.kind in TYPES:
            found = [each.with_bindings(self.type_arguments(holder)) for each in found]
        conditions = {self.condition(each.file, each.position) for each in found}
        if len(conditions) < len(found):
            return Value(CHOICE, arguments=tuple(found))
        return self.ordinary(found)

    # `impl` blocks

    def _type_name(self, type: Value) -> str:
        if type.kind == PARAMETER:
            return ANY_TYPE
        return self.definition(type).name if type.kind in TYPES else type.name

    def _is_for(self, item: Value, type: Value) -> bool:
        """Outside types are known by their names alone."""
        owner = self.evaluate(item.file, self.definition(item).receiver)
        return (owner.file, owner.position) == (type.file, type.position)

    def methods_outside(self, holder: Value, name: str = "") -> list[Value]:
        type_name = self._type_name(holder)
        found = self.exported(keys.outside_method(type_name, name)) if type_name else []
        if holder.file > 0 and self.definition(holder).flags & LOCAL:
            unit = self.tree.unit(holder.file)
            found = [
                unit.value(position)
                for position, each in enumerate(unit.definitions)
                if (each.owner, each.name) == (type_name, name) and each.kind != NAMESPACE
            ]
        return [each for each in found if self._is_for(each, holder)]

    def _traits(self, type: Value) -> list[Value]:
        """Return the traits that the project implements for a type, wherever it does so."""
        name = self._type_name(type)
        blocks = self.exported(f"{IMPL} {name}") if name else []
        own = [each for each in blocks if self._is_for(each, type)]
        return [self.evaluate(each.file, self.definition(each).bases[0]) for each in own]

    def bases(self, type: Value) -> list[Value]:
        return [*super().bases(type), *self._traits(type)]

    @remembered()
    def extension(self, file: int, receiver: Value, name: str) -> Value | None:
        """Return a method from a blanket `impl`, or one that all types have."""
        if receiver.kind in ("unknown", *MODULES) or receiver.role == MODULE:
            return None
        own = receiver.arguments[0] if receiver.kind == PARAMETER else receiver
        for trait, bound in self._blankets():
            needed = bound.arguments if bound.kind == INTERSECTION else (bound,)
            if (method := self._direct(trait, name, CALL)) and all(
                each.file <= 0 or self._implements(own, each) for each in needed
            ):
                return method
        return self._direct(self.instance(self.library("_any_", TYPE)), name, CALL)

    def _implements(self, type: Value, trait: Value) -> bool:
        types = type.arguments if type.kind == INTERSECTION else (type,)
        return any(self.is_subtype(each, trait) for each in types)

    @remembered(())
    def _blankets(self) -> Sequence[tuple[Value, Value]]:
        """Return the project's traits that all types within a bound have, with those bounds."""
        found = []
        for block in self.exported(f"{IMPL} {ANY_TYPE}"):
            definition = self.definition(block)
            trait = self.evaluate(block.file, definition.bases[0])
            receiver = self.evaluate(block.file, definition.receiver)
            if trait.file > 0 and receiver.kind == PARAMETER:
                found.append((trait, receiver.arguments[0]))
        return found

    # Calls

    def result(self, callee: Value, call: Call) -> Value:
        if callee.kind == "field" and self.definition(callee).parameter_types:
            return self.content(callee)  # An enum's variant.
        if callee.kind == CHOICE:
            return _best([self.result(each, call) for each in callee.arguments])
        return super().result(callee, call)

    def external_result(self, callee: Value, call: Call) -> Value:
        given = [*callee.arguments, *map(call.argument, range(call.given))]
        if callee.name in _INFERRED or any(map(has_own_type, given)):
            return UNKNOWN
        is_constructor = callee.name in ("new", "from") and call.receiver
        return (
            self.instance(call.receiver)
            if is_constructor and call.receiver
            else external("", INSTANCE)
        )

    def missing(self, holder: Value, name: str) -> Value:
        is_plain = holder.file < 0 and not holder.arguments
        return external(name) if is_plain else super().missing(holder, name)

    def part(self, whole: Value, name: str) -> Value:
        if whole.kind == EXTERNAL and not whole.arguments and not whole.name:
            return whole
        return super().part(whole, name)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        name, _, detail = name.partition(" ")
        if name == ANY_OF:
            return _best(operands)
        first, second = operands
        if name == AS_TRAIT:
            return Value(INTERSECTION, arguments=(first, second))
        if name == CONVERSION:
            return self._conversion(file, first, detail, second)
        if name == INDEXED:
            is_range = second.file < 0 and self._type_name(second) == "Range"
            return first if is_range else self.part(first, INDEXED)
        return self._variant(self.expanded(self.instance(first)), detail, self.expanded(second))

    def _variant(self, type: Value, name: str, value: Value) -> Value:
        """`value` is what a pattern is matched against, which has the type arguments."""
        type = value if value[:3] == type[:3] else type
        variant = self._associated(type, name, CALL) if type.kind == "enum" else None
        return variant._replace(kind=_VARIANT, node=0) if variant else type

    def _conversion(self, file: int, type: Value, name: str, argument: Value) -> Value:
        """A type has one `from` for each type that it can be made from."""
        found = self.member(type, name, CALL) if type.kind != "unknown" else None
        if found and found.kind == CHOICE:
            given = self.expanded(argument)
            for each in found.arguments:
                wanted = [self.expanded(t) for t in self.parameter_types(each.file, each.position)]
                if wanted and (wanted[0][:3], wanted[0].name) == (given[:3], given.name):
                    return each
        return found or self.extension(file, type, name) or self.missing(type, name)


def _best(values: Sequence[Value]) -> Value:
    """Return the one that says the most, of several values that must have the same type."""
    best = NOTHING
    for each in values:
        is_settled = best.file > 0 and best[:3] != each[:3]
        if not is_settled and _knowledge(each) > _knowledge(best):
            best = each
    return best


def _knowledge(value: Value) -> int:
    if value.kind in ("unknown", "nothing", PARAMETER):
        return ("nothing", "unknown", PARAMETER).index(value.kind)
    return (9 if value.file > 0 else 3) + sum(map(_knowledge, value.arguments))
