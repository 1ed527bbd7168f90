"""What a name means in C and C++: what a file sees through its includes, or links to."""

from sourcette.stages.graph.expressions import CALL, TYPE
from sourcette.stages.graph.facts import EVERYTHING, FILE, NAMESPACE, TYPES, Import, dotted
from sourcette.stages.graph.languages.c.includes import Includes
from sourcette.stages.graph.resolving.values import UNBOUND, Value, space


class Resolution(Includes):
    implicit_this = True
    outside_methods = True
    has_overloads = True

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        unit = self.tree.unit(file)
        if "cpp" in unit.notes:
            return super().meaning(file, scope, name, use)
        # Plain C has one scope and millions of names, which are not worth remembering.
        found = self.defined(unit, FILE, name, use) if (FILE, name) in unit.members else None
        if found is None or (use == CALL and found.kind in TYPES):
            found = self._global(file, name, use)
        return found if found and not (use == CALL and found.kind in TYPES) else UNBOUND

    def is_defined(self, name: str) -> bool:
        return any(each.kind != "prototype" for each in self.exported(name))

    def _global(self, file: int, name: str, use: int) -> Value | None:
        """Return what a file sees under a name, or links to through a prototype that it sees."""
        exported = self.exported(name)
        if not exported:
            return None
        if exported[0].kind == NAMESPACE:
            return space(name, file)
        visible = self.visible(file)
        seen = [value for value in exported if value.file in visible]
        if len(seen) == 1 and seen[0].kind in ("function", "macro") and use != TYPE:
            return seen[0]
        types = [value for value in seen if value.kind in TYPES]
        if use == TYPE:
            return self.closest(file, types)
        found = [value for value in seen if value.kind != "prototype" and value.kind not in TYPES]
        if prototypes := [value for value in seen if value.kind == "prototype"]:
            # A body beside the prototype is a stand-in for builds without the real one.
            linked = [value for value in exported if value.kind == "linked"]
            if linked and {value.file for value in found} <= {value.file for value in prototypes}:
                found = linked
        chosen = self.closest(file, found or types)
        if chosen and chosen.kind == "linked":
            return chosen._replace(
                kind="method" if "." in name and self.definition(chosen).owner else "function"
            )
        return chosen

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        found = super().lookup(file, scope, name, use)
        if found is None and scope != FILE and self.tree.unit(file).definitions[scope].owner:
            return self.outer(file, scope, name, use)  # Inside `geo::Shape::draw`.
        return found

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        prefix = self.tree.unit(file).definitions[scope].qualified_name if scope != FILE else ""
        while prefix:
            if found := self._global(file, dotted(prefix, name), use):
                return found
            prefix = prefix.rpartition(".")[0]
        found = self._global(file, name, use) if scope == FILE else None
        for entry in self.tree.unit(file).imports:
            if not found and entry.name == EVERYTHING:
                found = self._global(file, dotted(*entry.specifier.split(), name), use)
        return found

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self._global(file, entry.specifier.replace(" ", "."), use)

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        unit, qualified = self.tree.unit(namespace.file), dotted(namespace.name, name)
        for position, each in enumerate(unit.definitions):
            if each.qualified_name == qualified and each.kind != NAMESPACE:
                return unit.value(position)
        return self._global(namespace.file, qualified, use)
