"""The part of a resolver that finds what imports and plain names mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar, cast

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, VALUE, Expr, Op
from sourcette.stages.graph.facts import (
    FILE,
    FUNCTIONS,
    NAMESPACE,
    TYPES,
    VARIABLES,
    Definition,
    Import,
)
from sourcette.stages.graph.paths import shared_depth
from sourcette.stages.graph.resolving.tree import Tree, Unit
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    MODULE,
    UNBOUND,
    Value,
    external,
)

Target = Sequence[int] | str
"""The files that an import leads to, or the name of an external package. A long list should be
`remembered`, so that storing can tell at once that many files import the same one."""
_Method = TypeVar("_Method", bound=Callable[..., Any])
_ONLY_TYPES = ("interface", "type")


def remembered(in_cycle: object = None) -> Callable[[_Method], _Method]:
    """Cache a resolver's method. A call that needs its own result gets `in_cycle`."""

    def decorate(method: _Method) -> _Method:
        @wraps(method)
        def cached(*arguments: Any) -> Any:
            memo, key = arguments[0].memo, (method, arguments)
            entry = memo.done.get(key)
            if entry is None or entry[2] is not None:
                return memo.get(key, in_cycle)
            memo.reads |= entry[1]
            return entry[0]

        return cast(_Method, cached)

    return decorate


class Names(ABC):
    ecosystem: ClassVar[str]
    libraries: ClassVar[Sequence[str]] = ()
    """Files in `libraries`, without `.txt`, that outline what comes with the language."""
    implicit_this: ClassVar[bool] = False
    """A plain name can be a member of the type around it."""
    values_are_types: ClassVar[bool] = False
    """A variable can be used as a type."""
    textual: ClassVar[bool] = False
    """A file sees all that its imports import."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.memo = tree, tree.memo

    @abstractmethod
    def member(self, value: Value, name: str, use: int) -> Value | None: ...

    @abstractmethod
    def evaluate(self, file: int, expr: Expr) -> Value: ...

    def definition(self, value: Value) -> Definition:
        return self.tree.unit(value.file).definitions[value.position]

    def exported(self, name: str) -> list[Value]:
        """Return what the ecosystem's files export under a name, in order of path."""
        return self.tree.exports(self.ecosystem, name)

    # Imports

    @abstractmethod
    def target(self, file: int, entry: Import) -> Target:
        """Return where an import leads."""

    def package_ecosystem(self, file: int, package: str) -> str:
        """Return the ecosystem whose manifests declare a package that a file imports."""
        return self.ecosystem

    def loads(self, entry: Import) -> bool:
        """Tell whether an import loads its file, rather than only bringing names into scope."""
        return True

    def import_flags(self, file: int, position: int) -> int:
        """Return the flags of an import, with any that only other files can settle."""
        return self.tree.unit(file).imports[position].flags

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        """Return what an import binds; for one of `EVERYTHING`, what it takes the names from."""
        return None

    def imported_from_outside(self, entry: Import) -> Value:
        """Return what an import of an external package binds."""
        name = entry.name or entry.specifier.replace("::", ".").rpartition(".")[2]
        found = self.library(name, VALUE)
        return found if found.kind != EXTERNAL else external(name, MODULE)

    @remembered(UNBOUND)
    def bound(self, file: int, position: int, use: int) -> Value:
        """Return what one of a file's imports binds."""
        entry = self.tree.unit(file).imports[position]
        if found := self.imported(file, entry, use):
            return found
        is_external = isinstance(self.target(file, entry), str)
        return self.imported_from_outside(entry) if is_external else UNBOUND

    @remembered(())
    def wildcards(self, file: int, scope: int) -> Sequence[Value]:
        """Return what a scope imports all the names of."""
        positions = self.tree.unit(file).wildcards.get(scope, ())
        found = [self.bound(file, position, VALUE) for position in positions]
        return [value for value in found if value.kind not in ("unknown", EXTERNAL)]

    def published(self) -> Iterator[tuple[str, str | None]]:
        """Yield each name under which others import the project, and the manifest that says so."""
        for path, manifest in self.tree.manifests(self.ecosystem).items():
            for name in manifest.get("publishes", ()):
                yield name, path

    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        """Return what a plain name means, also if the project does not define it."""
        if file > 0 and (found := self.lookup(file, scope, name, use)):
            return found
        found = self.library(name, use)
        return UNBOUND if found.kind == EXTERNAL and file > 0 and self.is_defined(name) else found

    def is_defined(self, name: str) -> bool:
        """Tell whether any file defines a name that it could be used by."""
        return bool(self.exported(keys.top_name(name)))

    def library(self, name: str, use: int) -> Value:
        """Return what comes with the language under a name."""
        for unit in self._library_units:
            if (FILE, name) in unit.members and (found := self.defined(unit, FILE, name, use)):
                return found
        return external(name)

    @cached_property
    def _library_units(self) -> list[Unit]:
        return [self.tree.add_library(name) for name in self.libraries]

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """Return what a plain name means in a scope, looking outwards from it."""
        unit = self.tree.unit(file)
        while scope != FILE:
            each = unit.definitions[scope]
            found = None
            if each.kind == NAMESPACE:
                found = self.in_scope(file, scope, name, use)
            elif self.implicit_this and each.kind in TYPES:
                found = self.member(unit.value(scope), name, use)
            elif self.implicit_this and each.receiver:
                found = self.member(self.evaluate(file, each.receiver), name, use)
            if found:
                return found
            scope = each.parent
        return self.in_scope(file, FILE, name, use)

    @remembered()
    def in_scope(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """Return what a name means at the top of a file or of a namespace in it."""
        return self.own(file, scope, name, use) or self.outer(file, scope, name, use)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """Return what a name means there when the file does not bind it."""
        for source in self.wildcards(file, scope):
            if found := self.member(source, name, use):
                return found
        return None

    def own(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """Return what a scope itself defines or imports under a name."""
        unit = self.tree.unit(file)
        defined = self.defined(unit, scope, name, use)
        alias = unit.aliases.get((scope, name))
        if alias is None or (defined and defined.kind not in VARIABLES):
            return defined
        # A variable beside an import is its fallback, as after `except ImportError`.
        aliased = self._aliased(file, alias, use)
        return defined if defined and aliased.kind in ("unknown", EXTERNAL) else aliased

    @remembered(UNBOUND)
    def _aliased(self, file: int, alias: Expr, use: int) -> Value:
        op, detail = self.tree.unit(file).expressions[alias][:2]
        if op == Op.IMPORT:
            return self.bound(file, detail, use)
        if op == Op.NAME:
            return self.meaning(file, detail[1], detail[0], use)
        return self.evaluate(file, alias)

    def defined(self, unit: Unit, scope: int, name: str, use: int) -> Value | None:
        """Return the one of a scope's definitions that a use of their name means."""
        positions = unit.members.get((scope, name))
        if positions is None:
            return None
        values = [unit.value(position) for position in positions]
        if use != CALL and scope != FILE and unit.definitions[scope].name == name:
            values = [value for value in values if value.kind != "method"]  # Constructors.
        values = self.suited([value for value in values if value.kind != NAMESPACE], use)
        return self.preferred(values) if values else None

    def suited(self, values: list[Value], use: int) -> list[Value]:
        """Of definitions with one name, return those that a use of it can mean."""
        if use == TYPE:
            types = [value for value in values if value.kind in TYPES]
            return types or (values if self.values_are_types else [])
        if len(values) <= 1:
            return values
        best = FUNCTIONS if use == CALL else VARIABLES
        return (
            [value for value in values if value.kind in best]
            or [value for value in values if value.kind not in _ONLY_TYPES]
            or values
        )

    def preferred(self, definitions: list[Value]) -> Value:
        """Choose among the definitions of one name in one scope."""
        return definitions[0]

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        """Choose among equal names by nearness to `file`. A tie between files is `UNBOUND`."""
        if len(values) <= 1:
            return values[0] if values else None
        path = self.tree.path(file)
        ranks = [(v.file == file, shared_depth(path, self.tree.path(v.file))) for v in values]
        top = max(ranks)
        best = [value for value, rank in zip(values, ranks, strict=True) if rank == top]
        return best[0] if best[0].file == best[-1].file else UNBOUND
