"""Scala's members, calls, extensions and patterns. Other files are left to Java's resolver.

A class and its companion object have one name. A type means the class, and a value the object,
or the class if it has none, as the compiler then makes one.
"""

import re
from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, ELEMENT, TYPE, VALUE
from sourcette.stages.graph.facts import (
    EXTENSION,
    FILE,
    FUNCTIONS,
    IMPORT,
    NAMESPACE,
    TYPES,
    VARIABLES,
)
from sourcette.stages.graph.languages.scala.declarations import SELF_TYPE
from sourcette.stages.graph.languages.scala.expressions import FIRST_KNOWN
from sourcette.stages.graph.languages.scala.names import (
    ABOVE,
    CONVERSIONS,
    CURRIED,
    PARAMETERLESS,
    STANDARD,
)
from sourcette.stages.graph.languages.scala.patterns import ARGUMENTS, EXTRACTED, MATCHED
from sourcette.stages.graph.languages.scala.scopes import Scopes
from sourcette.stages.graph.resolving import calls, overloads
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.conversions import UNSURE
from sourcette.stages.graph.resolving.generics import is_generic, substitute, unify
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    CALLED_BY_NAME,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    PARAMETER,
    TUPLE,
    UNION,
    UNKNOWN,
    Value,
    external,
    held,
)

_BUILT_IN = re.compile(r"[-+*/%&|^<>]=?|[=!]=|&&|\|\||\+\+=?|<<|>>>?|:\+|\+:|:::?|->")
"""The operators that Scala's own types have, though the outline leaves them out."""
_OBJECT = "module"
_NO_ARGUMENTS = Call(None, 0, lambda _: UNKNOWN)


class Resolution(Scopes):
    # Names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        found = super().meaning(file, scope, name, use)
        if not self.is_scala(file):
            return found
        return self._as_used(found, use)

    def _as_used(self, found: Value, use: int) -> Value:
        if use == CALL and found.kind == _OBJECT and not self.member(found, "apply", CALL):
            return self._companion(found) or found
        if use != VALUE or found.kind not in FUNCTIONS:
            return found
        beside = self.namesakes(found._replace(name=""))
        plain = next((each for each in beside if not self.definition(each).required), None)
        return plain._replace(name=CALLED_BY_NAME) if plain else found

    def suited(self, values: list[Value], use: int) -> list[Value]:
        if not values or not self.is_scala(values[0].file):
            return super().suited(values, VALUE if use == IMPORT else use)
        types = [each for each in values if each.kind in TYPES and each.kind != _OBJECT]
        terms = [each for each in values if each.kind in (*VARIABLES, *FUNCTIONS, _OBJECT)]
        if use == TYPE:
            return types
        if use == IMPORT:
            return types or terms
        functions = [each for each in terms if each.kind in FUNCTIONS] if use == CALL else ()
        return list(functions) or terms or [each for each in types if each.kind != "type"]

    @remembered()
    def _companion(self, value: Value) -> Value | None:
        """Return the class of an object, or the object of a class."""
        unit, definition = self.tree.unit(value.file), self.definition(value)
        beside = map(unit.value, unit.members.get((definition.parent, definition.name), ()))
        types = [each for each in beside if each.kind in TYPES]
        return next((e for e in types if (e.kind == _OBJECT) != (value.kind == _OBJECT)), None)

    # Members

    def access(self, file: int, holder: Value, name: str, use: int) -> Value:
        if not self.is_scala(file):
            return super().access(file, holder, name, use)
        name = name.partition(ABOVE)[0]
        if holder.kind == EXTERNAL and holder.role != INSTANCE and name[:1].isupper():
            is_collection = holder.name in ("mutable", "immutable", "collection")
            return self.library(STANDARD + name, use) if is_collection else external(name)
        if holder.kind in TYPES and name == "copy" and not self.member(holder, name, CALL):
            return held(Value(CALLABLE, arguments=(holder,)))
        if _BUILT_IN.fullmatch(name) and (holder.file <= 0 or name in ("==", "!=")):
            found = self.member_from(file, holder, name, use)
            return found or (
                held(UNKNOWN) if holder.kind != "unknown" or name in ("==", "!=") else UNKNOWN
            )
        found = super().access(file, holder, name, use)
        is_value = holder.role or holder.kind in (_OBJECT, TUPLE, CALLABLE)
        if not found.file and is_value and holder.kind != "unknown" and use != TYPE:
            found = self._converted(file, holder, name, use) or found
        return self._as_used(found, use)

    @remembered()
    def _converted(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        """Return the member that a value has after the one implicit conversion that suits it."""
        found = []
        for each in self._conversions(file) if self.exported(keys.member_name(name)) else ():
            wanted = self.parameter_types(each.file, each.position)[0]
            # An outside type may have the member itself, so only a conversion made for it counts.
            is_meant = wanted.kind != PARAMETER or not (
                name[0].isalpha() and self._may_be_external(holder)
            )
            if is_meant and self.suitability(holder, wanted) > UNSURE:
                made = self._returned(each, Call(None, 1, lambda _: holder))
                found.append(self.member(made, name, use))
        members = {each.node: each for each in found if each and each.node}
        return next(iter(members.values())) if len(members) == 1 else None

    @remembered(())
    def _conversions(self, file: int) -> Sequence[Value]:
        in_sight = self._in_sight(file)
        return [e for e in self.exported(CONVERSIONS) if not in_sight.isdisjoint(self._homes(e))]

    def member_from(self, file: int, holder: Value, name: str, use: int) -> Value | None:
        """Java's methods need no brackets, and an enum's cases belong to its companion."""
        if name == "MODULE$" and holder.kind == _OBJECT:  # How Java gets an object.
            return held(self.instance(holder))
        if not self.is_scala(file):
            return super().member_from(file, holder, name, use)
        if holder.kind in ("class", "trait") and not holder.role:  # A local name has only one.
            holder = self._companion(holder.bare()) or holder
        found = self.member(holder, name, use)
        if found is None and use in (VALUE, CALL, IMPORT):
            found = self.member(holder, name, VALUE if use == CALL else CALL)
        if found is None and holder.kind == _OBJECT:
            enum = self._companion(holder.bare())
            return self.member(enum, name, use) if enum and enum.kind == "enum" else None
        return found if found and self.can_reach(file, found) else None

    def may_mean(self, member: Value, use: int) -> bool:
        return self.is_scala(member.file) or super().may_mean(member, use)

    def fields_are_methods(self, file: int) -> bool:
        return self.is_scala(file)

    def inherited(self, type: Value) -> list[Value]:
        """The trait that is mixed in last is asked first."""
        found = super().inherited(type)
        return found[::-1] if self.is_scala(type.file) else found

    def content(self, value: Value) -> Value:
        if value.name != CALLED_BY_NAME or value.kind not in FUNCTIONS:
            return super().content(value)
        return self._returned(value._replace(name=""), _NO_ARGUMENTS)

    def part(self, whole: Value, name: str) -> Value:
        """A `for` takes out of a value what its `map` or `foreach` passes on."""
        found = super().part(whole, name)
        if found.kind != "unknown" or name != ELEMENT or not self.is_scala(whole.file):
            return found
        method = self.member(whole, "map", CALL) or self.member(whole, "foreach", CALL)
        takes = self.signature(method)[1:] if method else ()
        passed = self.signature(takes[0])[1:] if takes else ()
        return passed[0] if passed else found

    # Extensions

    def suitability(self, given: Value, wanted: Value) -> int:
        """A value fits a union if it fits one of its sides."""
        if wanted.kind != UNION:
            return super().suitability(given, wanted)
        return max(UNSURE, *(self.suitability(given, each) for each in wanted.arguments))

    def extensions(self, file: int, name: str, use: int) -> Sequence[Value]:
        """Scala and Kotlin do not see each other's."""
        found = super().extensions(file, name, CALL if self.is_scala(file) else use)
        return [each for each in found if self.is_scala(each.file) == self.is_scala(file)]

    def sees_extension(self, file: int, extension: Value) -> bool:
        """It is in scope, or in the companion of the type that it extends."""
        if not self.is_scala(extension.file):
            return super().sees_extension(file, extension)
        homes, extended = self._homes(extension), self.extended(extension)
        if extended.node and self.definition(extended).qualified_name in homes:
            return True
        return not self._in_sight(file).isdisjoint(homes)

    def _homes(self, implicit: Value) -> list[str]:
        """Return the names by which an extension or a conversion comes into scope."""
        definitions = self.tree.unit(implicit.file).definitions
        own = definitions[implicit.position]
        homes = [own.qualified_name, self.prefix(implicit.file, own.parent)]
        if own.flags & EXTENSION and own.parent != FILE:
            holder = definitions[own.parent]
            if holder.kind == "class" or (holder.kind == _OBJECT and holder.bases):
                homes.append(self.prefix(implicit.file, holder.parent))  # Implicit, or a given.
        return homes

    @remembered(frozenset())
    def _in_sight(self, file: int) -> frozenset[str]:
        """Return the qualified names of a file's packages and types, and of what it imports."""
        unit = self.tree.unit(file)
        values = [self.content(self.bound(file, at, VALUE)) for at in range(len(unit.imports))]
        names = {each.qualified_name for each in unit.definitions if each.kind == NAMESPACE}
        names.update(each.name for each in values if each.kind == NAMESPACE)
        for position, each in enumerate(unit.definitions):
            values += [unit.value(position)] if each.kind in TYPES and each.bases else []
        values += [
            self.evaluate(file, e) for (_, key), e in unit.aliases.items() if key == SELF_TYPE
        ]
        values += [e for value in values if value.kind == INTERSECTION for e in value.arguments]
        types = [each for value in values for each in self.supertypes(value) if each.node]
        return frozenset(names.union(self.definition(each).qualified_name for each in types))

    # Calls

    def constructor(self, type: Value) -> Value | None:
        if type.kind != _OBJECT:
            return super().constructor(type)
        method = self.member(type, "apply", CALL)
        return method.with_arguments(type.arguments) if method and method.kind == "method" else None

    def call_operator(self, value: Value) -> Value | None:
        """A lambda stands for a trait's one abstract method too, but that is not followed."""
        if value.kind not in TYPES or not self.is_scala(value.file):
            return super().call_operator(value)
        found = self.member(value, "apply", CALL)
        return found if found and found.kind == "method" else None

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        """An implicit conversion can make any argument fit, so a misfit rules nothing out."""
        function = function._replace(name="") if function.name == CALLED_BY_NAME else function
        if not self.is_scala(call.file):
            return super().best_overloads(function, call)
        if best := self.applicable(function, call):
            return best
        group = next(filter(None, self.candidates(function, call)), ())
        taking = [each for each in group if overloads.takes(self, each, call)]
        if taking:
            return self.distinct(taking)
        definition = self.definition(function)
        is_outside = call.given < definition.required or self._may_inherit_from_outside(
            function, call
        )
        if is_outside and not definition.flags & PARAMETERLESS:
            return []
        return self.distinct(group) or [function]

    def result(self, callee: Value, call: Call) -> Value:
        if not self.is_scala(call.file):
            return super().result(callee, call)
        if callee.kind not in FUNCTIONS:
            callee = self.content(callee)
        if callee.kind == _OBJECT:
            return self._applied(callee, call)
        if callee.kind not in FUNCTIONS:
            return super().result(callee, call)
        chosen = calls.chosen(self, callee, call)
        value = self._returned(chosen, call)
        takes_none = self.definition(chosen).flags & PARAMETERLESS
        if takes_none and call.given:
            return self.result(value, call._replace(receiver=None))
        return value

    def _applied(self, object: Value, call: Call) -> Value:
        """A case class has an `apply` of its own beside those that its companion defines."""
        method, made = self.constructor(object), self._companion(object.bare())
        if method and (made is None or self.applicable(method, call) or made.kind != "class"):
            return self.result(method, call._replace(receiver=self.instance(object)))
        if made:
            return calls.construct(self, made.with_arguments(object.arguments), call)
        return UNKNOWN

    def _returned(self, function: Value, call: Call) -> Value:
        """Type parameters that a list of arguments leaves open wait for the next list."""
        definition = self.definition(function)
        found = {n: v for n, v in function.bindings if n not in definition.type_parameters}
        found.update(zip(definition.type_parameters, function.arguments, strict=False))
        if definition.flags & EXTENSION and call.receiver:
            unify(self, self.extended(function), call.receiver, found)
        declared = self.type_of(function.file, function.position)
        if not is_generic(declared):
            return declared
        types = self.parameter_types(function.file, function.position)
        for index in range(call.given):
            if (position := calls.parameter_for(definition, call, index)) is not None:
                unify(self, types[position], call.argument(index), found)
        if not definition.flags & CURRIED:
            found = dict.fromkeys(definition.type_parameters, UNKNOWN) | found
        return substitute(declared, found)

    def extension_on(self, file: int, receiver: Value, name: str, use: int) -> Value | None:
        found = super().extension_on(file, receiver, name, use)
        if not found or found.kind not in FUNCTIONS or not self.is_scala(file):
            return found
        bindings: dict[str, Value] = {}
        unify(self, self.extended(found), receiver, bindings)
        return found.with_bindings(tuple(bindings.items()))

    def external_result(self, callee: Value, call: Call) -> Value:
        return UNKNOWN if self.is_scala(call.file) else super().external_result(callee, call)

    # Patterns

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name == FIRST_KNOWN:
            return next((each for each in operands if each.kind != "unknown"), UNKNOWN)
        if name == ARGUMENTS:
            taken = self.signature(operands[0])[1:] or (UNKNOWN,)
            return taken[0] if len(taken) == 1 else Value(TUPLE, arguments=taken)
        if name in (MATCHED, EXTRACTED):
            return self._matched(*operands)[name == EXTRACTED]
        return super().special(file, name, operands)

    def _matched(self, extractor: Value, subject: Value) -> tuple[Value, Value]:
        """Return the subject with the type that an extractor wants, and the parts that it gives."""
        if extractor.kind not in TYPES:
            return subject, UNKNOWN
        for name in ("unapply", "unapplySeq"):
            method = self.member(extractor, name, CALL)
            if method and method.kind == "method":
                given = self.part(self._returned(method, Call(None, 1, lambda _: subject)), ELEMENT)
                is_one = name == "unapply" and given.kind != TUPLE
                return subject, Value(TUPLE, arguments=(given,)) if is_one else given
        type = self._companion(extractor.bare()) if extractor.kind == _OBJECT else extractor.bare()
        if type is None:
            return subject, UNKNOWN
        definition, found = self.definition(type), dict[str, Value]()
        generics = [
            Value(PARAMETER, name=n, arguments=(UNKNOWN,)) for n in definition.type_parameters
        ]
        for each in self.supertypes(self.instance(type).with_arguments(tuple(generics))):
            if each[:3] == self.expanded(subject)[:3]:
                unify(self, each, subject, found)
        found = dict.fromkeys(definition.type_parameters, UNKNOWN) | found
        made = self.instance(type).with_arguments(tuple(found[each.name] for each in generics))
        types = self.parameter_types(type.file, type.position)
        return made, Value(TUPLE, arguments=tuple(substitute(each, found) for each in types))
