"""Composer.

A package's namespace usually goes by its vendor and name, which is enough to call a `use`
declared. A finding needs more: a library that the TOML file lists.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from sourcette.stages.graph.dependencies.ecosystems.base import (
    Ecosystem,
    Manifest,
    Patterns,
    qualified_use,
)


class Rules(Ecosystem):
    has_findings = True
    names_are_derived = False

    def normal(self, name: str) -> str:
        return re.sub(r"[-_]", "", name.lower()).replace("\\", ".")

    def derived_names(self, package: str) -> Iterable[str]:
        vendor, _, name = package.partition("/")
        middles = ("", "component.", "bundle.", "bridge.")  # As Symfony has them.
        return [f"{vendor}.{middle}{name}" for middle in middles]

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        words = self.normal(name).split(".")
        scores = {}
        for package in declared:
            vendor, _, own_name = self.normal(package).partition("/")
            if words[0] in (vendor, own_name) or (len(words[0]) >= 4 and words[0] in own_name):
                scores[package] = (own_name in "".join(words)) + (own_name in words)
        best = [package for package, score in scores.items() if score == max(scores.values())]
        return best or super().guess_providers(name, declared, accounted)

    def may_be_local(self, name: str, home: str, manifests: Mapping[str, Manifest]) -> bool:
        prefixes = (prefix for each in manifests.values() for prefix, _ in each.get("autoload", ()))
        own = {self.normal(prefix).rstrip(".") for prefix in prefixes}
        return not own.isdisjoint(self.prefixes(name))

    def mention_patterns(self, package: str) -> Patterns:
        # The second part is left out, as its backslash is written once or twice.
        return qualified_use([name.partition(".")[0] for name in self.import_names(package)])
