"""Names in Java and Kotlin, and how each language sees the other's definitions."""

import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph.expressions import CALL, CALLED, ELEMENT, INDEXED, TYPE, VALUE
from sourcette.stages.graph.facts import (
    EVERYTHING,
    EXTENSION,
    FILE,
    FUNCTIONS,
    NAMESPACE,
    TYPES,
    VARIABLES,
    Import,
    dotted,
)
from sourcette.stages.graph.languages.jvm.extraction import (
    EXPECTS,
    RENAMED,
    accessor_key,
    accessor_names,
)
from sourcette.stages.graph.languages.jvm.receivers import COMPANION, FACADE, SPECIALS
from sourcette.stages.graph.parsing.nominal import AS_VALUE
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.conversions import BasicTypes
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.nominal import NominalResolver
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CHOICE,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    UNBOUND,
    UNKNOWN,
    Value,
    held,
)

_FROM_FIRST_TYPE = re.compile(r"\.[A-Z].*")
_ACCESSOR = "accessor"
"""As a value's name: a field that is called like a method, or a getter that is read as a field."""
_BOXES = {
    **{each: each.capitalize() for each in ("boolean", "byte", "short", "long", "float", "double")},
    "char": "Character",
    "int": "Integer",
}
_KOTLIN_PRIMITIVES = ("Boolean", "Byte", "Short", "Long", "Float", "Double")
"""Java has classes of these names."""


class Resolution(NominalResolver):
    ecosystem = "jvm"
    libraries = ("java.java", "kotlin.kt")
    constructor_names = ("constructor",)
    implicit_parameter = True
    basic = BasicTypes(
        top="Object",
        string="String",
        array="_array_",
        enum="Enum",
        numbers=("byte", "short", "char", "int", "long", "float", "double"),
        final={*_BOXES, *_BOXES.values(), "String", "Class", "_array_"},
        boxes=_BOXES,
    )

    def is_java(self, file: int) -> bool:
        if file < 0:
            return file == self._library_units[0].file
        return self.tree.path(file).endswith(".java")

    def fields_override(self, file: int) -> bool:
        """A field of Java's only hides another."""
        return not self.is_java(file)

    # Imports

    def target(self, file: int, entry: Import) -> Target:
        name, whole = entry.specifier, entry.name == EVERYTHING
        if found := (whole and self.files_in(name)) or self.declaring(file, name):
            return found
        package = _FROM_FIRST_TYPE.sub("", name)
        if package == name and not whole:
            package = name.rpartition(".")[0] or name
        return [] if self.files_in(package) else package  # Generated code, if it is ours.

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        found = self.find_path(file, entry.specifier, use)
        if found is None and use == VALUE:  # As in the statement itself.
            found = self.find_path(file, entry.specifier, CALL)
            overloads = self.suited(self.exported(entry.specifier), CALL)
            if len({each.file for each in overloads}) > 1:
                return Value(CHOICE, arguments=tuple(overloads))
        if found is None and use != TYPE:
            holder_name, _, name = entry.specifier.rpartition(".")
            if holder := self.find_path(file, holder_name):
                found = self.member_from(file, holder, name, CALL)
                found = found or self._extension_in(holder, name)
        return found

    def _extension_in(self, holder: Value, name: str) -> Value | None:
        if holder.kind not in TYPES:
            return None
        found = self._extensions_in(holder.file).get(name, ())
        inside = (each for each in found if self.definition(each).parent == holder.position)
        return next(inside, None)

    def imported_from_outside(self, entry: Import) -> Value:
        function = self.library(entry.specifier.rpartition(".")[2], CALL)
        return function if function.kind in FUNCTIONS else super().imported_from_outside(entry)

    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        if "." in name:  # A part of an import.
            return self.find_path(file, name) or held(UNKNOWN)
        if name in _KOTLIN_PRIMITIVES and not self.is_java(file):
            own = file > 0 and self.lookup(file, scope, name, use)
            return own or self.library(name.lower(), TYPE)
        found = super().meaning(file, scope, name, use)
        is_alias = found.file < 0 and found.kind == "type"
        is_plain = is_alias and not self.definition(found).type_parameters
        meant = self.expanded(found) if is_alias else found
        return meant.with_role("") if is_plain else meant.bare() if is_alias else found

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        found = super().lookup(file, scope, name, use)
        if use != CALL or (found and found.kind in FUNCTIONS) or not self.is_java(file):
            return found
        unit = self.tree.unit(file)
        while scope != FILE:
            if unit.definitions[scope].kind in TYPES and (
                generated := self.member_from(file, unit.value(scope), name, use)
            ):
                return generated
            scope = unit.definitions[scope].parent
        return found

    def own(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """An import hides a class of the file's own. That of a function hides no class."""
        found = super().own(file, scope, name, use)
        if found == UNBOUND:
            return None
        unit = self.tree.unit(file)
        if found and found.kind in TYPES and found.file == file and (scope, name) in unit.aliases:
            return self.evaluate(file, unit.aliases[scope, name])
        return found

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        definitions = self.tree.unit(file).definitions
        if scope == FILE and definitions and definitions[0].kind == NAMESPACE:
            # From a named package, only other packages can be seen at the top.
            return self.find(file, name, use) if self.is_namespace(name) else None
        found = self.find(file, dotted(self.prefix(file, scope), name), use)
        found = found if scope == FILE else self.types_only(found)
        return found or self.types_only(super().outer(file, scope, name, use))

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        values = [each for each in values if self.can_reach(file, each)]
        found = super().closest(file, values)
        if found == UNBOUND and (common := [v for v in values if self._expects(v.file)]):
            return common[0]
        if found == UNBOUND and all(each.kind in FUNCTIONS for each in values):
            return values[0]  # They are overloads, among which the call chooses.
        return found

    def _expects(self, file: int) -> bool:
        return EXPECTS in self.tree.unit(file).notes

    def suited(self, values: list[Value], use: int) -> list[Value]:
        """Only a call means a function. It means a variable only if that holds a function."""
        if values and values[0].kind == FACADE:
            return values
        if use == VALUE:
            values = [each for each in values if each.kind not in FUNCTIONS]
        values = super().suited(values, use)
        if use == CALL and values and values[0].kind in VARIABLES:
            return [each for each in values if self._holds_function(each)]
        return values

    def _holds_function(self, variable: Value) -> bool:
        if variable.file < 0 or self.is_java(variable.file):
            return False
        held = self.expanded(self.content(variable))
        return held.kind in (CALLABLE, INTERSECTION) or bool(self.member(held, CALLED, CALL))

    def implicit_receiver(
        self, file: int, receivers: Sequence[Value], name: str, scope: int, use: int
    ) -> Value | None:
        is_open = False
        for each in receivers:
            if each.kind == "unknown":
                is_open = True
            elif each.kind != "nothing" and (
                self.member_from(file, each, name, use)
                or self.member(self.outlined("Object"), name, use)
                or (self.extension_on(file, each, name, use) or UNKNOWN).file
            ):
                return each
        if is_open and self.meaning(file, scope, name, use).kind in ("unknown", EXTERNAL):
            return None if self.lookup(file, scope, name, use) else UNKNOWN
        return None

    # Members

    def member(self, value: Value, name: str, use: int) -> Value | None:
        """The members of a companion object are reached through its class and that one's heirs."""
        if value.kind == FACADE:
            return self._at_top(value.file, name, use)
        if value.kind not in TYPES or value.file < 0 or value.role or name == COMPANION:
            return super().member(value, name, use)
        for type in self.supertypes(value) if use != TYPE else [value]:
            is_own = type.kind in TYPES and type.file > 0
            companion = self.own(type.file, type.position, COMPANION, TYPE) if is_own else None
            if companion and (found := super().member(self.instance(companion), name, use)):
                return found
        return super().member(value, name, use)

    def _at_top(self, file: int, name: str, use: int) -> Value | None:
        """Return what a Kotlin file has at its top, which Java sees as members of a class."""
        unit = self.tree.unit(file)
        top = 0 if unit.definitions and unit.definitions[0].kind == NAMESPACE else FILE
        found = self.own(file, top, accessor_key(name), VALUE) if use == CALL else None
        extensions = self._extensions_in(file).get(name, ())
        return found or self.defined(unit, top, name, use) or next(iter(extensions), None)

    def member_from(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        if not self.is_java(file):
            return self.member(holder, name, use) or self._getter(holder, name, use)
        if use == VALUE and name == "INSTANCE" and holder.kind in TYPES and not holder.role:
            return self.member(holder, name, use) or held(self.instance(holder))
        found = self.member(holder, name, use)
        if use != CALL or (found and found.kind in FUNCTIONS):
            return found
        return self._accessor(holder, name)

    def _accessor(self, holder: Value, name: str) -> Value | None:
        """Return what the compiler generates a method of this name for."""
        key = accessor_key(name)
        found = self.member(holder, key, VALUE)
        return found._replace(name=_ACCESSOR) if found and found.kind in VARIABLES else found

    def _getter(self, holder: Value, name: str, use: int) -> Value | None:
        """Kotlin reads a Java getter as a property, and refers to a property with `Type::name`."""
        if use == CALL:
            is_type = holder.kind in TYPES and not holder.role
            found = self.member(holder, name, VALUE) if is_type else None
            return found._replace(name=_ACCESSOR) if found and found.kind == "field" else None
        found = self.member(holder, accessor_names(name)[0], CALL) if use == VALUE else None
        if found and found.kind == "method" and (found.file < 0 or self.is_java(found.file)):
            return found._replace(name=_ACCESSOR)
        return None

    def content(self, value: Value) -> Value:
        if value.kind == "method" and value.name == _ACCESSOR:
            return self.signature(value)[0]
        if value.kind in VARIABLES and value.name == _ACCESSOR:
            return Value(CALLABLE, arguments=(super().content(value),))
        return super().content(value)

    def part(self, whole: Value, name: str) -> Value:
        """`x[i]` calls `get`, and a loop calls `iterator`."""
        found = super().part(whole, name)
        operator = {INDEXED: "get", ELEMENT: "iterator"}.get(name)
        if found.kind != "unknown" or not operator or whole.kind == "unknown":
            return found
        method = self.member(whole, operator, CALL)
        if not method or method.kind != "method":
            return found
        given = self.signature(method)[0]
        return given if name == INDEXED else super().part(given, ELEMENT)

    def narrowed(self, value: Value, type: Value) -> Value:
        """After a smart cast a value has the members of both types."""
        if self.is_subtype(value, type):
            return value
        if value.kind not in TYPES or value.file < 0 or self.is_subtype(type, value):
            return type
        return Value(INTERSECTION, arguments=(type, value))

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        meaning = SPECIALS.get(name)
        return meaning(self, operands) if meaning else super().special(file, name, operands)

    # Calls

    def extensions(self, file: int, name: str, use: int) -> Sequence[Value]:
        return () if self.is_java(file) else super().extensions(file, name, use)

    def sees_extension(self, file: int, extension: Value) -> bool:
        if not self.can_reach(file, extension):
            return False
        definition = self.definition(extension)
        parent = self.tree.unit(extension.file).value(definition.parent)
        home = self.prefix(extension.file, definition.parent)
        imported = self._imported_names(file)
        if dotted(home, definition.name) in imported or dotted(home, EVERYTHING) in imported:
            return True
        return parent.kind in TYPES and parent[:3] in self._inherited_in(file)

    @remembered(frozenset())
    def _imported_names(self, file: int) -> frozenset[str]:
        unit = self.tree.unit(file)
        has_package = unit.definitions and unit.definitions[0].kind == NAMESPACE
        package = dotted(self.prefix(file, 0) if has_package else "", EVERYTHING)
        return frozenset({package, *(dotted(each.specifier, each.name) for each in unit.imports)})

    @remembered(frozenset())
    def _inherited_in(self, file: int) -> frozenset[tuple[object, ...]]:
        """Return the supertypes of a file's types, whose member extensions it can use."""
        unit = self.tree.unit(file)
        types = [unit.value(at) for at, each in enumerate(unit.definitions) if each.bases]
        return frozenset(each[:3] for type in types for each in self.lineage(type))

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        definition = self.definition(function)
        rivals = [] if AS_VALUE in call.keywords else list(self._further_out(function, call))
        for each, receiver in [(function, call.receiver), *rivals] if rivals else ():
            if best := self.applicable(each, call._replace(receiver=receiver), has_rivals=True):
                return best
        best = super().best_overloads(function, call)
        if function.file < 0 or self.is_java(function.file):
            return best
        if not self.is_java(call.file):
            is_factory = not best and function.kind == "function"
            made = is_factory and self.find(call.file, definition.qualified_name, TYPE)
            return [made] if made else [self._override(each, function, call) for each in best]
        best = [f for f in best if f.position not in self.tree.unit(f.file).notes.get(RENAMED, ())]
        accessor = not best and call.receiver and self._accessor(call.receiver, definition.name)
        return [accessor] if accessor else best or [function]

    def _further_out(self, function: Value, call: Call) -> Iterator[tuple[Value, Value | None]]:
        """Yield what a plain name means if the arguments do not fit its nearest meaning."""
        if call.implicit is None or call.receiver is None:
            return
        (scope, receivers), name = call.implicit, self.definition(function).name
        for receiver in receivers:
            if receiver != call.receiver and receiver.kind not in ("unknown", "nothing"):
                found = self.access(call.file, receiver, name, CALL)
                if found.kind in FUNCTIONS:
                    yield found.with_arguments(function.arguments), receiver
        definitions = self.tree.unit(call.file).definitions
        while scope != FILE and definitions[scope].kind != NAMESPACE:
            companion = self.own(call.file, scope, COMPANION, TYPE)
            if (
                companion
                and (found := self.access(call.file, companion, name, CALL)).kind == "method"
            ):
                yield found.with_arguments(function.arguments), companion
            scope = definitions[scope].parent
        at_top = self.in_scope(call.file, scope, name, CALL)
        if at_top and at_top.kind in FUNCTIONS:
            yield at_top.with_arguments(function.arguments), None

    def _override(self, chosen: Value, nearest: Value, call: Call) -> Value:
        """An override inherits default values, so it takes each call that its original takes."""
        if chosen.kind != "method" or call.given >= len(self.definition(chosen).parameters):
            return chosen
        wanted = self.signature(chosen)[1:]
        group = next(self.candidates(nearest, call))
        return next((each for each in group if self.signature(each)[1:] == wanted), chosen)

    def candidates(self, function: Value, call: Call) -> Iterator[Sequence[Value]]:
        definition = self.definition(function)
        if definition.flags & EXTENSION and self.is_java(call.file):
            yield self._extensions_in(function.file)[definition.name]
            return
        owner = self.tree.unit(function.file).value(definition.parent)
        receiver = call.receiver
        is_companion = receiver and not receiver.role and receiver[:3] != owner[:3]
        yield from super().candidates(
            function, call._replace(receiver=None) if is_companion else call
        )

    def as_called(self, function: Value, call: Call) -> Call:
        """Java passes an extension its receiver as the first argument."""
        is_static = self.definition(function).flags & EXTENSION and self.is_java(call.file)
        return self.with_first_as_receiver(call) if is_static else call

    def result(self, callee: Value, call: Call) -> Value:
        if callee.kind == INTERSECTION or callee.kind in VARIABLES:
            function = self.expanded(self.content(callee))
            callee = function.arguments[0] if function.kind == INTERSECTION else callee
        return super().result(callee, call)

    def call_operator(self, value: Value) -> Value | None:
        """Only an interface has a method that a lambda can stand for."""
        found = super().call_operator(value)
        is_operator = found and found.kind == "method" and self.definition(found).name == "invoke"
        return (
            found if value.kind == "interface" or (is_operator and value.role == INSTANCE) else None
        )
