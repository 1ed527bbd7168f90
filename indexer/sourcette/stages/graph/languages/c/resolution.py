"""What a name means in C and C++: what a file sees through its includes, or links to."""

from collections.abc import Collection, Sequence

from sourcette.stages.graph.expressions import CALL, INDEXED, TYPE, VALUE
from sourcette.stages.graph.facts import (
    EVERYTHING,
    FILE,
    LOCAL,
    NAMESPACE,
    TYPES,
    VARIADIC,
    Import,
    dotted,
)
from sourcette.stages.graph.languages.c.code import GLOBAL, POINTEE, SCOPE, TAG
from sourcette.stages.graph.languages.c.extraction import FOREIGN, LINKED, PROTOTYPE, SOURCES
from sourcette.stages.graph.languages.c.includes import Includes
from sourcette.stages.graph.languages.c.platforms import condition_of
from sourcette.stages.graph.paths import name_of, shared_depth
from sourcette.stages.graph.resolving import builds
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.references import MAX_POSSIBLE
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    UNBOUND,
    UNKNOWN,
    Value,
    doubted,
    external,
    one_of,
    space,
)

_TAGGED = ("struct", "enum", "class")
_NOT_TYPES = ("macro", "function", "method", "variable", "field")
_WANTED: dict[int, list[Collection[str]]] = {
    TAG: [_TAGGED],
    TYPE: [("type",), _TAGGED, ("macro",)],
    SCOPE: [_TAGGED, ("type",)],
    CALL: [_NOT_TYPES, TYPES],
    VALUE: [_NOT_TYPES, TYPES],  # Macros take types as arguments.
}
"""By the use of a name, the kinds of definition that it can mean: the first that there are."""
_OPERATORS = {POINTEE: ("operator->", "operator*"), INDEXED: ("operator[]",)}


def _of_use(values: Sequence[Value], use: int) -> list[Value]:
    for kinds in _WANTED[use]:
        if found := [each for each in values if each.kind in kinds]:
            return found
    return []


class Resolution(Includes):
    libraries = ("cpp.hpp",)
    implicit_this = True
    outside_methods = True
    has_overloads = True

    # Plain C, and what C++ shares with it

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        unit = self.tree.unit(file)
        if "cpp" in unit.notes:
            return super().meaning(file, scope, name, use)
        # Plain C has one scope and millions of names, which are not worth remembering.
        found = None
        if positions := unit.members.get((FILE, name)):
            own = [unit.value(at) for at in positions if not unit.definitions[at].flags & LOCAL]
            found = next(iter(_of_use(own, use)), None)
        if found is None or (use in (CALL, VALUE) and found.kind in TYPES):
            found = self._global(file, name, use) or found
        if found is None and (FILE, name) in unit.aliases:
            found = self.evaluate(file, unit.aliases[FILE, name])
        if found and use == CALL and found.kind in TYPES:
            return UNBOUND
        return found or (UNBOUND if self.is_defined(name) else external(name))

    def is_defined(self, name: str) -> bool:
        return any(each.kind != PROTOTYPE for each in self.exported(name))

    def suited(self, values: list[Value], use: int) -> list[Value]:
        return _of_use(values, use)

    def _global(self, file: int, name: str, use: int) -> Value | None:
        """What only another platform has is a mere possibility: here the system may have it."""
        found = self._seen(file, name, use)
        if not found or not found.node or not (its := condition_of(self.tree.path(found.file))):
            return found
        own = condition_of(self.tree.path(file))
        if builds.rank(builds.all_of((own, its))) == builds.rank(own):
            return found
        header = name_of(self.tree.path(found.file)).rpartition(".")[0] + ".h"
        is_foreign = any(self.exported(f"{FOREIGN} {each}") for each in (header, name))
        return doubted([found]) if is_foreign else found

    def _seen(self, file: int, name: str, use: int) -> Value | None:
        """Return what a file sees under a name, or links to through a declaration that it sees."""
        exported = self.exported(name)
        if not exported:
            return None
        if exported[0].kind == NAMESPACE:
            return space(name, file) if use in (SCOPE, VALUE) else None
        visible = self.visible(file)
        seen = [each for each in exported if each.file in visible]
        if len(seen) == 1 and seen[0].kind in _WANTED[use][0]:
            return seen[0]
        found = _of_use([_unlinked(each) for each in seen], use)
        if use in (CALL, VALUE):
            found = _linked_to(seen, found, exported)
        elif not found:
            scope, _, tag = name.rpartition(".")
            if any(each.file in visible for each in self.exported(dotted(scope, f"struct {tag}"))):
                found = [each for each in map(_unlinked, exported) if each.kind in _TAGGED]
        if not found and not seen and not self.tree.path(file).lower().endswith(SOURCES):
            # A header may count on what its includers have included before it.
            found = _of_use(exported, use)
            return found[0] if len({each.file for each in found}) == 1 else None
        return self.closest(file, found)

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        """Take what is for the file's platform, and then what is nearest. A tie is a choice."""
        if len(values) <= 1:
            return values[0] if values else None
        by_file = {each.file: each for each in reversed(values)}
        if file in by_file or len(by_file) == 1:
            return by_file.get(file, values[0])
        path, paths = self.tree.path(file), {each: self.tree.path(each) for each in by_file}
        own = condition_of(path)
        ranks = {
            each: (builds.rank(builds.all_of((own, condition_of(at)))), -shared_depth(path, at))
            for each, at in paths.items()
        }
        best = min(ranks.values())
        chosen = tuple(by_file[each] for each in reversed(by_file) if ranks[each] == best)
        return one_of(chosen) if len(chosen) <= MAX_POSSIBLE else UNBOUND

    def missing(self, holder: Value, name: str) -> Value:
        meant = self.expanded(holder)
        if meant.kind == EXTERNAL and not meant.arguments:
            return external(name)
        return super().missing(holder, name)

    def external_result(self, callee: Value, call: Call) -> Value:
        return UNKNOWN

    # C++

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        unit = self.tree.unit(file)
        while scope != FILE:
            each = unit.definitions[scope]
            holders = [unit.value(scope)] if each.kind in _TAGGED else []
            if each.receiver:
                holders += self._classes_around(self.evaluate(file, each.receiver))
            for holder in holders:
                if holder.kind in TYPES and self.definition(holder).name == name:
                    return holder.bare()  # And not its constructor.
                if found := self.member(holder, name, use):
                    return found
            if (each.kind == NAMESPACE or each.owner) and (
                found := self.in_scope(file, scope, name, use)
            ):
                return found
            scope = each.parent
        return self.in_scope(file, FILE, name, use)

    def _classes_around(self, inner: Value) -> list[Value]:
        classes = []
        while inner.kind in TYPES and inner.file > 0 and inner not in classes:
            classes.append(inner)
            inner = self.owner(inner.bare())
        return classes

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

    def imported_from_outside(self, entry: Import) -> Value:
        return self.library(entry.specifier.rpartition(" ")[2], TYPE)

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        return self._global(namespace.file, dotted(namespace.name, name), use)

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        if "cpp" not in self.tree.unit(holder.file).notes:
            return self.own(holder.file, holder.position, name, use)
        found = super().in_type(holder, name, use)
        if found is None and use == TYPE:  # `class Outer::Inner { ... }`
            found = self.closest(holder.file, self.methods_outside(holder, name))
        return found if found and (use not in (TYPE, SCOPE) or found.kind in TYPES) else None

    def namesakes(self, function: Value) -> list[Value]:
        """Overloads may be inside their class and outside it, or in several files."""
        found, definition = super().namesakes(function), self.definition(function)
        if function.kind == "method" and function.file > 0:
            owner = self.owner(function.bare())
            if owner.kind in TYPES:
                unit = self.tree.unit(owner.file)
                inside = map(unit.value, unit.members.get((owner.position, definition.name), ()))
                more = (*inside, *self.methods_outside(owner, definition.name))
                found += [each.with_bindings(function.bindings) for each in more]
        return [each for each in dict.fromkeys(found) if each.kind == function.kind]

    def best_overloads(self, function: Value, call: Call) -> Sequence[Value]:
        if "cpp" not in self.tree.unit(function.file).notes:
            return [function]
        best = super().best_overloads(function, call)
        if self._parameter_count(best[0], call) == call.given:
            return best
        # One outside its class only seems to take fewer arguments: its defaults are not known.
        candidates = self.overloads(function.with_arguments(()), call.receiver)
        exact = [each for each in candidates if self._parameter_count(each, call) == call.given]
        return exact[:1] or best

    def _parameter_count(self, function: Value, call: Call) -> int:
        definition = self.definition(function)
        return call.given if definition.flags & VARIADIC else len(definition.parameters)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """`->`, `*` and `[]` leave a plain pointer as it is."""
        if name == GLOBAL:
            return space("", file)
        if not operands:
            return self.library(name.partition(" ")[2], VALUE)
        value = self.expanded(operands[0])
        if value.file < 0 and (found := self.member(value, name, VALUE)):
            return self.content(found)
        for operator in _OPERATORS[name] if value.file > 0 else ():
            if found := self.member(value, operator, CALL):
                return self.result(found, Call(value, 0, lambda _: UNKNOWN))
        return operands[0]


def _linked_to(seen: list[Value], found: list[Value], exported: Sequence[Value]) -> list[Value]:
    """Return what a file's calls end in: `found`, unless it has `seen` a prototype."""
    declaring = {each.file for each in seen if each.kind == PROTOTYPE}
    if not declaring:
        return found
    found = [each for each in found if each.kind not in TYPES]
    # A body beside the prototype is a stand-in for builds without the real one.
    if {each.file for each in found} <= declaring:
        linked = [_unlinked(each) for each in exported if each.kind.startswith(LINKED)]
        return [each for each in linked if each.kind not in TYPES] or found
    return found


def _unlinked(export: Value) -> Value:
    is_linked = export.kind.startswith(LINKED)
    return export._replace(kind=export.kind.removeprefix(LINKED)) if is_linked else export
