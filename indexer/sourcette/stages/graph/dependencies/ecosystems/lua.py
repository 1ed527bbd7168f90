"""LuaRocks: the rock `lua-resty-http` has the module `resty.http`, and `luasocket` has `socket`."""

import re
from collections.abc import Iterable

from sourcette.stages.graph.dependencies.ecosystems.by_custom import ByCustom


class Rules(ByCustom):
    def derived_names(self, package: str) -> Iterable[str]:
        plain = re.sub(r"^lua[-_]?|[-.]lua$", "", package.lower())
        return [package, *([] if self.is_standard(plain) else [plain, plain.replace("-", ".")])]

    def resembles(self, name: str, package: str) -> bool:
        return self.prefixes(name)[-1] in package.lower().split("-")
