"""Which manifests govern a folder's code, and what they declare.

Code may use the packages of every manifest above it. In Go, Cargo and Dart only the nearest counts
(`Ecosystem.inherits`). In some ecosystems a module also gets those of the project's other modules
that it depends on (`Ecosystem.passes_on`). A version is as written, here or by a parent, a
workspace or a catalog; those in lock files are not read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Manifest
from sourcette.stages.graph.manifests.common.requirements import Requirement
from sourcette.stages.graph.paths import folder_of, name_of, upwards

_VARIABLE = re.compile(r"\$[{(]?([\w.-]+)[})]?")


@dataclass(eq=False)
class Declaration:
    """One manifest's request for one package, and what became of it."""

    manifest: str
    requirement: Requirement
    importers: set[int] = field(default_factory=set)
    usage: str = "unused"
    reason: str | None = None

    @property
    def name(self) -> str:
        return self.requirement.name


class Governance:
    """The manifests of one ecosystem in one project. Each governs the code below its *home*."""

    def __init__(self, ecosystem: Ecosystem, manifests: dict[str, Manifest]) -> None:
        """`manifests` are by path, the shallowest first."""
        self.ecosystem, self.manifests = ecosystem, ecosystem.completed(manifests)
        self.home = {path: ecosystem.home(path, each) for path, each in self.manifests.items()}
        self._at: dict[str, list[str]] = defaultdict(list)
        for path, home in self.home.items():
            self._at[home].append(path)
        declaring = [path for path, each in self.manifests.items() if "requirements" in each]
        self.homes = {self.home[path] for path in declaring}
        self.declarations = {path: list(self._declarations(path)) for path in declaring}
        self._governing: dict[str, tuple[str, ...]] = {}

    def nearest_home(self, folder: str) -> str | None:
        return next((above for above in upwards(folder) if above in self.homes), None)

    def governing(self, home: str) -> tuple[str, ...]:
        """Return the manifests whose packages the code in this home may use, the nearest first."""
        if home not in self._governing:
            found = self._above(home) if self.ecosystem.inherits else list(self._at[home])
            for path in found:  # The list grows as siblings turn up.
                for sibling in self._siblings(path):
                    found += [each for each in self._above(self.home[sibling]) if each not in found]
            self._governing[home] = tuple(path for path in found if path in self.declarations)
        return self._governing[home]

    def around(self, path: str) -> list[Manifest]:
        """Return a manifest and those beside and above it, lock files and tools' settings too."""
        return [self.manifests[each] for each in (path, *self._above(self.home[path]))]

    def _above(self, home: str) -> list[str]:
        return [path for above in upwards(home) for path in self._at.get(above, ())]

    def _siblings(self, path: str) -> list[str]:
        """Return the manifests of the project's other modules that pass their packages on."""
        if not self.ecosystem.passes_on:
            return []
        manifest = self.manifests[path]
        names = [*manifest.get("siblings", ()), *manifest.get("declares", ())]
        return [each for name in names for each in self._by_name.get(_plain(name), ())]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """A module goes by what it publishes, by its folder, or by its project file."""
        found: dict[str, list[str]] = defaultdict(list)
        for path, manifest in self.manifests.items():
            names = [*manifest.get("publishes", ())]
            if "siblings" in manifest:
                names += [name_of(folder_of(path)), name_of(path).rpartition(".")[0]]
            for name in set(map(_plain, names)):
                found[name].append(path)
        return found

    def _declarations(self, path: str) -> Iterator[Declaration]:
        sources = self.around(path)
        sources += [self.manifests[each] for each in self._siblings(path)]
        for row in self.manifests[path]["requirements"]:
            requirement = Requirement(*row)
            written = requirement.version or _first(sources, "versions", requirement.name)
            version = _VARIABLE.sub(
                lambda used: _first(sources, "properties", used[1]) or used[0], written
            )
            yield Declaration(path, requirement._replace(version=version))


def _first(manifests: list[Manifest], key: str, name: str) -> str:
    return next((found for each in manifests if (found := each.get(key, {}).get(name))), "")


def _plain(name: str) -> str:
    """Gradle calls the folder `shop-core` by the accessor `shopCore`."""
    return re.sub(r"[-_.]", "", name).lower()
