"""Go's modules: an import path starts with its module's, and only the nearest go.mod counts."""

import re
from collections.abc import Collection, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Manifest, Patterns


class Rules(Ecosystem):
    has_findings = True
    inherits = False
    separator = "/"
    _direct: Collection[str] = ()

    def completed(self, manifests: dict[str, Manifest]) -> dict[str, Manifest]:
        self._direct = {name for each in manifests.values() for name in each.get("declares", ())}
        return manifests

    def choose(self, name: str, packages: list[str]) -> list[str]:
        """`kit/v2` is another module than `kit`, or else a folder of one that is asked for."""
        return [
            package
            for package in packages
            if package in self._direct or not re.match(r"/v\d+(/|$)", name[len(package) :])
        ]

    def excuses(self, name: str, lines: Sequence[str], line: int) -> str | None:
        is_left_out = any(re.match(r"//\s*(?:go:|\+)build ignore", each) for each in lines[:line])
        return doubts.SELF_CONTAINED if is_left_out else None

    def is_hosted(self, name: str) -> bool:
        """A path without a host is of a newer standard library, or of a GOPATH."""
        return "." not in name.partition("/")[0]

    def mention_patterns(self, package: str) -> Patterns:
        """A module's path is never an ordinary word, so `//go:generate` counts too."""
        path = package.lower()
        pattern = rf"(?<![\w/.-]){re.escape(path)}(?![\w-])"
        return Patterns([path], pattern, pattern)
