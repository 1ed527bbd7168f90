"""Choosing among Swift's functions of one name: by labels first, and then by types."""

from collections.abc import Hashable, Sequence

from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import FUNCTIONS, TYPES
from sourcette.stages.graph.languages.swift.labels import (
    AWAITED,
    implicit_members,
    match,
    split_name,
)
from sourcette.stages.graph.languages.swift.modules import Modules
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    EXTERNAL,
    INSTANCE,
    PARAMETER,
    UNKNOWN,
    Value,
)

_VALUE_TYPES = frozenset({"String", "Int", "Bool", "Data", "Date", "URL", "URLRequest", "UUID"})
"""Outside types that are known to be neither protocols nor aliases."""


def _identity(type: Value) -> Hashable:
    if type.kind == PARAMETER:
        return PARAMETER, _identity(type.arguments[0])
    return type[:3], type.name, tuple(map(_identity, type.arguments))


class Overloads(Modules):
    def parameters_for(self, function: Value, labels: Sequence[str]) -> list[int] | None:
        """Return the parameter that takes each argument, or None if the labels do not fit."""
        needs = self.tree.unit(function.file).notes["needs"][str(function.position)]

        def takes_closure(at: int) -> bool:
            return self.may_be_function(self._types(function)[at])

        return match(labels, self.definition(function).parameters, needs, takes_closure)

    def _types(self, function: Value) -> list[Value]:
        return [self.expanded(each) for each in self.signature(function)[1:]]

    def shape(self, member: Value) -> Hashable:
        """Return what a member has in common with those that it overrides or hides."""
        if member.kind not in FUNCTIONS:
            return ()
        labels = tuple(self.definition(member).parameters)
        return labels, tuple(map(_identity, self._types(member)))

    def can_override(self, method: Value, inherited: Value) -> bool:
        return self.definition(method).parameters == self.definition(inherited).parameters

    def is_value_type(self, type: Value) -> bool:
        return type.kind in ("struct", "enum") or type.name in _VALUE_TYPES

    def may_be_function(self, type: Value) -> bool:
        type = self.expanded(type)
        return type.kind not in TYPES and not self.is_value_type(type)

    def most_fitting(self, found: Sequence[Value], name: str, call: Call) -> Sequence[Value]:
        """Return the overloads that a call may mean. All of `found` fit its full name."""
        is_own = self.owner(found[0].bare()).node
        if len(found) == 1 and (found[0].file < 0 or is_own):
            return found
        labels, members = split_name(name)[1] or (), implicit_members(name)
        wanted = {
            each: [self._types(each)[at] for at in self.parameters_for(each, labels) or ()]
            for each in found
        }
        given = [
            UNKNOWN if member else self.expanded(call.argument(at))
            for at, member in enumerate(members[: call.given])
        ]
        left = [each for each in found if not any(map(self._misfits, given, wanted[each]))]
        if not left:  # Unless the type is the project's, the call means an outside overload.
            return found if is_own else ()
        left = [e for e in left if self._is(e, "async") == name.endswith(AWAITED)] or left
        for at, (argument, member) in enumerate(zip(given, members, strict=False)):
            types = {each: type for each in left for type in wanted[each][at : at + 1]}
            left = [e for e in types if self._is_exact(argument, member, types[e])] or left
        if len({tuple(map(_identity, wanted[each])) for each in left}) > 1:
            return left
        return self._plainest(left)

    def _plainest(self, left: list[Value]) -> list[Value]:
        """Choose among overloads that want the same types."""
        left = [each for each in left if not self._is(each, "disfavoured")] or left
        left = [each for each in left if not self.definition(each).type_parameters] or left
        fewest = min(len(self.definition(each).parameters) for each in left)
        return [each for each in left if len(self.definition(each).parameters) == fewest]

    def _is(self, function: Value, note: str) -> bool:
        return function.position in self.tree.unit(function.file).notes[note]

    def _is_exact(self, given: Value, implicit_member: str, wanted: Value) -> bool:
        if implicit_member:
            return bool(self.member(wanted, implicit_member, VALUE))
        if given.kind == CALLABLE:  # A closure that names no parameter may use `$0`.
            counts = (1, len(wanted.arguments))
            return wanted.kind == CALLABLE and len(given.arguments) in counts
        return given.role == INSTANCE and _identity(given) == _identity(wanted)

    def _misfits(self, given: Value, wanted: Value) -> bool:
        """Tell whether a value surely cannot be passed for a parameter."""
        if wanted.kind == PARAMETER:
            wanted = self.expanded(wanted.arguments[0])
        if given.kind == CALLABLE:
            return wanted.name in _VALUE_TYPES
        if given.role != INSTANCE or (given.kind == EXTERNAL and not self.is_value_type(given)):
            return False
        if wanted.kind == CALLABLE or self.is_subtype(given, wanted):
            return False  # The first may be an autoclosure.
        if any(each.name.startswith("ExpressibleBy") for each in self.supertypes(wanted)):
            return False
        if given.file < 0 and wanted.file < 0:
            return False  # An array literal may be a set.
        return wanted.file > 0 or self.is_value_type(wanted)
