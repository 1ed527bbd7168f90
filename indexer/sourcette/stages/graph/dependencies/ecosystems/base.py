"""The rules of a package manager: which import names a package has, and when to doubt a finding.

What no rule gives, such as that Pillow is imported as `PIL`, comes from `knowledge.py`.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, ClassVar, NamedTuple, Protocol

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.knowledge import is_among, knowledge, look_up
from sourcette.stages.graph.dependencies.guards import surroundings
from sourcette.stages.graph.manifests.common.requirements import DEVELOPMENT, RUNTIME, Requirement
from sourcette.stages.graph.paths import folder_of, join
from sourcette.stages.graph.table import manifest_module

Manifest = dict[str, Any]
_MARK = re.compile(r"(?<=\w{3})[-_/]")


class Layout(Protocol):
    """The project's files and folders."""

    def paths_named(self, names: Iterable[str]) -> list[str]: ...
    def holds(self, folder: str, extension: str) -> bool: ...


class Patterns(NamedTuple):
    """What to look for in lower-case text: see `evidence.Search`."""

    needles: Sequence[str]
    in_code: str
    in_settings: str = ""


class Ecosystem:
    has_findings: ClassVar[bool] = False
    inherits: ClassVar[bool] = True
    """The manifests of the folders further up govern too."""
    passes_on: ClassVar[bool] = False
    """A module may use the packages of the project's other modules that it depends on."""
    bundles: ClassVar[bool] = False
    """A package's build may take in the source of another, and then needs what that imports."""
    separator: ClassVar[str] = "."
    """Between the parts of an import name."""
    extensions: ClassVar[tuple[str, ...]] = ()
    """Of the files that an import can name without it."""
    guard: ClassVar[str] = ""
    """Matches a line that makes the imports inside its block optional."""
    names_are_derived: ClassVar[bool] = True
    """False if import names follow no rule, so that only those in the TOML file are sure."""

    def __init__(self, name: str, layout: Layout) -> None:
        self.name, self.layout = name, layout
        self.import_names = cache(self._import_names)
        self._known = knowledge(name)
        self._has_manifests = bool(find_spec(f"sourcette.stages.graph.manifests.{name}"))
        self._namesakes: list[str] = []

    # Manifests

    def completed(self, manifests: dict[str, Manifest]) -> dict[str, Manifest]:
        """Return the manifests with whatever one takes from another filled in."""
        return manifests

    def home(self, path: str, manifest: Manifest) -> str:
        home = join(folder_of(path), manifest.get("home", "."))
        return "" if home.startswith("..") else home

    def main_manifest(self, governing: Sequence[str], homes: Mapping[str, str]) -> str | None:
        """Return the manifest that a missing package should be added to."""
        nearest = [path for path in governing if homes[path] == homes[governing[0]]]
        return min(nearest, key=self.precedence, default=None)

    def precedence(self, path: str) -> tuple[int, ...]:
        return (path.count("/"), len(path))

    # Names

    def is_standard(self, name: str) -> bool:
        return self._has_manifests and manifest_module(self.name).is_standard(name)

    def normal(self, name: str) -> str:
        """Return the spelling in which names are compared."""
        return name.lower()

    def prefixes(self, name: str) -> list[str]:
        """Return an import name and each leading part of it, the longest first."""
        parts = self.normal(name).split(self.separator)
        return [self.separator.join(parts[:count]) for count in range(len(parts), 0, -1)]

    def derived_names(self, package: str) -> Iterable[str]:
        """Return the import names that a package has by rule or by custom."""
        return [package]

    def _import_names(self, package: str) -> list[str]:
        names = self._looked_up("provides", package)
        if self.names_are_derived or not names:
            names += self.derived_names(package)
        return sorted(set(map(self.normal, names)))

    def choose(self, name: str, packages: list[str]) -> list[str]:
        """Return those that are meant, of the packages that have an import name."""
        return packages

    def only_describes(self, package: str, name: str) -> bool:
        """Tell whether a package has the types of an import name, and none of its code."""
        return False

    def family(self, package: str) -> str:
        """Return what a package has in common with those whose import names start alike."""
        return package

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        """Return the packages that may supply a name that is none of their import names.

        Those in `accounted` are imported by another name already.
        """
        prefixes = set(self.prefixes(name))
        return [
            package
            for package in declared
            if prefixes.intersection(map(self.normal, self._looked_up("parts", package)))
        ] or [
            package
            for package in declared
            if package not in accounted and self.resembles(name, package)
        ]

    def resembles(self, name: str, package: str) -> bool:
        return False

    # Imports without a declaration

    def is_hosted(self, name: str) -> bool:
        hosted = set(map(self.normal, self._known.get("hosted", "").split()))
        return not hosted.isdisjoint(self.prefixes(name))

    def expect(self, names: Collection[str]) -> None:
        """Prepare for `may_be_local` to be asked about these names."""
        wanted = [f"{name}{end}" for name in names for end in ("", *self.extensions)]
        self._namesakes = self.layout.paths_named(wanted) if names and self.extensions else []

    def namesakes(self, name: str) -> list[str]:
        """Return the paths of the files and folders that have this name."""
        endings = tuple(f"/{name}{end}" for end in ("", *self.extensions))
        return [path for path in self._namesakes if f"/{path}".endswith(endings)]

    def may_be_local(self, name: str, home: str, manifests: Mapping[str, Manifest]) -> bool:
        """Tell whether the project may hold the module, though the resolver did not find it."""
        return any(
            path.endswith(self.extensions) or self.layout.holds(path, self.extensions[0])
            for path in self.namesakes(name)
        )

    def doubt_about_import(self, name: str, idle: Collection[str]) -> str | None:
        """`idle` are the governing packages whose import names are not known to be in use."""
        if self.names_are_derived or all(self._is_known(package) for package in idle):
            return None
        provided = " ".join(self._known.get("provides", {}).values()).split()
        is_well_known = not set(map(self.normal, provided)).isdisjoint(self.prefixes(name))
        return None if is_well_known else doubts.UNKNOWN_PROVIDER

    def sees_development(self, path: str) -> bool:
        """Tell whether a file can import what the packages for development bring with them."""
        return True

    def exempts(self, path: str) -> str | None:
        """Return why the manifests do not bind a file, going by its path."""
        return None

    def excuses(self, name: str, lines: Sequence[str], line: int) -> str | None:
        """Return why an import needs no declaration, going by the lines of its file."""
        around = surroundings(lines, line) if self.guard else ()
        return doubts.GUARDED if any(re.search(self.guard, each) for each in around) else None

    def runs(self, name: str, text: str) -> bool:
        """Tell whether a file surely runs what it imports, and so needs more than its types."""
        return True

    def alias_patterns(self, name: str) -> Patterns | None:
        """Return how the project's text would define an import name that is not a package's."""
        return None

    # Declarations without an import

    def how_loaded(
        self, package: str, declared: Collection[str], around: Sequence[Manifest]
    ) -> str | None:
        """Return how a package is put to use without an import, if it is."""
        name = self._key(package)
        for how, packages in self._known.get("loaded", {}).items():
            if is_among(name, packages):
                return str(how)
        for hosts, companions in self._known.get("companions", {}).items():
            if is_among(name, companions):
                for host in declared:
                    if host != package and is_among(self._key(host), hosts):
                        return f"loaded by {host}"
        return None

    def doubt_about_declaration(
        self,
        requirement: Requirement,
        path: str,
        imported: Collection[str],
        around: Sequence[Manifest],
    ) -> str | None:
        if not self.has_findings:
            return doubts.UNKNOWN_NAMES
        if requirement.scope == DEVELOPMENT:
            return doubts.FOR_DEVELOPMENT
        if requirement.scope != RUNTIME:
            return doubts.FOR_USERS
        is_sure = self.names_are_derived or self._looked_up("provides", requirement.name)
        return None if is_sure else doubts.UNKNOWN_NAMES

    def spellings(self, package: str) -> list[str]:
        """Return the ways in which a script, a setting or a string may name a package."""
        return sorted({package.lower(), *self.import_names(package)})

    def mention_patterns(self, package: str) -> Patterns:
        """In code a name must open a string, as comments and identifiers use the same words."""
        spellings = self.spellings(package)
        name = any_of(spellings)
        in_code = rf"""(?:["'`]~?|node_modules/){name}(?:["'`/:@]|\.\w| -)"""
        in_settings = rf"(?<![\w@-]){name}(?![\w-])"
        # `f"tree_sitter_{language}"` may name any package that starts so.
        starts = {each[: mark.end()] for each in spellings for mark in _MARK.finditer(each)}
        if starts:
            computed = rf"""["'`]{any_of(sorted(starts))}(?:[$#]?\{{|%s|["']\s*\+)"""
            in_code, in_settings = f"{in_code}|{computed}", f"{in_settings}|{computed}"
        return Patterns([*spellings, *sorted(starts)], in_code, in_settings)

    def _is_known(self, package: str) -> bool:
        return bool(self._looked_up("provides", package) or self.how_loaded(package, (), ()))

    def _looked_up(self, section: str, package: str) -> list[str]:
        return list(look_up(self.name, section, self._key(package)))

    def _key(self, package: str) -> str:
        """Return a package's name as the TOML file spells it."""
        return package.lower().replace("_", "-")


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})"


def qualified_use(prefixes: Sequence[str]) -> Patterns:
    """Return the patterns for a language in which a full name needs no import."""
    return Patterns(prefixes, rf"(?<![\w.]){any_of(prefixes)}(?!\w)")
