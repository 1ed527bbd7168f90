"""npm and its kin: a package is imported by its name, from any `node_modules` further up."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import (
    Ecosystem,
    Manifest,
    Patterns,
    any_of,
)
from sourcette.stages.graph.manifests.common.formats import names
from sourcette.stages.graph.manifests.common.requirements import Requirement
from sourcette.stages.graph.paths import folder_of, join, upwards

_VALID_NAME = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*")
_SHELL_COMMANDS = ("bash", "bun", "cd", "cp", "echo", "git", "node", "npm", "pnpm", "rm", "yarn")
_SOURCE_ROOTS = (".", "src", "app", "lib", "app/javascript")
"""Bundlers are often told to look for bare names in these."""


class Rules(Ecosystem):
    has_findings = True
    bundles = True
    separator = "/"
    extensions = (".js", ".ts", ".jsx", ".tsx", ".mjs")
    guard = r"\btry\s*\{|\)\s*\.catch\("

    def derived_names(self, package: str) -> Iterable[str]:
        described = package.removeprefix("@types/")
        if described == package:
            return [package]
        return [package, "@" + described.replace("__", "/") if "__" in described else described]

    def choose(self, name: str, packages: list[str]) -> list[str]:
        if self.is_standard(name):
            return [package for package in packages if package == name]
        return sorted(packages, key=lambda package: package != name)

    def only_describes(self, package: str, name: str) -> bool:
        return package.startswith("@types/") and package != name

    def runs(self, name: str, text: str) -> bool:
        """It does if it requires the package, or calls an imported name or a member of one."""
        source = rf"""["']{re.escape(name)}(?:/[^"']*)?["']"""
        if re.search(rf"\brequire\(\s*{source}", text):
            return True
        clauses = re.findall(rf"\bimport\s+(?!type\s)([\w$\s,*{{}}]+?)\s*from\s*{source}", text)
        bound = set(re.findall(r"[\w$]+", " ".join(clauses))) - {"as", "type", "default"}
        return bool(bound and re.search(rf"(?<![\w$.]){any_of(sorted(bound))}(?:\.\w+)?\(", text))

    def is_hosted(self, name: str) -> bool:
        """`virtual:icons`, `$app/stores` and `~/lib` cannot be the names of packages."""
        return not _VALID_NAME.fullmatch(name) or super().is_hosted(name)

    def expect(self, names: Collection[str]) -> None:
        super().expect({_folder_name(name) for name in names})

    def may_be_local(self, name: str, home: str, manifests: Mapping[str, Manifest]) -> bool:
        roots = {join(home, root) for root in _SOURCE_ROOTS}
        for path in self.namesakes(_folder_name(name)):
            is_folder = not path.endswith(self.extensions)
            if folder_of(path) in roots and (is_folder or "/" not in name):
                return True
        near = (each for path, each in manifests.items() if self.home(path, each) in upwards(home))
        aliases = [
            alias.rstrip("/*")
            for each in near
            for key in ("paths", "importmap", "pinned_folders")
            for alias in names(each, key)
        ]
        return any(
            alias in self.prefixes(name) or alias.startswith(f"{name}/") for alias in aliases
        )

    def alias_patterns(self, name: str) -> Patterns:
        """An ambient module or an import map; in a tool's settings, any key of that name."""
        first = name.lower().partition("/")[0]
        whole = re.escape(name.lower()).replace("/", r"\\?/")  # A pattern escapes its slashes.
        word = rf"(?:{whole}|{re.escape(first)})"
        in_code = (
            rf"""declare module ["']{word}["'/]"""
            rf"""|"imports"\s*:\s*\{{[^}}]*"{word}(?:/[^"]*)?"\s*:"""
        )
        in_settings = (
            rf"""(?:alias|mapper|externals)\w*["']?\s*[:=(][^;]{{0,2000}}?"""
            rf"""(?:(?<![\w@/-]){word}[$/]?["']?\s*:|(?:find: */?|\^)["']?{word}(?![\w-]|\\?/\w))"""
        )
        return Patterns([first], in_code, f"{in_code}|{in_settings}")

    def how_loaded(
        self, package: str, declared: Collection[str], around: Sequence[Manifest]
    ) -> str | None:
        if any(package in each.get("needed", ()) for each in around):
            return "a peer of another package"
        if how := super().how_loaded(package, declared, around):
            return how
        # A program's name is usually a part of its package's.
        commands = {name for each in around for name in each.get("commands", ())}
        for command in sorted(commands.difference(declared, _SHELL_COMMANDS)):
            if command in re.split(r"[@/.-]", package) or package.endswith(f"/{command}"):
                return f"may provide the command {command}, which a script runs"
        return None

    def doubt_about_declaration(
        self,
        requirement: Requirement,
        path: str,
        imported: Collection[str],
        around: Sequence[Manifest],
    ) -> str | None:
        doubt = super().doubt_about_declaration(requirement, path, imported, around)
        if doubt or any("needed" in each for each in around):
            return doubt
        may_be_peer = any(
            _is_akin(requirement.name, each) for each in set(imported) - {requirement.name}
        )
        return doubts.MAY_BE_PEER if may_be_peer else None


def _folder_name(name: str) -> str:
    """The alias `@components/Button` usually stands for a folder called `components`."""
    return name.partition("/")[0].removeprefix("@")


def _is_akin(package: str, other: str) -> bool:
    """Tell whether `other` is named after a package, as `react-leaflet` is, or shares its scope."""
    if package.startswith("@"):
        return other.partition("/")[0] == package.partition("/")[0]
    stem = re.sub(r"[.-]?js$", "", package)
    return bool(re.search(rf"(?:^|[@/.-]){re.escape(stem)}(?:$|[/.-]|js)", other))
