"""What JavaScript's imports bind, and the members that objects and prototypes are given."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import AWAITED, CALL, INDEXED, VALUE
from sourcette.stages.graph.facts import (
    ERASED,
    EVERYTHING,
    FILE,
    FUNCTIONS,
    NAMESPACE,
    TYPES,
    Import,
)
from sourcette.stages.graph.languages.javascript.extraction import GLOBAL
from sourcette.stages.graph.languages.javascript.modules import EXPORT, WHOLE
from sourcette.stages.graph.languages.javascript.specifiers import Specifiers
from sourcette.stages.graph.languages.javascript.typescript import AMBIENT
from sourcette.stages.graph.resolving.closure import reachable
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    INSTANCE,
    TUPLE,
    UNKNOWN,
    Value,
    external,
    held,
)

_WINDOWS = ("window", "globalThis", "self")
_OBJECT = "object"
"""The kind of what a variable holds if methods are put on it, as by `app.render = function`."""


class Resolution(Specifiers):
    libraries = ("typescript.d.ts",)
    loads_modules = True
    constructor_names = ("constructor",)
    tuple_type = "Array"

    def fields_override(self, file: int) -> bool:
        """In plain JavaScript any assignment to `this.x` makes a field, which declares nothing."""
        return file > 0 and self.tree.path(file).endswith((".ts", ".tsx", ".mts", ".cts"))

    def fields_are_methods(self, file: int) -> bool:
        return True

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        target = self.target(file, entry)
        if isinstance(target, str) or not target:
            return self._declared_elsewhere(entry, use)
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

    def _declared_elsewhere(self, entry: Import, use: int) -> Value | None:
        """Return what a `declare module "name"` of the project says that an import gives."""
        for module in self.exported(AMBIENT + entry.specifier) if entry.name != EVERYTHING else ():
            found = self.own(module.file, module.position, EXPORT + entry.name, use)
            if found := found or self.own(module.file, module.position, entry.name, use):
                return found
        return None

    def import_flags(self, file: int, position: int) -> int:
        entry, path = self.tree.unit(file).imports[position], self.tree.path(file)
        if ".d." in path[-7:]:
            return entry.flags | ERASED
        if self.options(self.tree.folder(file)).keeps_imports:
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
        modules = reachable([file], lambda each: [one.file for one in self.wildcards(each, FILE)])
        found: dict[str, int] = {}
        for each in modules[1:]:
            for scope, name in self.tree.unit(each).aliases:
                if scope == FILE:
                    found.setdefault(name, each)
        return found

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if scope != FILE:
            return None
        if name == "exports":
            return Value("file", file)
        if name in _WINDOWS and (windows := self.exported(GLOBAL + "Window")):
            return held(self.instance(windows[0]))
        if self.library(name, use).kind != EXTERNAL:
            return None  # What a project declares under such a name only adds to it.
        declared = self.suited(self.exported(GLOBAL + name), use)
        if len(declared) > 1 and all(each.kind == "interface" for each in declared):
            # They are merged. The one in a declaration file is most likely the main one.
            return max(declared, key=lambda each: self.tree.path(each.file).endswith(".d.ts"))
        return self.closest(file, declared)

    def parts(self, type: Value) -> list[Value]:
        """Return a type, then the interfaces of its name that are merged with it."""
        unit, definition = self.tree.unit(type.file), self.definition(type)
        others = [
            unit.value(at) for at in unit.members.get((definition.parent, definition.name), ())
        ]
        declared = self.exported(GLOBAL + definition.name) if type.kind == "interface" else []
        if type in declared:
            others = declared
        return [type, *(each for each in others if each != type and each.kind in TYPES)]

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        found = (self.own(each.file, each.position, name, use) for each in self.parts(holder))
        return next(filter(None, found), None)

    def inherited(self, type: Value) -> list[Value]:
        bases = [base for each in self.parts(type) for base in self.bases(each)]
        is_window = self.definition(type).name == "Window" and type.kind == "interface"
        return [*bases, external("Window", INSTANCE)] if is_window else bases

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
        if value.role:
            return self.defined(unit, value.position, name, use)
        merged = unit.members.get((definition.parent, definition.name), ())
        namespaces = [at for at in merged if unit.definitions[at].kind == NAMESPACE]
        return self.own(value.file, namespaces[0], name, use) if namespaces else None

    def missing(self, holder: Value, name: str) -> Value:
        may_be_indexed = holder.kind in ("record", "type")
        if may_be_indexed and (any_member := self.member(holder, INDEXED, VALUE)):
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
