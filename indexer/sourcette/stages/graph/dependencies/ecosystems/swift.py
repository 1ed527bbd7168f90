"""Swift packages and CocoaPods: a module is named after its product, or after its pod."""

import re
from collections.abc import Iterable

from sourcette.stages.graph.dependencies.ecosystems.base import Manifest
from sourcette.stages.graph.dependencies.ecosystems.by_custom import ByCustom


class Rules(ByCustom):
    _products: dict[str, str]

    def completed(self, manifests: dict[str, Manifest]) -> dict[str, Manifest]:
        self._products = {
            product: package.lower()
            for manifest in manifests.values()
            for product, package in manifest.get("products", {}).items()
        }
        return manifests

    def derived_names(self, package: str) -> Iterable[str]:
        products = [name for name, owner in self._products.items() if owner == package.lower()]
        plain = _plain(package)
        return [package, *products, *([] if self.is_standard(plain.title()) else [plain])]

    def resembles(self, name: str, package: str) -> bool:
        return self.normal(name).startswith(self.normal(_plain(package)))


def _plain(package: str) -> str:
    return re.sub(r"(?i)^swift-|[-.](?:swift|ios|ios-sdk)$", "", package)
