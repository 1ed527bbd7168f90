"""What names mean in Go: packages, methods, embedding, and which types fit an interface."""

import re
from collections.abc import Sequence

from sourcette.stages.graph.expressions import ELEMENT, INDEXED, KEY, VALUE
from sourcette.stages.graph.facts import FILE, FUNCTIONS, LOCAL, TYPES, VARIADIC, Import
from sourcette.stages.graph.languages.go.extraction import FIRST_RESULT, INDEX, UNLESS_DEFINED
from sourcette.stages.graph.languages.go.packages import Packages
from sourcette.stages.graph.resolving import builds
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    EXTERNAL,
    INSTANCE,
    MODULE,
    PARAMETER,
    RECORD,
    TUPLE,
    UNKNOWN,
    Value,
    external,
    has_own_type,
    held,
    space,
)

_PACKAGE_NAME = re.compile(r"(?:go-)?(\w+)[^/]*(?:/v\d+)?$")
_SYNONYMS = {"byte": "uint8", "rune": "int32"}
_FROM_OUTSIDE = external("", INSTANCE)


class Resolution(Packages):
    """A package is a namespace that is called by its folder and its declared name."""

    libraries = ("go.go",)
    outside_methods = True
    implicit_interfaces = True
    has_variants = True

    def loads(self, entry: Import) -> bool:
        """A blank import is there only to run the package."""
        return entry.form == "_"

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        members = self.package_files(self.tree.folder(file), entry.specifier)
        return space(f"{self.tree.folder(members[0].file)} {members[0].kind}") if members else None

    def imported_from_outside(self, entry: Import) -> Value:
        """The name that the package gives itself can only be guessed from its path."""
        found = _PACKAGE_NAME.search(re.sub(r"/v\d+$", "", entry.specifier).rpartition("/")[2])
        return external(found[1] if found else "", MODULE)

    # Names

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if found := self._imported_names(file).get(name):
            return found
        found = self._declared(self._package_of(file), name, self.condition(file, FILE))
        return found or super().outer(file, scope, name, use)

    @remembered({})
    def _imported_names(self, file: int) -> dict[str, Value]:
        """An import without an alias binds the name that the package gives itself."""
        names = {}
        for entry in self.tree.unit(file).imports:
            if not entry.form:
                found = self.imported(file, entry, VALUE) or self.imported_from_outside(entry)
                names[found.name.rpartition(" ")[2]] = found
        return names

    def _package_of(self, file: int) -> str:
        return f"{self.tree.folder(file)} {self.tree.unit(file).notes.get('package')}"

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        return self._declared(namespace.name, name, "")

    def _declared(self, package: str, name: str, condition: str) -> Value | None:
        found = self.exported(f"{package} {name}")
        if len(found) > 1:
            variants = [(each, self.condition(each.file, FILE)) for each in found]
            found = builds.ranked(condition, variants)
        return found[0] if found else None

    def condition(self, file: int, position: int) -> str:
        return str(self.tree.unit(file).notes.get("condition", ""))

    def variants(self, definition: Value) -> Sequence[Value]:
        if not self.condition(definition.file, FILE):
            return ()
        name = self.definition(definition).qualified_name
        found = self.exported(f"{self._package_of(definition.file)} {name}")
        return found if definition.bare() in found else ()

    def can_reach(self, file: int, member: Value) -> bool:
        is_exported = self.tree.node_name(member.node)[:1].isupper()
        return is_exported or self.tree.folder(file) == self.tree.folder(member.file)

    # Members

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind == EXTERNAL and value.role == MODULE:
            outlined = self.library(f"{value.name}_{name}", VALUE)
            return external(f"{value.name}.{name}") if outlined.kind == EXTERNAL else outlined
        if value.kind == CALLABLE and name in (KEY, ELEMENT) and len(value.arguments) == 2:
            yielded = self.signature(value.arguments[1])[1:]  # A loop over a function.
            index = 0 if name == KEY else 1
            return held(yielded[index]) if index < len(yielded) else None
        return super().member(value, name, use)

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        unit = self.tree.unit(holder.file)
        if positions := unit.members.get((holder.position, name)):
            return unit.value(positions[0])
        type = unit.definitions[holder.position]
        if type.flags & LOCAL or holder.file < 0:
            return None
        if (position := unit.owners.get(type.name, {}).get(name)) is not None:
            return unit.value(position)
        package, condition = self._package_of(holder.file), self.condition(holder.file, FILE)
        return self._declared(package, f"{type.name}.{name}", condition)

    def methods_outside(self, holder: Value, name: str = "") -> list[Value]:
        type = self.definition(holder)
        if type.flags & LOCAL:
            return []
        return self.exported(f"{self._package_of(holder.file)} {type.name}.{name}")

    @remembered(())
    def lineage(self, type: Value) -> Sequence[Value]:
        """Of the members that embedding brings, the least deeply embedded wins."""
        depths: dict[tuple[int, int, str], int] = {}
        level = [type]
        while level:
            bases = [base for each in level if each.kind in TYPES for base in self.bases(each)]
            level = [each for each in bases if _identity(each) not in depths]
            depths |= dict.fromkeys(map(_identity, level), len(depths))
        return sorted(super().lineage(type), key=lambda each: depths.get(_identity(each), 0))

    def part(self, whole: Value, name: str) -> Value:
        meant = self.expanded(whole)
        if meant.kind == EXTERNAL and not meant.arguments:
            return _FROM_OUTSIDE
        return super().part(whole, name)

    def missing(self, holder: Value, name: str) -> Value:
        if holder.kind in (RECORD, PARAMETER) or not self.is_opaque(holder):
            return super().missing(holder, name)
        return external(name)

    def is_opaque(self, value: Value) -> bool:
        """Tell whether it is, or embeds, an outside type that cannot hold one of the project's."""
        types = self.supertypes(self.expanded(value))
        return any(
            (each.kind == EXTERNAL or each.file < 0) and not each.arguments for each in types
        )

    def external_result(self, callee: Value, call: Call) -> Value:
        """Only a generic function can return one of the project's types, and no method is one."""
        is_function = "." in callee.name
        given = [*callee.arguments, *map(call.argument, range(call.given if is_function else 0))]
        return UNKNOWN if any(map(has_own_type, given)) else _FROM_OUTSIDE

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        """Another package's `new` leaves no doubt that the built-in one is meant."""
        found = super().meaning(file, scope, name, use)
        return external(name) if name in ("new", "make") and not found.node else found

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        value = operands[0]
        if name == FIRST_RESULT:
            return value.arguments[0] if value.kind == TUPLE and value.arguments else value
        if name == UNLESS_DEFINED:
            return operands[1 if value.node else 2]
        if name == INDEX:
            if value.kind in FUNCTIONS or (value.kind in (*TYPES, EXTERNAL) and not value.role):
                return value.with_arguments(tuple(map(self.instance, operands[1:])))
            return self.part(value, INDEXED)
        key = name.partition(" ")[2]
        if value.kind != "unknown" and self.member(value, KEY, VALUE):
            return self.meaning(file, FILE, key, VALUE)
        return self.member(value, key, VALUE) or external(key)

    # Interfaces

    def can_implement(self, method: Value, required: Value) -> bool:
        """The signatures must be identical, as far as the types in them are known."""
        if required.file > 0 and not self.can_reach(method.file, required):
            return False
        flags = self.definition(method).flags ^ self.definition(required).flags
        return not flags & VARIADIC and self._are_same(self._types(method), self._types(required))

    def _types(self, method: Value) -> Sequence[Value]:
        result, *parameters = self.signature(method)
        has_result = result.kind != "nothing" and self.definition(method).type
        return [result if has_result else Value(TUPLE), *parameters]

    def _are_same(self, some: Sequence[Value], others: Sequence[Value]) -> bool:
        return len(some) == len(others) and all(map(self._is_same, some, others))

    def _is_same(self, one: Value, other: Value) -> bool:
        if {one.kind, other.kind} & {"unknown", PARAMETER, RECORD}:
            return True
        if (one.kind, _identity(one)) == (other.kind, _identity(other)):
            return self._are_same(one.arguments, other.arguments)
        for alias, rest in ((one, other), (other, one)):
            if alias.kind == "type" and alias.position in self._aliases(alias.file):
                return _identity(self.expanded(alias)) == _identity(self.expanded(rest))
        return False

    def _aliases(self, file: int) -> Sequence[int]:
        return tuple(self.tree.unit(file).notes.get("aliases", ()))


def _identity(type: Value) -> tuple[int, int, str]:
    return type.file, type.position, _SYNONYMS.get(type.name, type.name)
