"""Maven, Gradle and sbt.

Only a jar itself knows its packages. They usually go by its group and artifact, which is enough to
call an import declared. A finding needs more: a library that the TOML file lists.
"""

import re
from collections.abc import Collection, Iterable

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import (
    Ecosystem,
    Manifest,
    Patterns,
    qualified_use,
)
from sourcette.stages.graph.manifests.common.requirements import Requirement, declaring

_UMBRELLAS = re.compile(
    r"(?:(?:com|io)\.github|com\.(?:google|squareup|sun)|net\.sf|org\.(?:apache\.commons|apache"
    r"|codehaus|eclipse|glassfish|jboss|jetbrains))\."
)
"""Under these names lie projects that have nothing to do with each other."""
_BUNDLES = re.compile(r"starter|quarkus|micronaut|dropwizard|-all$|-bundle$|playframework")
_PARENTS_WITHOUT_LIBRARIES = re.compile(r"starter-parent$|oss-parent$|^org\.apache:apache$")
_COMMON = """android apache codehaus commons core eclipse github google gradle java javax jetbrains
plugin squareup test"""
_COMMON_WORDS = frozenset(_COMMON.split())
_TWO_PART_FAMILIES = ("javax", "jakarta", "kotlinx", "software")


class Rules(Ecosystem):
    has_findings = True
    passes_on = True
    names_are_derived = False
    _plugin_families: Collection[str] = ()

    def completed(self, manifests: dict[str, Manifest]) -> dict[str, Manifest]:
        accessors: Manifest = {}
        for manifest in reversed(manifests.values()):
            accessors |= manifest.get("accessors", {})
        self._plugin_families = {
            _family(plugin) for each in manifests.values() for plugin in each.get("plugins", ())
        }
        own = {name for each in manifests.values() for name in each.get("publishes", ())}
        return {path: _completed(each, accessors, own) for path, each in manifests.items()}

    def precedence(self, path: str) -> tuple[int, ...]:
        return (path.endswith(".toml"), *super().precedence(path))

    def derived_names(self, package: str) -> Iterable[str]:
        group, _, artifact = package.partition(":")
        dotted = re.sub(r"[-_]", ".", artifact)
        names = [dotted, group.removeprefix("org.jetbrains.") if "kotlinx" in group else group]
        if _UMBRELLAS.fullmatch(f"{group}."):
            names[1] = f"{group}.{dotted.removeprefix('commons.')}"
        return [
            name for name in names if name not in ("java", "javax", "kotlin", "scala", "com", "org")
        ]

    def choose(self, name: str, packages: list[str]) -> list[str]:
        """Of one group's jars, those whose artifact has most words in common with the name."""
        words = set(name.split(".")[1:])
        scores = {
            package: len(words.intersection(re.split(r"[-.]", package.partition(":")[2])))
            for package in packages
        }
        return [package for package in packages if scores[package] == max(scores.values())]

    def family(self, package: str) -> str:
        group = package.partition(":")[0]
        return package if _UMBRELLAS.fullmatch(f"{group}.") else group

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        """The jars of one project bring each other, as jackson-databind does the annotations."""
        family = _family(name)
        akin = [
            package
            for package in declared
            if family in map(_family, (package.partition(":")[0], *self.import_names(package)))
        ]
        found = akin or super().guess_providers(name, declared, accounted)
        return self.choose(name, found or [each for each in declared if self._is_in(each, name)])

    def resembles(self, name: str, package: str) -> bool:
        words = set(re.findall(r"[a-z]{4,}", package.lower())) - _COMMON_WORDS
        is_unknown = not self._looked_up("provides", package)
        return is_unknown and not words.isdisjoint(re.findall(r"[a-z]{4,}", _family(name)))

    def _is_in(self, package: str, name: str) -> bool:
        """Tell whether the artifact of a jar that is not well known is a part of an import name."""
        artifact = re.sub(r"[-_.]", "", package.partition(":")[2].lower())
        is_named = artifact in name.lower().split(".") and artifact not in _COMMON_WORDS
        return is_named and not self._looked_up("provides", package)

    def is_hosted(self, name: str) -> bool:
        """A Gradle plugin often adds its own library to the build."""
        return super().is_hosted(name) or _family(name) in self._plugin_families

    def doubt_about_import(self, name: str, idle: Collection[str]) -> str | None:
        if any(_BUNDLES.search(package) for package in idle):
            return doubts.UNKNOWN_PROVIDER  # A bundle is there to bring other jars.
        return super().doubt_about_import(name, idle)

    def sees_development(self, path: str) -> bool:
        return "/src/main/" not in f"/{path}"

    def exempts(self, path: str) -> str | None:
        return doubts.HOSTED if path.endswith((".kts", ".sbt")) else None

    def mention_patterns(self, package: str) -> Patterns:
        return qualified_use(self.import_names(package))


def _family(name: str) -> str:
    """Return the leading parts of a package or a group that name the project behind it."""
    umbrella = _UMBRELLAS.match(name)
    start = umbrella[0] if umbrella else ""
    parts = name.removeprefix(start).split(".")
    has_domain = not umbrella and (len(parts[0]) <= 3 or parts[0] in _TWO_PART_FAMILIES)
    return (start + ".".join(parts[: 2 if has_domain else 1])).lower()


def _completed(manifest: Manifest, accessors: Manifest, own: Collection[str]) -> Manifest:
    """Put libraries in place of a catalog's accessors, and note what lies outside the project."""
    if "requirements" not in manifest:
        return manifest
    requirements, incomplete = [], manifest.get("incomplete")
    for each in map(Requirement._make, manifest["requirements"]):
        if ":" in each.name:
            requirements.append(each)
        elif each.name in accessors:
            libraries = accessors[each.name]
            requirements += [each._replace(name=name, version=at) for name, at in libraries]
        else:
            incomplete = f"no version catalog in the project has {each.name}"
    parent = manifest.get("parent")
    if parent and parent not in own and not _PARENTS_WITHOUT_LIBRARIES.search(parent):
        incomplete = f"its parent {parent} is not in the project"
    return manifest | declaring(manifest["publishes"], requirements) | {"incomplete": incomplete}
