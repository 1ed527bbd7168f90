"""Dart's pub: `package:NAME/...` names a package that the nearest pubspec.yaml must list."""

import re

from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Patterns


class Rules(Ecosystem):
    has_findings = True
    inherits = False
    separator = "/"

    def normal(self, name: str) -> str:
        return name.removeprefix("package:").lower()

    def mention_patterns(self, package: str) -> Patterns:
        name = package.lower()
        return Patterns([name], rf"packages?[:/]{re.escape(name)}/")
