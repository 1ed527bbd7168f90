"""What Dart's names and members mean.

A plain name is first looked for in the text around it, as far as the library's imports. Only then
is it a member that `this` inherits, or that an extension gives it.
"""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import CALL, INDEXED, TYPE, VALUE
from sourcette.stages.graph.facts import FILE, PROPERTY, STATIC, TYPES
from sourcette.stages.graph.languages.dart.declarations import CONSTRUCTOR, IMPORTS, SETTER
from sourcette.stages.graph.languages.dart.expressions import STATICS, SUPERCLASS, WRITE
from sourcette.stages.graph.languages.dart.libraries import Libraries
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.conversions import BasicTypes
from sourcette.stages.graph.resolving.generics import unify
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.nominal import NominalResolver
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    EXTERNAL,
    UNKNOWN,
    Value,
    held,
    space,
)

_LOOKUPS = ("read", "watch", "of", "get", "find")
"""Flutter's packages give an object by its type under these names, as in `context.read<Cart>()`."""


class Resolution(Libraries):
    libraries = ("dart.dart",)
    basic = BasicTypes(
        top="Object",
        string="String",
        array="List",
        enum="Enum",
        numbers=("int", "double"),
        final=("String", "int", "double", "bool"),
        boxes={},
    )

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name == SUPERCLASS:
            bases = self.bases(operands[0]) if operands[0].kind in TYPES else []
            operands = [next((each for each in bases if each.kind != "trait"), UNKNOWN)]
        elif name != STATICS:
            return super().special(file, name, operands)
        type = self.expanded(operands[0])
        return type.with_role("") if type.kind in (*TYPES, EXTERNAL) else UNKNOWN

    # Plain names

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        unit, this = self.tree.unit(file), None
        while scope != FILE:
            each = unit.definitions[scope]
            if each.kind in TYPES:
                if found := self.defined(unit, scope, name, use):
                    return found
                this = self._this_in(file, scope)
            scope = each.parent
        found = self.in_scope(file, FILE, name, use)
        if found or this is None or use == TYPE:
            return found
        if inherited := self.member(this, name, use):
            return None if self._is_static(inherited) else inherited
        if self.extensions(file, name, use):
            return self.extension_on(file, this, name, use)
        return None

    def _this_in(self, file: int, position: int) -> Value:
        unit = self.tree.unit(file)
        if unit.definitions[position].kind != "module":
            return self.instance(unit.value(position))
        members = [at for at in unit.children.get(position, ()) if unit.definitions[at].receiver]
        return self.extended(unit.value(members[0])) if members else UNKNOWN

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        library = self.library_of(file)
        if name in self._prefixes(library):
            return space(name, library)
        return self.in_library(library, name, use) or self.in_imports(library, "", name, use)

    @remembered(frozenset())
    def _prefixes(self, library: int) -> frozenset[str]:
        return frozenset(e.name for e in self.tree.unit(library).imports if e.form == IMPORTS)

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        found = self.in_imports(namespace.file, namespace.name, name, use)
        return found or self.library(name, use)

    def suited(self, values: list[Value], use: int) -> list[Value]:
        """Only its class leads to a constructor, and only an assignment to a setter."""
        usable = []
        for each in values:
            flags = self.definition(each).flags if each.kind in ("method", "function") else 0
            is_other_accessor = flags & PROPERTY and bool(flags & SETTER) != (use == WRITE)
            if not flags & CONSTRUCTOR and not is_other_accessor:
                usable.append(each)
        return super().suited(usable, VALUE if use == WRITE else use)

    # Members

    def _is_static(self, member: Value) -> bool:
        return member.kind in ("method", "field") and bool(self.definition(member).flags & STATIC)

    def can_reach(self, file: int, member: Value) -> bool:
        if min(file, member.file) <= 0 or member.position < 0 or member.file == file:
            return True
        is_private = self.definition(member).name.startswith("_")
        return not is_private or self.library_of(file) == self.library_of(member.file)

    def member(self, value: Value, name: str, use: int) -> Value | None:
        """A private member is inherited, also through the classes of other libraries."""
        return super(NominalResolver, self).member(value, name, use)

    def member_from(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        if holder.kind == "type" and not holder.role:
            holder = self.special(file, STATICS, [holder])
        if holder.kind in TYPES and not holder.role:
            if found := self._constructor(holder, name):
                return found
            if holder.kind == "enum" and name == "values":
                return held(self.outlined("List").with_arguments((self.instance(holder),)))
        found = self.member(holder, name, use)
        return found if found and self.can_reach(file, found) else None

    def fields_override(self, file: int) -> bool:
        return True

    def fields_are_methods(self, file: int) -> bool:
        return True

    def may_mean(self, member: Value, use: int) -> bool:
        return True

    def content(self, value: Value) -> Value:
        """A getter can also stand at the top of a library, or in a generic extension."""
        is_getter = value.kind == "function" and self.definition(value).flags & PROPERTY
        return self.type_of(value.file, value.position) if is_getter else super().content(value)

    def part(self, whole: Value, name: str) -> Value:
        operator = self.member(whole, "[]", CALL) if name == INDEXED else None
        if operator and operator.kind == "method":
            return self.signature(operator)[0]
        return super().part(whole, name)

    # Extensions

    def sees_extension(self, file: int, extension: Value) -> bool:
        library = self.library_of(file)
        if self.library_of(extension.file) == library:
            return True
        definitions = self.tree.unit(extension.file).definitions
        name = definitions[definitions[extension.position].parent].name
        is_public = self.can_reach(file, extension) and not name.startswith("<")
        return is_public and self.imports(library, extension.file, name, None)

    def extension_on(self, file: int, receiver: Value, name: str, use: int) -> Value | None:
        """The extension on the most specific type wins. If several are as close, each may."""
        if receiver.kind == EXTERNAL and not receiver.role and receiver.name[:1].isupper():
            return None  # That is a class, and no value.
        best = super().extension_on(file, receiver, name, use)
        if best is None or not best.file:
            return best
        rank = self.suitability(receiver, self.extended(best))
        found = self.extensions(file, name, use)
        equals = [e for e in found if self.suitability(receiver, self.extended(e)) == rank]
        equals = [self._applied_to(receiver, each) for each in equals]
        return Value(CHOICE, arguments=tuple(equals)) if len(equals) > 1 else equals[0]

    def _applied_to(self, receiver: Value, extension: Value) -> Value:
        bindings: dict[str, Value] = {}
        unify(self, self.extended(extension), receiver, bindings)
        return extension.with_bindings(tuple(bindings.items()))

    # Calls

    def _constructor(self, type: Value, name: str) -> Value | None:
        unit = self.tree.unit(type.file)
        for position in unit.members.get((type.position, name), ()):
            if unit.definitions[position].flags & CONSTRUCTOR:
                return unit.value(position).with_arguments(type.arguments)
        return None

    def constructor(self, type: Value) -> Value | None:
        return self._constructor(type, self.definition(type).name)

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        return [function]

    def call_operator(self, value: Value) -> Value | None:
        found = self.member(value, "call", CALL) if value.role else None
        return found if found and found.kind == "method" else None

    def external_result(self, callee: Value, call: Call) -> Value:
        """What starts with a capital is a class."""
        if callee.name in _LOOKUPS and len(callee.arguments) == 1:
            return callee.arguments[0]
        return self.instance(callee) if callee.name[:1].isupper() and not callee.role else UNKNOWN
