"""Resolving for languages whose definitions are found by qualified name, in whichever file.

Their extractors export those names by deriving from `parsing.namespaces.NamespaceExtractor`.
"""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import FILE, FUNCTIONS, TYPES, Import, dotted
from sourcette.stages.graph.keys import top_name
from sourcette.stages.graph.parsing.namespaces import ALL_NAMESPACES, enclosing
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import UNBOUND, Value, space


class NamespaceResolver(Resolver):
    open_types: ClassVar[bool] = False
    """The definitions of one qualified name are parts of one type: partial, or reopened."""

    def loads(self, entry: Import) -> bool:
        return False

    def published(self) -> Iterator[tuple[str, str | None]]:
        yield from super().published()
        yield from ((each.kind, None) for each in self.exported(ALL_NAMESPACES))

    @remembered(())
    def files_in(self, namespace: str) -> Sequence[int]:
        return [each.file for each in self.exported(f"in {namespace}")]

    @remembered(frozenset())
    def namespaces_with(self, name: str) -> frozenset[str]:
        """Return those that define a name. That is quicker than asking each that a file imports."""
        found = map(self.definition, self.exported(top_name(name)))
        return frozenset(each.qualified_name.rpartition(".")[0] for each in found)

    def is_namespace(self, name: str) -> bool:
        return bool(self.exported(f"under {name}"))

    def prefix(self, file: int, scope: int) -> str:
        return self.tree.unit(file).definitions[scope].qualified_name if scope != FILE else ""

    def find(self, file: int, name: str, use: int) -> Value | None:
        """Return the definition or namespace with this qualified name."""
        values = self.exported(name)
        values = values and self.suited(values, use)
        if not values:
            return space(name, file) if self.is_namespace(name) else None
        found = self.closest(file, values)
        return values[0] if found == UNBOUND and self.open_types else found

    def find_path(self, file: int, name: str, use: int = VALUE) -> Value | None:
        """Like `find`, where the last parts may be members of a type."""
        for holder in enclosing(name):
            found = self.find(file, holder, use if holder == name else VALUE)
            if found and (holder == name or found.kind in TYPES):
                members = name[len(holder) :].split(".")[1:]
                for count, member in enumerate(members, 1):
                    last = count == len(members)
                    found = found and self.member(found, member, use if last else VALUE)
                return found
        return None

    def declaring(self, file: int, name: str) -> list[int]:
        """Return the files that declare a name, or the type that it is a member of."""
        for holder in enclosing(name):
            if values := self.exported(holder):
                nearest = self.closest(file, values)
                one = nearest and nearest.kind in TYPES and not self.open_types
                return [nearest.file] if nearest and one else [each.file for each in values]
        return []

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        return self.find(namespace.file, dotted(namespace.name, name), use)

    def parts(self, type: Value) -> Sequence[Value]:
        """Return a type's definition, then those that add to it."""
        others = self.exported(self.prefix(type.file, type.position)) if self.open_types else ()
        return [type, *(each for each in others if each != type and each.kind in TYPES)]

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        for each in self.parts(holder):
            if found := super().in_type(each, name, use):
                return found
        return None

    def inherited(self, type: Value) -> list[Value]:
        return [base for each in self.parts(type) for base in self.bases(each)]

    def namesakes(self, function: Value) -> list[Value]:
        found, definition = super().namesakes(function), self.definition(function)
        if function.file < 0:
            return found
        if function.kind != "method":
            others = self.exported(definition.qualified_name)
        elif self.open_types and (owner := self.owner(function.bare())).kind in TYPES:
            others = []
            for part in self.parts(owner)[1:]:
                unit = self.tree.unit(part.file)
                others += map(unit.value, unit.members.get((part.position, definition.name), ()))
        else:
            return found
        return found + [
            each.with_bindings(function.bindings)
            for each in others
            if each.kind in FUNCTIONS and each.file != function.file
        ]
