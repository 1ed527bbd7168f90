"""Where Dart's URIs lead, and which names a library has, exports and imports.

A *library* is a file together with its parts. They share its imports and its private names.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sourcette.stages.graph import keys
from sourcette.stages.graph.facts import FILE, Import
from sourcette.stages.graph.languages.dart.declarations import (
    COMBINATORS,
    EXPORTS,
    IMPORTS,
    PART,
    PART_OF,
    library_key,
)
from sourcette.stages.graph.paths import folder_of, join
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.nominal import NominalResolver
from sourcette.stages.graph.resolving.values import UNBOUND, Value

_MANIFEST = "pubspec.yaml"


class _Filter(NamedTuple):
    """What `show` and `hide` let through."""

    shown: frozenset[str] | None = None
    hidden: frozenset[str] = frozenset()

    def passes(self, name: str) -> bool:
        return name not in self.hidden and (self.shown is None or name in self.shown)

    def then(self, other: "_Filter") -> "_Filter":
        if self.shown is None or other.shown is None:
            shown = other.shown if self.shown is None else self.shown
        else:
            shown = self.shown & other.shown
        return _Filter(shown, self.hidden | other.hidden)


class Libraries(NominalResolver):
    ecosystem = "dart"
    loads_modules = True

    # URIs

    def loads(self, entry: Import) -> bool:
        return True

    def target(self, file: int, entry: Import) -> Target:
        scheme, _, rest = entry.specifier.partition(":")
        if scheme == "dart":
            return entry.specifier
        folder, path = self.tree.folder(file), entry.specifier
        if scheme == "package":
            package, _, inside = rest.partition("/")
            home = self._home(folder, package)
            if home is None:
                return package
            folder, path = home, f"lib/{inside}"
        elif path.startswith("/") and (nearest := self.tree.nearest(folder, _MANIFEST)):
            folder, path = folder_of(nearest[0]), f"lib{path}"
        found = self.tree.file(join(folder, path))
        return [found] if found else []

    @remembered()
    def _home(self, folder: str, package: str) -> str | None:
        """Return the folder of a package in the project: this one, a linked one, or any."""
        if nearest := self.tree.nearest(folder, _MANIFEST):
            path, manifest = nearest
            if manifest.get("name") == package:
                return folder_of(path)
            if link := manifest.get("links", {}).get(package):
                home = join(folder_of(path), link)
                return home if self.tree.is_folder(home) else None
        manifests = self.tree.manifests(self.ecosystem).items()
        return next((folder_of(p) for p, each in manifests if each.get("name") == package), None)

    def _file_of(self, file: int, entry: Import) -> int | None:
        target = self.target(file, entry)
        return None if isinstance(target, str) else next(iter(target), None)

    # Libraries

    @remembered()
    def library_of(self, file: int) -> int:
        """Return the file of which this one is a part, or itself."""
        written = self.tree.unit(file).notes.get(PART_OF)
        if not written:
            return file
        if written.endswith(".dart"):
            return self._file_of(file, Import(written, "", PART, 0, FILE)) or file
        named = (each.file for each in self.exported(library_key(written)))
        return next((each for each in named if file in self._files(each)), file)

    @remembered(frozenset())
    def _files(self, library: int) -> frozenset[int]:
        parts = [each for each in self.tree.unit(library).imports if each.form == PART]
        return frozenset({library, *filter(None, (self._file_of(library, e) for e in parts))})

    @remembered(())
    def _directives(self, library: int, form: str) -> Sequence[tuple[str, int, _Filter]]:
        """Return the prefix, file and filter of each import or export that stays in the project."""
        unit, found = self.tree.unit(library), []
        for entry, (shown, hidden) in zip(
            unit.imports, unit.notes.get(COMBINATORS, ()), strict=False
        ):
            if entry.form == form and (file := self._file_of(library, entry)):
                filter = _Filter(None if shown is None else frozenset(shown), frozenset(hidden))
                found.append((entry.name, file, filter))
        return found

    @remembered({})
    def _exported_files(self, library: int) -> Mapping[int, Sequence[_Filter]]:
        """Return each file whose names a library exports, with the filters of each way to it."""
        found: dict[int, list[_Filter]] = {}
        waiting = [(library, _Filter())]
        while waiting:
            each, filter = waiting.pop()
            if filter in found.get(each, ()) or _Filter() in found.get(each, ()):
                continue
            for file in self._files(each):
                found.setdefault(file, []).append(filter)
            waiting += [(f, filter.then(own)) for _, f, own in self._directives(each, EXPORTS)]
        return found

    def _exports(self, library: int, file: int, name: str) -> bool:
        filters = self._exported_files(library).get(file, ())
        return not name.startswith("_") and any(each.passes(name) for each in filters)

    def imports(self, library: int, file: int, name: str, prefix: str | None) -> bool:
        """Tell whether a library imports a file's name: under this prefix, or under any."""
        return any(
            prefix in (None, own) and filter.passes(name) and self._exports(imported, file, name)
            for own, imported, filter in self._directives(library, IMPORTS)
        )

    # Names at the top

    def _files_defining(self, name: str) -> list[int]:
        return list(dict.fromkeys(each.file for each in self.exported(keys.top_name(name))))

    def _one_of(self, files: Sequence[int], name: str, use: int) -> Value | None:
        found = [value for each in files if (value := self.own(each, FILE, name, use))]
        return UNBOUND if len(found) > 1 else next(iter(found), None)

    def in_library(self, library: int, name: str, use: int) -> Value | None:
        files = self._files(library)
        if len(files) == 1:
            return self.own(library, FILE, name, use)
        return self._one_of([f for f in self._files_defining(name) if f in files], name, use)

    def in_imports(self, library: int, prefix: str, name: str, use: int) -> Value | None:
        files = [f for f in self._files_defining(name) if self.imports(library, f, name, prefix)]
        return self._one_of(files, name, use)

    def in_file(self, file: int, name: str, use: int) -> Value | None:
        files = [each for each in self._files_defining(name) if self._exports(file, each, name)]
        return self._one_of(files, name, use)

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        found = self._file_of(file, entry)
        return self.tree.unit(found).value(FILE) if found else None
