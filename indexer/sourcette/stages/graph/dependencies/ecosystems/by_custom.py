"""Ecosystems whose import names follow no rule, so that no finding can be made."""

import re
from collections.abc import Collection, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Manifest
from sourcette.stages.graph.manifests.common.requirements import Requirement


class ByCustom(Ecosystem):
    has_findings = True
    passes_on = True

    def normal(self, name: str) -> str:
        return re.sub(r"[-_]", "", name.lower()).replace("/", ".")

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        """One package often has several modules, all of which have a part of its name."""
        return super().guess_providers(name, declared, ())

    def doubt_about_import(self, name: str, idle: Collection[str]) -> str | None:
        return doubts.UNKNOWN_PROVIDER

    def doubt_about_declaration(
        self,
        requirement: Requirement,
        path: str,
        imported: Collection[str],
        around: Sequence[Manifest],
    ) -> str | None:
        return doubts.UNKNOWN_NAMES
