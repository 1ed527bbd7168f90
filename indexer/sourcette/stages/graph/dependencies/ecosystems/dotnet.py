"""NuGet.

A package's namespaces usually start with its name, which is enough to call a `using` declared. But
many only add extension methods to the namespaces of others, so a package is called unused only if
the TOML file lists it.
"""

import re
from collections.abc import Collection, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import (
    Ecosystem,
    Manifest,
    Patterns,
    qualified_use,
)

_PLATFORM = ("microsoft.", "windows.", "azure.")


class Rules(Ecosystem):
    has_findings = True
    passes_on = True
    names_are_derived = False

    def family(self, package: str) -> str:
        return package.lower().partition(".")[0]

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        """`Serilog.Sinks.File` brings `Serilog`. The closest names in the family are taken."""
        wanted = self.normal(name).split(".")
        least = 2 if f"{wanted[0]}." in _PLATFORM else 1
        shared = {
            package: max(_shared(wanted, each.split(".")) for each in self.import_names(package))
            for package in declared
        }
        best = max([least, *shared.values()])
        akin = [package for package, count in shared.items() if count == best]
        is_close = best > least or best == len(wanted)
        parts = [] if akin and is_close else super().guess_providers(name, declared, accounted)
        return parts or akin

    def resembles(self, name: str, package: str) -> bool:
        first = self.normal(name).partition(".")[0]
        if f"{first}." in _PLATFORM:
            return False
        words = re.split(r"[-_.]", package.lower())
        return first in words or (len(first) >= 4 and first in "".join(words))

    def doubt_about_import(self, name: str, idle: Collection[str]) -> str | None:
        if f"{name}.".lower().startswith(_PLATFORM):
            return doubts.HOSTED  # Which of these an SDK brings differs from release to release.
        strangers = [package for package in idle if not package.lower().startswith(_PLATFORM)]
        return super().doubt_about_import(name, strangers)

    def how_loaded(
        self, package: str, declared: Collection[str], around: Sequence[Manifest]
    ) -> str | None:
        names = set(self.import_names(package))
        usings = (using[0] for manifest in around for using in manifest.get("usings", ()))
        if any(names.intersection(self.prefixes(using)) for using in usings):
            return "a global using"
        return super().how_loaded(package, declared, around)

    def mention_patterns(self, package: str) -> Patterns:
        return qualified_use(self.import_names(package))


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many leading parts two names have in common."""
    pairs = list(zip(one, other, strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))
