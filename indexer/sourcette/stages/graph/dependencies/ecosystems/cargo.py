"""Cargo: a crate is called by its dependency's key, and only the nearest Cargo.toml counts."""

import re
from collections.abc import Collection, Mapping, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import (
    Ecosystem,
    Manifest,
    Patterns,
    any_of,
)
from sourcette.stages.graph.manifests.cargo import crate_name
from sourcette.stages.graph.manifests.common.requirements import Requirement
from sourcette.stages.graph.paths import folder_of

_AFFIXES = re.compile(r"^(?:rust_|lib)|_(?:rs|rust|lib|preview|[a-z]*\d+)$")


class Rules(Ecosystem):
    has_findings = True
    inherits = False
    extensions = (".rs",)

    def normal(self, name: str) -> str:
        return crate_name(name).lower()

    def resembles(self, name: str, package: str) -> bool:
        """A package may give its library another name, which is seldom far from its own."""
        return self.normal(name) in self._near_names(package)

    def _near_names(self, package: str) -> set[str]:
        name = self.normal(package)
        return {name, name.replace("_", ""), _AFFIXES.sub("", name)} - {""}

    def may_be_local(self, name: str, home: str, manifests: Mapping[str, Manifest]) -> bool:
        """A folder with a Cargo.toml is a crate, and no module."""
        crates = {folder_of(path) for path in manifests}
        return any(path not in crates for path in self.namesakes(name))

    def doubt_about_import(self, name: str, idle: Collection[str]) -> str | None:
        # `use Shape::*` names a type that a macro or a glob has brought in.
        return doubts.LOCAL if name[:1].isupper() else None

    def alias_patterns(self, name: str) -> Patterns:
        word = re.escape(name.lower())
        return Patterns([name.lower()], rf"\b(?:mod|as) {word}\b|::{word}\s*[;,}}]")

    def doubt_about_declaration(
        self,
        requirement: Requirement,
        path: str,
        imported: Collection[str],
        around: Sequence[Manifest],
    ) -> str | None:
        """Every crate must be named in code to be linked, whatever it is for."""
        return None

    def mention_patterns(self, package: str) -> Patterns:
        names = sorted({*self.import_names(package), *self._near_names(package)})
        crate = any_of(names)
        return Patterns(names, rf'(?<!\w){crate}::|(?:crate|use) {crate}\b|with = "{crate}"')
