"""What JavaScript's imports bind, and the members that objects and prototypes are given."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import AWAITED, CALL, INDEXED, VALUE
from sourcette.stages.graph.facts import ERASED, EVERYTHING, FILE, FUNCTIONS, TYPES, Import
from sourcette.stages.graph.languages.javascript.extraction import GLOBAL
from sourcette.stages.graph.languages.javascript.modules import EXPORT, WHOLE
from sourcette.stages.graph.languages.javascript.specifiers import Specifiers
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    INSTANCE,
    TUPLE,
    UNKNOWN,
    Value,
    held,
)

_OBJECT = "object"
"""The kind of what a variable holds if methods are put on it, as by `app.render = function`."""


class Resolution(Specifiers):
    libraries = ("typescript.d.ts",)
    loads_modules = True
    constructor_names = ("constructor",)
    tuple_type = "Array"

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        target = self.target(file, entry)
        if isinstance(target, str) or not target:
            return None
        module = Value("file", target[0])
        if entry.name == EVERYTHING:
            return module
        if entry.name and (found := self.member(module, entry.name, use)):
            return found
        whole = self.own(module.file, FILE, EXPORT + WHOLE, use)
        if not entry.name:
            return whole if whole and whole.kind not in ("unknown", "record") else module
        found = whole and self.member(self.content(whole), entry.name, use)
        return found or (whole or module if entry.name == "default" else None)

    def import_flags(self, file: int, position: int) -> int:
        entry, path = self.tree.unit(file).imports[position], self.tree.path(file)
        if ".d." in path[-7:]:
            return entry.flags | ERASED
        if self.keeps_imports(self.tree.folder(file)):
            return entry.flags & ~ERASED
        is_type = entry.name and self.bound(file, position, VALUE).kind in ("interface", "type")
        return entry.flags | ERASED if is_type else entry.flags

    def in_file(self, file: int, name: str, use: int) -> Value | None:
        if found := self.own(file, FILE, EXPORT + name, use):
            return found
        source = self._passed_on(file).get(EXPORT + name) if name != "default" else None
        return self.own(source, FILE, EXPORT + name, use) if source else None

    @remembered({})
    def _passed_on(self, file: int) -> dict[str, int]:
        """Return which file exports each name that `export *` brings in, however indirectly."""
        waiting, seen = [file], {file}
        found: dict[str, int] = {}
        for each in waiting:
            for scope, name in self.tree.unit(each).aliases if each != file else ():
                if scope == FILE:
                    found.setdefault(name, each)
            for module in self.wildcards(each, FILE):
                if module.file not in seen:
                    seen.add(module.file)
                    waiting.append(module.file)
        return found

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if scope != FILE:
            return None
        if name == "exports":
            return Value("file", file)
        if self.library(name, use).kind != EXTERNAL:
            return None  # What a project declares under such a name only adds to it.
        return self.closest(file, self.suited(self.exported(GLOBAL + name), use))

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        return self.own(namespace.file, namespace.position, name, use)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """`super(...)` calls the first base."""
        bases = self.bases(operands[0].bare()) if operands[0].kind == "class" else []
        return bases[0].bare() if bases and bases[0].kind == "class" else held(UNKNOWN)

    def content(self, value: Value) -> Value:
        owners = self.tree.unit(value.file).owners if value.kind == "variable" else {}
        if owners and self.definition(value).name in owners:
            return value._replace(kind=_OBJECT, node=0)
        return super().content(value)

    def instance(self, type: Value) -> Value:
        return type.with_role(INSTANCE) if type.kind == "function" else super().instance(type)

    def member(self, value: Value, name: str, use: int) -> Value | None:
        kind = value.kind
        if name == "prototype" and kind in ("class", "function"):
            return held(self.instance(value))
        if name in ("call", "apply", "bind") and kind in FUNCTIONS and use == CALL:
            result = value if name == "bind" else self.signature(value)[0]
            return held(Value("callable", arguments=(result,)))
        found = super().member(value, name, use)
        if found or (kind not in ("function", _OBJECT) and kind not in TYPES):
            return found
        unit = self.tree.unit(value.file)
        definition = unit.definitions[value.position]
        position = unit.owners.get(definition.name, {}).get(name)
        if position is not None and unit.definitions[position].parent == definition.parent:
            return unit.value(position)
        if kind == _OBJECT:
            return self.member(self.type_of(value.file, value.position), name, use)
        return self.defined(unit, value.position, name, use) if value.role else None

    def missing(self, holder: Value, name: str) -> Value:
        if holder.kind in ("record", "type") and (
            any_member := self.member(holder, INDEXED, VALUE)
        ):
            return held(self.content(any_member))
        return super().missing(holder, name)

    def projected(self, type: Value, name: str) -> Value:
        """The library's `ReturnType`, `Parameters` and `Awaited` ask for these parts."""
        if name in ("_result_", "_parameters_"):
            if not (signature := self.signature(type)):
                return UNKNOWN
            return signature[0] if name == "_result_" else Value(TUPLE, arguments=signature[1:])
        if name == AWAITED and not self.member(type, AWAITED, VALUE):
            return type
        return self.part(type, name)
