"""Where addresses lead, and what pages and templates can use without importing it."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import FILE, Import
from sourcette.stages.graph.languages.javascript.modules import EXPORT
from sourcette.stages.graph.languages.web.html import ADDRESS
from sourcette.stages.graph.languages.web.style_resolution import Styles
from sourcette.stages.graph.languages.web.styles import STYLE
from sourcette.stages.graph.paths import join, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.values import Value, external

_REMOTE = re.compile(r"(?!pkg:)[A-Za-z][\w+.-]*:|//")
_BUILT_IN_ALIASES: dict[str, dict[str, tuple[str, ...]]] = {
    "svelte.config": {"$lib": ("src/lib",)},
    "vue.config": {"@": ("src",)},
    "nuxt.config": {"@": ("app", ""), "~": ("app", ""), "@@": ("",), "~~": ("",)},
}
"""By a framework's config: the aliases that it provides, with the folders they may stand for."""
_AUTO_IMPORTERS = ("nuxt", "unplugin-vue-components")
_ALIAS = re.compile(r"(\$lib|@@?|~~?)(?:/|$)")


class Resolution(Styles):
    def target(self, file: int, entry: Import) -> Target:
        if entry.form not in (ADDRESS, STYLE):
            return super().target(file, entry) or self._by_framework(file, entry)
        if _REMOTE.match(entry.specifier):
            return []
        if entry.form == ADDRESS or entry.specifier.startswith("/"):
            return self._addressed(file, entry.specifier)
        return self.sheet_target(file, _path_in(entry.specifier))

    def _addressed(self, file: int, address: str) -> Target:
        path, folder = _path_in(address), self.tree.folder(file)
        places = [join(folder, path)]
        if path.startswith("/"):  # The site's root is some folder above the file.
            places = [join(up, top, path[1:]) for up in upwards(folder) for top in ("", "public")]
        found = self.tree.first_file(*places)
        return [found] if found else []

    def _by_framework(self, file: int, entry: Import) -> Target:
        """The tsconfig that has these aliases is generated, and seldom checked in."""
        if not (alias := _ALIAS.match(entry.specifier)):
            return []
        for up, home in enumerate(upwards(self.tree.folder(file))):
            for config, aliases in _BUILT_IN_ALIASES.items():
                configs = [join(home, f"{config}.{ending}") for ending in ("js", "ts", "mjs")]
                for folder in aliases.get(alias[1], ()) if self.tree.first_file(*configs) else ():
                    relative = "./" + "../" * up + join(folder, entry.specifier[alias.end() :])
                    if found := super().target(file, entry._replace(specifier=relative)):
                        return found
        return []

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """A page sees all that its classic scripts declare."""
        for script in self._classic_scripts(file) if scope == FILE else ():
            if found := self.defined(self.tree.unit(script), FILE, name, use):
                return found
        return super().outer(file, scope, name, use)

    @remembered(())
    def _classic_scripts(self, file: int) -> Sequence[int]:
        """Return the scripts that a page loads and that are no modules, the last first."""
        entries = [each for each in self.tree.unit(file).imports if each.form == ADDRESS]
        loaded = [id for each in entries for id in self.target(file, each) if isinstance(id, int)]
        return [each for each in reversed(loaded) if not self._is_module(each)]

    def _is_module(self, file: int) -> bool:
        unit = self.tree.unit(file)
        return bool(unit.imports) or any(name.startswith(EXPORT) for _, name in unit.aliases)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """`<Name>` is a component that some file registers, or that a build tool imports."""
        if name.startswith(f"{STYLE} "):
            return self.style_meaning(file, name)
        if not name.startswith("<"):
            return super().special(file, name, operands)
        meant = [self.own(each.file, FILE, name, VALUE) for each in self.exported(name)]
        distinct = list(dict.fromkeys(each for each in meant if each and each.node))
        for tool in () if distinct else _AUTO_IMPORTERS:
            if self.is_declared(self.tree.folder(file), tool):
                distinct += self.exported(f"{tool} {name}")
        return self.closest(file, list(dict.fromkeys(distinct))) or external(name)


def _path_in(address: str) -> str:
    return unquote(re.split("[?#]", address)[0])
