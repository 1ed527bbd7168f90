"""From a module specifier to a file, by the rules of Node.js and of TypeScript."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from sourcette.stages.graph.facts import Import
from sourcette.stages.graph.manifests.formats import strings, table
from sourcette.stages.graph.manifests.npm import is_standard
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Manifest

_TYPED = (".ts", ".tsx", ".d.ts")
_UNTYPED = (".js", ".jsx", ".json", ".mjs", ".cjs", ".node", ".vue")
_SOURCES_OF = {"js": _TYPED, "jsx": (".tsx",), "mjs": (".mts", ".d.mts"), "cjs": (".cts", ".d.cts")}
_PACKAGE = re.compile(r"(?:node:|bun:)?(?:@[\w.-]+/)?\w[\w.-]*(?=/|$)")
_BUILT = re.compile(
    r"^(?:\./)?(?:dist|lib|build|out)(?:/(?:esm|cjs|es|types|src))?/(.*?)(?:\.d)?\.\w+$"
)
_WORKSPACE_FILES = ("package.json", "pnpm-workspace.yaml", "lerna.json")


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


class Specifiers(Resolver):
    ecosystem = "npm"

    def target(self, file: int, entry: Import) -> Target:
        typed = self.tree.path(file).endswith(("ts", "tsx"))
        return self._target(self.tree.folder(file), entry.specifier, entry.form or "import", typed)

    @remembered(())
    def _target(self, folder: str, specifier: str, form: str, typed: bool) -> Target:
        specifier = specifier.rpartition("!")[2].partition("?")[0].removeprefix("npm:")
        conditions = (form, "node", "default", "source", "module", *(["types"] if typed else []))
        if re.match(r"\.\.?(?:/|$)", specifier):
            is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            return self._load(join(folder, specifier), typed, is_folder)
        paths, base = self._aliases(folder)
        targets, star = _matched(paths, specifier)
        standard = is_standard(specifier)
        for path in () if standard and star == specifier else strings(targets):
            if found := self._load(join("", path.replace("*", star)), typed):
                return found
        if (
            base is not None
            and not standard
            and (found := self._load(join(base, specifier), typed))
        ):
            return found
        if specifier.startswith("#") and (nearest := self.tree.nearest(folder, "package.json")):
            value, star = _matched(table(nearest[1], "imports"), specifier)
            for each in _chosen(value, conditions):
                if found_there := self._target(
                    folder_of(nearest[0]), each.replace("*", star), form, typed
                ):
                    return found_there
        if not (package := _PACKAGE.match(specifier)):
            return []  # An address, or an alias that leads nowhere.
        home = None if standard else self._package_folder(folder, package[0])
        if home is None:
            return package[0]
        return self._in_package(home, "." + specifier[package.end() :], conditions, typed)

    def keeps_imports(self, folder: str) -> bool:
        """Tell whether the compiler is told to keep imports that only give types."""
        return False

    def _load(self, path: str, typed: bool, is_folder: bool = False) -> list[int]:
        stem, _, extension = path.rpartition(".")
        sources = [stem + each for each in _SOURCES_OF.get(extension, ())]
        endings = _TYPED + _UNTYPED if typed else _UNTYPED + _TYPED
        forms = [*sources, path] if typed else [path, *sources]
        found = None if is_folder else self.tree.first_file(*forms, *(path + e for e in endings))
        if not found and self.tree.is_folder(path):
            manifest = self.tree.manifest(join(path, "package.json")) or {}
            fields = (*(["types", "typings"] if typed else []), "main", "module", "source")
            for main in (each for field in fields for each in strings(manifest, field)):
                inside = join(path, main) != path and ".." not in main and main[:1] != "/"
                if inside and (entry := self._built_or_source(path, main, typed)):
                    return entry
            found = self.tree.first_file(*(join(path, "index" + each) for each in endings))
        return [found] if found else []

    def _built_or_source(self, home: str, path: str, typed: bool) -> list[int]:
        """What a package names is often built from `src`, and not checked in."""
        built = _BUILT.match(path)
        found = self._load(join(home, path), typed)
        return found or (self._load(join(home, "src", built[1]), typed) if built else [])

    def _in_package(
        self, home: str, subpath: str, conditions: Sequence[str], typed: bool
    ) -> Target:
        exports = (self.tree.manifest(join(home, "package.json")) or {}).get("exports")
        if exports is None:
            return self._load(join(home, subpath), typed, subpath == ".")
        by_path = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        value, star = _matched(exports if by_path else {".": exports}, subpath)
        for each in _chosen(value, conditions):
            if found := self._built_or_source(home, each.replace("*", star), typed):
                return found
        return []

    @remembered()
    def _package_folder(self, folder: str, name: str) -> str | None:
        """Return the folder of the package itself, of a linked one, or of a workspace's."""
        for above in upwards(folder):
            manifest = self.tree.manifest(join(above, "package.json")) or {}
            if manifest.get("name") == name and "exports" in manifest:
                return above
            if (link := manifest.get("links", {}).get(name)) is not None:
                return join(above, link) if self.tree.is_folder(join(above, link)) else None
            if (member := self._workspace(above).get(name)) is not None:
                return member
        return None

    @remembered()
    def _workspace(self, root: str) -> dict[str, str]:
        manifests = [self.tree.manifest(join(root, name)) or {} for name in _WORKSPACE_FILES]
        globs = [glob for manifest in manifests for glob in manifest.get("workspaces", ())]
        members: dict[str, str] = {}
        for path, manifest in self.tree.manifests("npm", "package.json").items() if globs else ():
            fitting = [
                glob for glob in globs if _fits(folder_of(path), join(root, glob.lstrip("!")))
            ]
            if fitting and not any(glob.startswith("!") for glob in fitting):
                members.setdefault(manifest["name"], folder_of(path))
        return members

    @remembered()
    def _aliases(self, folder: str) -> tuple[dict[str, list[str]], str | None]:
        """Return `paths` and `baseUrl`, from the project's root, as they hold in a folder."""
        if not (nearest := self.tree.nearest(folder, "tsconfig.json", "jsconfig.json")):
            return {}, None
        path, config = nearest
        # A config that only lists others leaves the options to them.
        others = [self._config_path(folder_of(path), "./" + each) for each in config["references"]]
        for each in [
            path,
            *(other for other in others if other and folder_of(other) == folder_of(path)),
        ]:
            if options := self._options(each):
                base = options.get("baseUrl")
                home, paths = options.get("paths", ("", {}))
                start = home if base is None else base
                return {k: [f"./{start}/{p}" for p in strings(v)] for k, v in paths.items()}, base
        return {}, None

    @remembered({})
    def _options(self, path: str) -> Manifest:
        config = self.tree.manifest(path) or {}
        options: Manifest = {}
        for each in config.get("extends", ()):
            if inherited := self._config_path(folder_of(path), each):
                options |= self._options(inherited)
        for base in strings(config, "baseUrl"):
            options["baseUrl"] = join(folder_of(path), base)
        if config.get("paths") is not None:
            options["paths"] = folder_of(path), table(config, "paths")
        return options

    def _config_path(self, folder: str, specifier: str) -> str | None:
        if not specifier.startswith("."):
            package = _PACKAGE.match(specifier)
            if not package or (home := self._package_folder(folder, package[0])) is None:
                return None
            folder, specifier = home, "." + specifier[package.end() :]
        path = join(folder, specifier)
        forms = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in forms if self.tree.manifest(each) is not None), None)


def _fits(folder: str, glob: str) -> bool:
    deep = "**" in glob or folder.count("/") == glob.count("/")
    return deep and fnmatchcase(folder, glob.replace("**/", "*"))
