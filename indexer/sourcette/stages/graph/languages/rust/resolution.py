"""What Rust's `use` and `mod` items bind, and how paths walk the tree of modules."""

from sourcette.stages.graph.expressions import CALL, VALUE, Op
from sourcette.stages.graph.facts import EVERYTHING, FILE, NAMESPACE, Import
from sourcette.stages.graph.languages.rust.crates import Crates
from sourcette.stages.graph.languages.rust.extraction import AS_MODULE
from sourcette.stages.graph.manifests.cargo import is_standard
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.values import EXTERNAL, UNBOUND, Value

_MODULES = ("file", NAMESPACE)


def _steps(names: list[str], entry: Import) -> list[tuple[str, int]]:
    """Return the parts of a path with their use: all but the last name a module if they can."""
    last = VALUE if entry.name == EVERYTHING else CALL
    return [(name, last if n == len(names) else VALUE) for n, name in enumerate(names, 1)]


class Resolution(Crates):
    """A module is a file or a namespace in one."""

    outside_methods = True

    def loads(self, entry: Import) -> bool:
        return entry.form == "mod"

    def target(self, file: int, entry: Import) -> Target:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return [found] if found else []
        first, *rest = entry.specifier.split("::")
        module = self._start(file, entry, first)
        if module is None:
            return first
        for name, use in _steps(rest, entry):
            if (inner := self.member(module, name, use)) is None or inner.kind not in _MODULES:
                break
            module = inner
        return [module.file] if module.kind in _MODULES else []

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return Value("file", found) if found else None
        first, *rest = entry.specifier.split("::")
        value = self._start(file, entry, first)
        for name, step in _steps(rest, entry):
            value = value and self.member(value, name, step)
        return value

    def _start(self, file: int, entry: Import, name: str) -> Value | None:
        """Return what the first part of a `use` path names, or None for an outside crate."""
        unit, module = self.tree.unit(file), self.module_around(file, entry.scope)
        op, detail = unit.expressions[unit.aliases.get((module.position, name), 0)][:2]
        bound = unit.imports[detail] if op == Op.IMPORT else None
        # In `use log::log`, or after `extern crate log`, the name still means the crate.
        is_crate = bound and bound.specifier.split("::")[0] == name
        if found := super().own(file, module.position, name + AS_MODULE, VALUE):
            return found
        if entry.form != "crate" and not is_crate:
            if name in ("crate", "self", "super"):
                return self.member(module, name, VALUE) or UNBOUND
            if found := self.own(file, module.position, name, VALUE):
                return found
        crates = self.crates(self.tree.folder(file))
        if name in crates or is_standard(name) or entry.form == "crate":
            return crates.get(name)
        # The 2015 edition starts at the crate's root.
        found = self.member(module, name, VALUE) or self.own(self.root(file), FILE, name, VALUE)
        return found if found and found.kind not in ("unknown", EXTERNAL) else None

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        found = self.member(self.module_around(file, scope), name, use)
        return found or self.crates(self.tree.folder(file)).get(name)

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind not in _MODULES:
            return super().member(value, name, use)
        if name in ("crate", "self"):
            return value if name == "self" else Value("file", self.root(value.file))
        if name == "super" and value.position != FILE:
            parent = self.tree.unit(value.file).definitions[value.position].parent
            return self.module_around(value.file, parent)
        if name == "super":
            declared = self.declaration(value.file)
            return self.module_around(declared[0], declared[1].scope) if declared else None
        waiting = [value]
        for module in waiting:
            if found := self.own(module.file, module.position, name, use):
                return found
            sources = self.wildcards(module.file, module.position)
            waiting += [each for each in sources if each.kind in _MODULES and each not in waiting]
        return None

    def own(self, file: int, scope: int, name: str, use: int) -> Value | None:
        first, second = (name, name + AS_MODULE) if use != VALUE else (name + AS_MODULE, name)
        return super().own(file, scope, first, use) or super().own(file, scope, second, use)
