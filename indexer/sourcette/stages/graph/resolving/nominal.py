"""Resolving for languages in which every value has a declared class, as in Java and C#.

A call there first means a member, and if none takes its arguments an extension. `conversions`
ranks each argument, and `overloads` compares the candidates. A choice that depends on a type
which is not known stays open, and its references are only possible.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE
from sourcette.stages.graph.facts import EXTENSION, FUNCTIONS, NAMESPACE, PRIVATE, STATIC, TYPES
from sourcette.stages.graph.parsing.nominal import ARITHMETIC, AS_VALUE, SUM
from sourcette.stages.graph.resolving import conversions, overloads
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.conversions import MISFIT, UNSURE, BasicTypes
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    PARAMETER,
    UNKNOWN,
    Value,
    alternatives,
    held,
)


class NominalResolver(NamespaceResolver):
    implicit_this = True
    has_overloads = True
    basic: ClassVar[BasicTypes]
    implicit_parameter: ClassVar[bool] = False
    """A lambda that declares no parameter may still take one."""

    # Types

    def outlined(self, name: str) -> Value:
        """Return an instance of a type that comes with the language."""
        return self.instance(self.library(name, TYPE))

    def outlined_name(self, value: Value) -> str:
        return self.definition(value).name if value.file < 0 and value.kind in TYPES else ""

    @remembered(UNSURE)
    def suitability(self, given: Value, wanted: Value) -> int:
        return conversions.rank(self, given, wanted)

    def inherited(self, type: Value) -> list[Value]:
        if type.kind != "enum":
            return super().inherited(type)
        enum = self.outlined(self.basic.enum).with_arguments((self.instance(type),))
        return [*(each for each in super().inherited(type) if each.kind != "struct"), enum]

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name in (ARITHMETIC, SUM):
            return self._arithmetic([self.expanded(each) for each in operands], name == SUM)
        return self._common(alternatives(operands[0]))

    def _arithmetic(self, operands: Sequence[Value], is_sum: bool) -> Value:
        names = [self.outlined_name(each) for each in operands]
        if self.basic.string in (names if is_sum else names[:1]):
            return self.outlined(self.basic.string)
        if all(name in self.basic.numbers for name in names):
            return self.outlined(max(*names, "int", key=self.basic.numbers.index))
        is_collection = operands[0].file < 0 and operands[0].arguments
        return operands[0] if is_collection else UNKNOWN

    def _common(self, options: Sequence[Value]) -> Value:
        """An alternative that is not known is taken to agree with the others."""
        known = [self.expanded(each) for each in options if each.kind != "unknown"]
        known = [each for each in known if each.kind != EXTERNAL or each.role == INSTANCE]
        for shared in self.supertypes(known[0]) if known else ():
            if all(self.is_subtype(each, shared) for each in known[1:]):
                return self.instance(shared) if shared.kind in TYPES else shared
        return UNKNOWN

    def part(self, whole: Value, name: str) -> Value:
        """A pair or a record can be taken apart by position."""
        whole = self.expanded(whole)
        if not name.isdecimal() or whole.kind not in TYPES:
            return super().part(whole, name)
        if whole.file < 0 and len(whole.arguments) > max(1, int(name)):
            return whole.arguments[int(name)]
        components = self.definition(whole).parameters
        return super().part(whole, components[int(name)] if int(name) < len(components) else name)

    # Members

    def member(self, value: Value, name: str, use: int) -> Value | None:
        """A private member is not inherited."""
        found = super().member(value, name, use)
        is_hidden = found and value.kind in TYPES and not self.can_reach(value.file, found)
        return None if is_hidden else found

    def can_reach(self, file: int, member: Value) -> bool:
        if member.file == file or member.file <= 0 or member.position < 0:
            return True
        if not self.definition(member).flags & PRIVATE:
            return True
        owner = self.tree.unit(member.file).value(self.definition(member).parent)
        return owner.kind in TYPES and any(each.file == file for each in self.parts(owner))

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        if holder.kind == "unknown":
            return self._for_any_value(file, name, use) or self._doubtful(file, name, use)
        if found := self.member_from(file, holder, name, use):
            return found
        if use == TYPE:
            is_outside = holder.file < 0 or (holder.kind == EXTERNAL and not holder.role)
            return self.library(name, TYPE) if is_outside else self.missing(holder, name)
        if holder.kind == NAMESPACE:
            return self.missing(holder, name)
        return (
            self.member(self.outlined(self.basic.top), name, use)
            or self.extension_on(file, holder, name, use)
            or self.missing(holder, name)
        )

    def member_from(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        """Like `member`, where it matters which file asks."""
        return self.member(holder, name, use)

    def missing(self, holder: Value, name: str) -> Value:
        while holder.kind in (PARAMETER, INTERSECTION) and holder.arguments[0].kind != "unknown":
            holder = holder.arguments[0]
        return super().missing(holder, name)

    def types_only(self, found: Value | None) -> Value | None:
        """Importing a namespace does not bring the namespaces in it into scope."""
        return None if found and found.kind == NAMESPACE else found

    # Extensions

    def extended(self, extension: Value) -> Value:
        return self._extended(extension.file, extension.position)

    @remembered(UNKNOWN)
    def _extended(self, file: int, position: int) -> Value:
        return self.evaluate(file, self.tree.unit(file).definitions[position].receiver)

    @remembered(())
    def extensions(self, file: int, name: str, use: int) -> Sequence[Value]:
        """Return the extensions of a name that a file sees: its own, others', the outline's."""
        found = [each for each in self.exported(keys.extension_name(name)) if each.file != file]
        found = [each for each in found if self.sees_extension(file, each)]
        own = self._extensions_in(file).get(name, ())
        return self.suited([*own, *found, *self._outlined_extensions.get(name, ())], use)

    @remembered({})
    def _extensions_in(self, file: int) -> dict[str, list[Value]]:
        unit = self.tree.unit(file)
        found: dict[str, list[Value]] = {}
        for position, each in enumerate(unit.definitions):
            if each.flags & EXTENSION:
                found.setdefault(each.name, []).append(unit.value(position))
        return found

    @cached_property
    def _outlined_extensions(self) -> dict[str, list[Value]]:
        found: dict[str, list[Value]] = {}
        for unit in self._library_units:
            for position, each in enumerate(unit.definitions):
                if each.flags & EXTENSION:
                    found.setdefault(each.name, []).append(unit.value(position))
        return found

    def extension_on(self, file: int, receiver: Value, name: str, use: int) -> Value | None:
        """Return an extension that suits a value, or an open value if one of the project's may."""
        ranked = [
            (self.suitability(receiver, self.extended(each)), each)
            for each in self.extensions(file, name, use)
        ]
        rank, best = max(ranked, key=lambda pair: pair[0], default=(MISFIT, None))
        if rank > UNSURE:
            return best
        is_open = any(rank == UNSURE and each.file > 0 for rank, each in ranked)
        return self._doubtful(file, name, use) if is_open else None

    def _doubtful(self, file: int, name: str, use: int) -> Value:
        """Other files do not know of private extensions, so here they are named as possible."""
        if self._has_member_for(name, use):
            return UNKNOWN
        private = [each for each in self.extensions(file, name, use) if each.file > 0]
        private = [each for each in private if self.may_mean(each, use)]
        return Value(CHOICE, arguments=(*private, UNKNOWN)) if private else held(UNKNOWN)

    @remembered(True)
    def _has_member_for(self, name: str, use: int) -> bool:
        return any(self.may_mean(each, use) for each in self.exported(keys.member_name(name)))

    def may_mean(self, member: Value, use: int) -> bool:
        """Tell whether such a use of a member's name, on an unknown value, may well mean it."""
        return use == CALL or member.kind not in FUNCTIONS

    def _for_any_value(self, file: int, name: str, use: int) -> Value | None:
        """What every value has needs no receiver, unless the project has such a member too."""
        if self.exported(keys.member_name(name)):
            return None
        found = self.member(self.outlined(self.basic.top), name, use)
        return found or self.extension_on(file, UNKNOWN, name, use)

    # Calls

    def constructor(self, type: Value) -> Value | None:
        return next(iter(self._constructors(type)), None)

    def _constructors(self, type: Value) -> list[Value]:
        """The parameters in a class's head make the class a constructor of its own."""
        unit, definition = self.tree.unit(type.file), self.definition(type)
        found = []
        if definition.parameters:
            found.append(Value("method", type.file, type.position, arguments=type.arguments))
        for name in (self._plain_name(type), *self.constructor_names):
            positions = unit.members.get((type.position, name), ())
            found += [unit.value(at).with_bindings(self.type_arguments(type)) for at in positions]
        return [each for each in found if each.kind == "method"]

    def _plain_name(self, type: Value) -> str:
        """A language may look a generic type up with its number of parameters after a backtick."""
        return self.definition(type).name.partition("`")[0]

    def as_called(self, function: Value, call: Call) -> Call:
        """Return a call with its arguments as a function's parameters count them."""
        return call

    def with_first_as_receiver(self, call: Call) -> Call:
        """Return the call of an extension that is written as that of a static method."""
        if not call.given:
            return call._replace(given=-1)
        first, argument = call.argument(0), call.argument
        return Call(
            first, call.given - 1, lambda at: argument(at + 1), call.keywords[1:], call.file
        )

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        if AS_VALUE in call.keywords:
            return self._passed_as_value(function, call)
        if best := self.applicable(function, call):
            return best
        # No known conversion fits. That is either a user-defined one, or an outside overload.
        is_member = function.kind == "method" and not self.definition(function).flags & EXTENSION
        if not is_member or self._may_inherit_from_outside(function, call):
            return []
        group = next(self._groups(function, call))
        return self.distinct([each for each in group if overloads.takes(self, each, call)])

    def applicable(self, function: Value, call: Call, has_rivals: bool = False) -> Sequence[Value]:
        """Return the best of a function's overloads that the arguments may fit."""
        for group in self._groups(function, call):
            if len(group) == 1 and not has_rivals and self._is_only_meaning(group[0], call):
                return group if overloads.takes(self, group[0], call) else []
            if best := overloads.most_specific(self, group, call):
                is_extension = self.definition(best[0]).flags & EXTENSION
                return self._with_doubt(best, call) if is_extension else best
        return []

    def _groups(self, function: Value, call: Call) -> Iterator[Sequence[Value]]:
        """Type arguments that are written out go to every candidate."""
        is_explicit = function.arguments and self.definition(function).kind not in TYPES
        for group in self.candidates(function, call):
            yield (
                [each.with_arguments(function.arguments) for each in group]
                if is_explicit
                else group
            )

    def candidates(self, function: Value, call: Call) -> Iterator[Sequence[Value]]:
        """Yield groups of overloads. The first group with one that takes the call has it."""
        definition = self.definition(function)
        unit = self.tree.unit(function.file)
        owner = unit.value(function.position if definition.kind in TYPES else definition.parent)
        if owner.kind in TYPES and (
            definition.kind in TYPES
            or definition.name in (self._plain_name(owner), *self.constructor_names)
        ):
            given = function.arguments or tuple(value for _, value in function.bindings)
            yield self._constructors(owner.with_arguments(given))
            return
        if not definition.flags & EXTENSION:
            found = self.overloads(function.with_arguments(()), call.receiver)
            found = [each for each in found if self.can_reach(call.file, each)]
            yield self.suited(found, CALL)
        if call.receiver is not None or definition.flags & EXTENSION:
            extensions = self.extensions(call.file, definition.name, CALL)
            yield [each for each in extensions if each.kind in FUNCTIONS and each.file > 0]
            yield [each for each in extensions if each.kind in FUNCTIONS and each.file < 0]

    def _is_only_meaning(self, function: Value, call: Call) -> bool:
        """Then the arguments need not be worked out."""
        definition = self.definition(function)
        if definition.flags & EXTENSION or self.extensions(call.file, definition.name, CALL):
            return False
        if function.kind != "method":
            return function.file < 0 or not definition.name[:1].isupper()  # It may hide a class.
        return function.file < 0 or not self._may_inherit_from_outside(function, call)

    def _may_inherit_from_outside(self, function: Value, call: Call) -> bool:
        if function.kind != "method" or self.definition(function).flags & (STATIC | PRIVATE):
            return False
        holder = call.receiver or self.owner(function.bare())
        return any(each.file <= 0 and each.kind != "interface" for each in self.supertypes(holder))

    def _with_doubt(self, best: Sequence[Value], call: Call) -> Sequence[Value]:
        """An extension is not certain while the receiver may be of another type."""
        receiver = self.as_called(best[0], call).receiver or UNKNOWN
        is_sure = len(best) > 1 or self.suitability(receiver, self.extended(best[0])) > UNSURE
        return best if is_sure or receiver != call.receiver else [*best, UNKNOWN]

    def _passed_as_value(self, function: Value, call: Call) -> Sequence[Value]:
        wanted = self.signature(call.argument(0))[1:]
        group = next(filter(None, self.candidates(function, call)), [function])
        if len(group) == 1:
            return group
        if not self.signature(call.argument(0)):
            return self.distinct(group)
        bound = Call(call.receiver, len(wanted), wanted.__getitem__, (), call.file)
        unbound = Call(call.receiver, len(wanted[1:]), wanted[1:].__getitem__, (), call.file)
        if call.receiver is None or call.receiver.role:
            return overloads.most_specific(self, group, bound)
        static = [each for each in group if self.definition(each).flags & STATIC]
        return overloads.most_specific(self, static, bound) or overloads.most_specific(
            self, group, unbound
        )

    def distinct(self, functions: Sequence[Value]) -> list[Value]:
        """Leave out each function that an earlier one overrides."""
        found: dict[tuple[Value, ...], Value] = {}
        for each in functions:
            found.setdefault(self.signature(each)[1:], each)
        return list(found.values())
