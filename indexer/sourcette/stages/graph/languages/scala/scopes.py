"""What a plain name or an import means in Scala.

Each class and package clause around the name is tried in turn: first what it defines in this file
or inherits, then what it imports by name, then its wildcards, and last the package's other files.
An import's first name is looked up in the same way. Each name sees only the imports above it.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import (
    EVERYTHING,
    FILE,
    IMPORT,
    NAMESPACE,
    TYPES,
    Import,
    dotted,
)
from sourcette.stages.graph.languages.jvm.resolution import Resolution as JvmResolution
from sourcette.stages.graph.languages.scala.declarations import SELF_TYPE, package_object_key
from sourcette.stages.graph.languages.scala.names import (
    ABOVE,
    IMPORT_DEPTHS,
    IN_BLOCK,
    STANDARD,
    import_key,
)
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.tree import Unit
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    MODULE,
    UNBOUND,
    Value,
    external,
    space,
)

_ROOT = "_root_"
_IN_SCALA = re.compile(
    r"(annotation|collection|compiletime|concurrent|language|math|quoted|reflect|sys|util)\b"
    r"|io\.[A-Z]"
)
"""Every file imports the packages inside `scala`."""
_USUAL_ROOTS = ("java", "javax", "scala", "com", "org", "net", "io")
_SEQUENCES = """Array ArrayBuffer ArraySeq Buffer HashSet IndexedSeq Iterable Iterator LazyList List
ListBuffer Queue Set SortedSet Stream Vector"""
_READ_AS = {
    **dict.fromkeys(_SEQUENCES.split(), "Seq"),
    **dict.fromkeys(("HashMap", "ListMap", "SortedMap", "TreeMap", "TrieMap"), "Map"),
}
"""The outline has one class for all the containers of a kind."""
_VERSION_FOLDER = re.compile(r"/scala-(\d+(?:\.\d+)*)([-+]?)/")
_OTHER_PLATFORM = re.compile(r"(?:^|/)(?:\.?js|\.?native|scalajs|scalanative)/")
_ALL = 1 << 30
"""As a number of imports."""
_Place = tuple[int, int]
"""Orders the imports and names of a file: the depth, and then the position among the imports."""


class Scopes(JvmResolution):
    def is_scala(self, file: int) -> bool:
        if file < 0:
            return "_outline" in self.__dict__ and file == self._outline.file
        return self.tree.path(file).endswith((".scala", ".sc", ".sbt"))

    # What comes with the language

    @cached_property
    def _outline(self) -> Unit:
        """It is loaded only for a project that has Scala."""
        return self.tree.add_library("scala.scala")

    def library(self, name: str, use: int) -> Value:
        if not name.startswith(STANDARD):
            return super().library(name, use)
        name = name.removeprefix(STANDARD)
        name = _READ_AS.get(name, name)
        found = self.defined(self._outline, FILE, name, use) or super().library(name, use)
        is_alias = found.kind == "type" and not self.definition(found).type_parameters
        return self.expanded(found).with_role("") if is_alias else found

    # Imports

    def target(self, file: int, entry: Import) -> Target:
        if not self.is_scala(file):
            return super().target(file, entry)
        found = self._followed(file, entry, IMPORT)
        if found[-1].kind == NAMESPACE and len(found) == len(_path(entry)):
            return self.files_in(found[-1].name) if entry.name == EVERYTHING else []
        if inside := [each.file for each in found if each.node and each.kind != NAMESPACE]:
            return inside[:1]
        name = self._full_name(file, entry)
        return super().target(file, entry._replace(specifier=name)) if name else []

    def _full_name(self, file: int, entry: Import) -> str:
        """Return the name of what is imported from outside, unless a value holds it."""
        unit, (first, *rest) = self.tree.unit(file), _path(entry)
        root = self._followed(file, entry, IMPORT)[0]
        if root.kind == NAMESPACE:
            return dotted(root.name, *rest)
        earlier = unit.imports[: unit.imports.index(entry)]
        for each in reversed(earlier):
            if each.specifier.endswith(f".{first}") and not each.name:
                holder = self._full_name(file, each)
                return holder and dotted(holder, *rest)
        if _IN_SCALA.match(entry.specifier):
            return STANDARD + entry.specifier
        is_at_top = entry.scope == FILE or unit.definitions[entry.scope].kind == NAMESPACE
        is_package = (is_at_top and not entry.form.startswith(IN_BLOCK)) or first in _USUAL_ROOTS
        return dotted(first, *rest) if is_package and first[:1].islower() else ""

    @remembered((UNBOUND,))
    def _followed(self, file: int, entry: Import, use: int) -> Sequence[Value]:
        """Return what each name in an import's path means, as far as that is known."""
        first, *rest = _path(entry)
        before = self._place(file, self.tree.unit(file).imports.index(entry))
        if entry.specifier.startswith(_ROOT):
            root = self.find(file, first, VALUE)
        else:
            root = self._lookup(file, entry.scope, first, VALUE if rest else use, before)
        found = [root or external(first)]
        for count, name in enumerate(rest, 1):
            holder = self.content(found[-1])
            step = self.member_from(file, holder, name, use if count == len(rest) else VALUE)
            if step is None or holder.kind == EXTERNAL:
                break
            found.append(step)
        return found

    def _place(self, file: int, position: int) -> _Place:
        return self.tree.unit(file).notes[IMPORT_DEPTHS][position], position

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        if not self.is_scala(file):
            return super().imported(file, entry, use)
        found, path = self._followed(file, entry, use), _path(entry)
        if len(found) == len(path) and found[-1].kind != EXTERNAL:
            return found[-1]
        if not isinstance(package := self.target(file, entry), str):
            return None
        if entry.name == EVERYTHING:
            return external(path[-1], MODULE)
        if package.startswith(("scala", "java")):
            prefix = STANDARD if package.startswith("scala") else ""
            return self.library(prefix + path[-1], use)
        return external(path[-1])

    # Plain names

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        if not self.is_scala(file):
            return super().meaning(file, scope, name, use)
        name, _, depth = name.partition(ABOVE)
        if name == _ROOT:
            return space("", file)
        if found := self._lookup(file, scope, name, use, (int(depth or _ALL), _ALL)):
            return found
        found = self.library(STANDARD + name, use)
        return UNBOUND if found.kind == EXTERNAL and file > 0 and self.is_defined(name) else found

    def _lookup(self, file: int, scope: int, name: str, use: int, before: _Place) -> Value | None:
        unit = self.tree.unit(file)
        while scope != FILE:
            if found := self._in_scope(file, scope, name, use, before):
                return found
            scope = unit.definitions[scope].parent
        return self._in_scope(file, FILE, name, use, before) if file > 0 else None

    @remembered()
    def _in_scope(self, file: int, scope: int, name: str, use: int, before: _Place) -> Value | None:
        unit = self.tree.unit(file)
        kind = unit.value(scope).kind
        if kind in TYPES:
            found = self.member_from(file, self.instance(unit.value(scope)), name, use)
            found = found or self._of_self_type(file, scope, name, use)
        else:
            found = self.defined(unit, scope, name, use)
        found = found or self._in_imports(file, scope, name, use, before)
        if found or kind not in (NAMESPACE, "file"):
            return found
        if kind == NAMESPACE:
            return self.in_namespace(space(self.prefix(file, scope), file), name, use)
        has_package = unit.definitions and unit.definitions[0].kind == NAMESPACE
        return self.find(file, name, use) if self.is_namespace(name) or not has_package else None

    def _of_self_type(self, file: int, scope: int, name: str, use: int) -> Value | None:
        declared = self.tree.unit(file).aliases.get((scope, SELF_TYPE))
        if declared:
            return self.member_from(file, self.evaluate(file, declared), name, use)
        return None

    def _in_imports(
        self, file: int, scope: int, name: str, use: int, before: _Place
    ) -> Value | None:
        unit = self.tree.unit(file)
        if alias := unit.aliases.get((scope, import_key(name))):
            position = unit.expressions[alias][1]
            if self._place(file, position) < before and (found := self._named(file, position, use)):
                return found
        for position in reversed(unit.wildcards.get(scope, ())):
            form, *left_out = unit.imports[position].form.split()
            if self._place(file, position) < before and form != IN_BLOCK and name not in left_out:
                source = self.content(self.bound(file, position, VALUE))
                if source.kind != EXTERNAL and (found := self.member_from(file, source, name, use)):
                    return found
        return None

    def _named(self, file: int, position: int, use: int) -> Value | None:
        """An import takes a type and a value. If it has only the other, it hides nothing."""
        found = self.bound(file, position, use)
        return None if found == UNBOUND and self.bound(file, position, IMPORT) != UNBOUND else found

    def implicit_receiver(
        self, file: int, receivers: Sequence[Value], name: str, scope: int, use: int
    ) -> Value | None:
        """In Scala they are what the blocks around a name import everything from."""
        if not self.is_scala(file):
            return super().implicit_receiver(file, receivers, name, scope, use)
        name = name.partition(ABOVE)[0]
        known = (each for each in receivers if each.kind != EXTERNAL)
        return next((each for each in known if self.member_from(file, each, name, use)), None)

    def closest(self, file: int, values: Sequence[Value]) -> Value | None:
        """Of a cross-build's versions of a name, take that for the JVM and the newest Scala."""
        found = super().closest(file, values)
        if found != UNBOUND or not self.is_scala(values[0].file):
            return found
        ranks = [_build_rank(self.tree.path(each.file)) for each in values]
        return super().closest(
            file, [v for v, r in zip(values, ranks, strict=True) if r == max(ranks)]
        )

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        """A package also has what its package object inherits."""
        found = super().in_namespace(namespace, name, use)
        if found or not self.is_scala(namespace.file):
            return found
        holders = self.exported(package_object_key(namespace.name))
        inherited = (self.member(base, name, use) for each in holders for base in self.bases(each))
        return next(filter(None, inherited), None)


def _build_rank(path: str) -> tuple[bool, tuple[int, ...], bool]:
    """Rank a file by its folders: `scala-2.13+` comes after `scala-2.13-`, and before `scala-3`."""
    version = _VERSION_FOLDER.search(path)
    numbers = tuple(map(int, version[1].split("."))) if version else ()
    return not _OTHER_PLATFORM.search(path), numbers, not (version and version[2] == "-")


def _path(entry: Import) -> list[str]:
    return entry.specifier.removeprefix(f"{_ROOT}.").split(".")
