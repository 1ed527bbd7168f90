"""From a module specifier to a file, by the rules of Node.js and of TypeScript.

A relative one names a file, or else a folder's `main` or index; in TypeScript `./a.js` names its
source. Any other goes through `paths`, `baseUrl`, a bundler's aliases, the `imports` map, and then
the `exports` or `main` of the package itself, a workspace member or a `file:` link. An entry that
is not built is traced to its source by `outDir` and `rootDir`, or else looked for in `src` and the
package's own folder.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sourcette.stages.graph.facts import Import
from sourcette.stages.graph.languages.javascript.configs import PACKAGE, Configs
from sourcette.stages.graph.manifests.common.formats import strings, table
from sourcette.stages.graph.manifests.npm import is_standard
from sourcette.stages.graph.paths import folder_of, join
from sourcette.stages.graph.resolving.names import Target, remembered

_TYPED = (".ts", ".tsx", ".d.ts")
_UNTYPED = (".js", ".jsx", ".json", ".mjs", ".cjs", ".node", ".vue")
_SOURCES_OF = {"js": _TYPED, "jsx": (".tsx",), "mjs": (".mts", ".d.mts"), "cjs": (".cts", ".d.cts")}
_BUILT = re.compile(
    r"(?:dist|lib|build|out|esm|cjs|es)"
    r"(?:/(?:esm|cjs|es|es\d+|umd|mjs|types|typings|src|dev|prod|development|production))*/(.+)"
)
"""A path in a folder of built files, whose rest is like that of the source."""
_SCRIPT_ENDING = re.compile(r"(?:\.(?:d|esm|es|cjs|umd|min))*\.[cm]?[jt]sx?$")
_USUAL_ENTRIES = ("src/index", "src/main", "index")


class Search(NamedTuple):
    """How an importing file looks for modules."""

    typed: bool
    """It prefers TypeScript's files to JavaScript's."""
    suffixes: Sequence[str] = ("",)
    conditions: Sequence[str] = ()


def _matched(patterns: Mapping[str, Any], specifier: str) -> tuple[Any, str]:
    """Return the value of the most specific pattern that fits, and what its star stands for."""
    if specifier in patterns:
        return patterns[specifier], ""
    for pattern in sorted(patterns, key=lambda each: (-each.find("*"), -len(each))):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            return patterns[pattern], specifier[len(before) : len(specifier) - len(after)]
    return None, ""


def _chosen(value: Any, conditions: Sequence[str]) -> Iterator[str]:
    """Yield the targets of an entry of `exports` or `imports`, in the order they are tried."""
    if isinstance(value, dict):
        value = [each for condition, each in value.items() if condition in conditions]
    if isinstance(value, list):
        for each in value:
            yield from _chosen(each, conditions)
    elif isinstance(value, str):
        yield value


class Specifiers(Configs):
    ecosystem = "npm"

    def target(self, file: int, entry: Import) -> Target:
        typed = self.tree.path(file).endswith(("ts", "tsx"))
        return self._target(self.tree.folder(file), entry.specifier, entry.form or "import", typed)

    @remembered(())
    def _target(self, folder: str, specifier: str, form: str, typed: bool) -> Target:
        specifier = specifier.rpartition("!")[2].partition("?")[0].removeprefix("npm:")
        options = self.options(folder)
        usual = (form, "node", "default", "source", "module", *(["types"] if typed else []))
        search = Search(typed, options.suffixes, (*usual, *options.conditions))
        if re.match(r"\.\.?(?:/|$)", specifier):
            return self._relative(folder, specifier, search)
        standard = is_standard(specifier)
        targets, star = _matched(options.paths, specifier)
        places = [] if standard and star == specifier else strings(targets)
        places = [join("", each.replace("*", star)) for each in places]
        if options.base_url is not None and not standard:
            places.append(join(options.base_url, specifier))
        targets, star = _matched(self.bundler_aliases(folder), specifier)
        places += [join("", each.replace("*", star)) for each in strings(targets)]
        for path in places:
            if found := self._load(path, search):
                return found
        if specifier.startswith("#") and (nearest := self.tree.nearest(folder, "package.json")):
            home = folder_of(nearest[0])
            value, star = _matched(table(nearest[1], "imports"), specifier)
            for each in _chosen(value, search.conditions):
                path = each.replace("*", star)
                target = self._target(home, path, form, typed)
                if target := target or self._built_or_source(home, path, search):
                    return target
        if not (package := PACKAGE.match(specifier)):
            return []  # An address, or an alias that leads nowhere.
        package_folder = None if standard else self.package_folder(folder, package[0])
        if package_folder is None:
            return package[0]
        return self._in_package(package_folder, "." + specifier[package.end() :], search)

    def _relative(self, folder: str, specifier: str, search: Search) -> list[int]:
        """The folders in `rootDirs` count as one."""
        path, roots = join(folder, specifier), self.options(folder).root_folders
        places = [path]
        if holders := [root for root in roots if not root or f"{path}/".startswith(f"{root}/")]:
            inside = path[len(max(holders, key=len)) :].lstrip("/")
            places += [join(root, inside) for root in roots]
        is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
        return next(filter(None, (self._load(each, search, is_folder) for each in places)), [])

    def _load(self, path: str, search: Search, is_folder: bool = False) -> list[int]:
        found = None if is_folder else self.tree.first_file(*_file_forms(path, search))
        if not found and self.tree.is_folder(path):
            manifest = self.tree.manifest(join(path, "package.json")) or {}
            fields = (*(["types", "typings"] if search.typed else []), "main", "module", "source")
            for main in (each for field in fields for each in strings(manifest, field)):
                inside = join(path, main) != path and ".." not in main and main[:1] != "/"
                if inside and (entry := self._built_or_source(path, main, search)):
                    return entry
            found = self.tree.first_file(*_file_forms(join(path, "index"), search))
        return [found] if found else []

    def _built_or_source(self, home: str, written: str, search: Search) -> list[int]:
        """What a package names is often built from its source, and not checked in."""
        path = join(home, written)
        if found := self._load(path, search):
            return found
        options, stem = self.options(home), _SCRIPT_ENDING.sub("", path)
        rests = [
            stem[len(out) + 1 :] for out in options.output_folders if stem.startswith(f"{out}/")
        ]
        if built := _BUILT.fullmatch(stem[len(home) :].lstrip("/")):
            rests.append(built[1])
        for rest in rests:
            roots = [*options.source_folders, join(home, "src"), home]
            # A compiler that is given several packages repeats their folders in its output.
            for root in [*roots, folder_of(home)] if "/" in rest else roots:
                forms = [*_file_forms(join(root, rest), search)]
                forms += _file_forms(join(root, rest, "index"), search)
                if source := self.tree.first_file(*forms):
                    return [source]
        return []

    def _in_package(self, home: str, subpath: str, search: Search) -> Target:
        exports = (self.tree.manifest(join(home, "package.json")) or {}).get("exports")
        if exports is None:
            is_entry = subpath == "."
            found = self._load(join(home, subpath), search, is_entry)
            return found or self._usual_source(home, subpath, search)
        by_path = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        value, star = _matched(exports if by_path else {".": exports}, subpath)
        for each in _chosen(value, search.conditions):
            if found := self._built_or_source(home, each.replace("*", star), search):
                return found
        if value is None:
            return []
        # JavaScript may import what only has types, and a bundle may have any name.
        for each in _chosen(value, (*search.conditions, "types", "development", "browser")):
            if found := self._built_or_source(home, each.replace("*", star), search):
                return found
        return self._usual_source(home, subpath, search)

    def _usual_source(self, home: str, subpath: str, search: Search) -> list[int]:
        if subpath != ".":
            return self._built_or_source(home, join("dist", subpath), search)
        forms = [form for each in _USUAL_ENTRIES for form in _file_forms(join(home, each), search)]
        found = self.tree.first_file(*forms)
        return [found] if found else []


def _file_forms(path: str, search: Search) -> Iterator[str]:
    """Yield the names that a file may have, in the order in which they are tried."""
    stem, _, extension = path.rpartition(".")
    sources = _SOURCES_OF.get(extension, ())
    if not search.typed:
        yield path
    yield from (stem + suffix + ending for ending in sources for suffix in search.suffixes)
    if search.typed:
        yield path
    endings = _TYPED + _UNTYPED if search.typed else _UNTYPED + _TYPED
    yield from (path + suffix + ending for ending in endings for suffix in search.suffixes)
