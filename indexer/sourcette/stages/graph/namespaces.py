"""What languages share whose definitions are found by qualified name, in whichever file."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from sourcette.stages.graph.extraction import Extractor
from sourcette.stages.graph.facts import FILE, INSTANCE, NAMESPACE, TYPES, dotted
from sourcette.stages.graph.resolution import Resolver, space
from sourcette.stages.graph.tree import UNKNOWN, Value

_NAMESPACES = "all namespaces"
"""Exported by each namespace, with its name for a kind."""


def enclosing(namespace: str) -> Iterator[str]:
    """Yield a namespace and each one around it, but not the global one."""
    while namespace:
        yield namespace
        namespace = namespace.rpartition(".")[0]


class NamespaceExtractor(Extractor):
    def exports(self) -> Iterator[tuple[str, int, str]]:
        yield from super().exports()
        for position, each in enumerate(self.definitions):
            parent = self.definitions[each.parent] if each.parent != FILE else None
            if each.kind == NAMESPACE:
                yield _NAMESPACES, position, each.qualified_name
                yield f"in {each.qualified_name}", FILE, "file"
                yield from (
                    (f"under {name}", FILE, "file") for name in enclosing(each.qualified_name)
                )
            elif each.kind in TYPES and each.parent in self.shared_scopes:
                yield each.qualified_name, position, each.kind
            elif parent is None or parent.kind == NAMESPACE:
                yield (
                    dotted(parent.qualified_name if parent else "", each.name),
                    position,
                    each.kind,
                )


class NamespaceResolver(Resolver):
    """A namespace's value has the file that asks, to choose between equal names."""

    open_types: ClassVar[bool] = False
    """The definitions of one qualified name are parts of one type."""

    def declared(self, name: str) -> list[Value]:
        return self.tree.exports(self.ecosystem, name)

    def published(self) -> Iterator[tuple[str, str | None]]:
        yield from super().published()
        yield from ((each.kind, None) for each in self.declared(_NAMESPACES))

    def files_in(self, namespace: str) -> list[int]:
        return [each.file for each in self.declared(f"in {namespace}")]

    def is_namespace(self, name: str) -> bool:
        return bool(self.declared(f"under {name}"))

    def prefix(self, file: int, scope: int) -> str:
        return self.tree.unit(file).definitions[scope].qualified_name if scope != FILE else ""

    def find(self, file: int, name: str, use: str) -> Value | None:
        """Return the definition or namespace with this qualified name."""
        values = [v for v in self.declared(name) if v.kind in TYPES or use != INSTANCE]
        if not values:
            return space(name)._replace(file=file) if self.is_namespace(name) else None
        found = self.closest(file, values)
        if found is UNKNOWN and self.open_types:
            return values[0]
        if found and found.kind == "variable":
            return self.own(found.file, self._scope_of(found), name.rpartition(".")[2], use)
        return found

    def _scope_of(self, variable: Value) -> int:
        definitions = self.tree.unit(variable.file).definitions
        return 0 if definitions and definitions[0].kind == NAMESPACE else FILE

    def find_path(self, file: int, name: str) -> Value | None:
        """Like `find`, where the last parts may be members of a type."""
        for holder in enclosing(name):
            if (found := self.find(file, holder, "")) and (holder == name or found.kind in TYPES):
                for member in name[len(holder) :].split(".")[1:]:
                    found = found and self.member(found, member, "")
                return found
        return None

    def declaring(self, file: int, name: str) -> list[int]:
        """Return the files that declare a name, or the type that it is a member of."""
        for holder in enclosing(name):
            if values := self.declared(holder):
                nearest = self.closest(file, values)
                one = nearest and nearest.kind in TYPES and not self.open_types
                return [nearest.file] if nearest and one else [each.file for each in values]
        return []

    def in_namespace(self, namespace: Value, name: str, use: str) -> Value | None:
        return self.find(namespace.file, dotted(namespace.name, name), use)

    def _parts(self, value: Value) -> Sequence[Value]:
        others = self.declared(self.prefix(value.file, value.position)) if self.open_types else ()
        return [value, *(each for each in others if each != value and each.kind in TYPES)]

    def in_type(self, holder: Value, name: str, use: str) -> Value | None:
        for each in self._parts(holder):
            if found := super().in_type(each, name, use):
                return found
        return None

    def inherited(self, value: Value) -> list[Value]:
        return [base for each in self._parts(value) for base in self.bases(each)]
