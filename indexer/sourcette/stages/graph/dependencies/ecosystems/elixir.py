"""Hex: the package `phoenix_html` has the modules under `Phoenix.HTML` or `PhoenixHtml`."""

from collections.abc import Iterable

from sourcette.stages.graph.dependencies.ecosystems.by_custom import ByCustom


class Rules(ByCustom):
    def normal(self, name: str) -> str:
        return super().normal(name.removeprefix(":"))

    def derived_names(self, package: str) -> Iterable[str]:
        return [package, package.replace("_", ".", 1), package.replace("_", ".")]

    def resembles(self, name: str, package: str) -> bool:
        return self.prefixes(name)[-1] in package.split("_")
