"""What holds for the code in a folder: the packages that it can name, and its compiler options."""

import re
from fnmatch import fnmatchcase

from sourcette.stages.graph.languages.javascript.bundlers import CONFIG_NAMES
from sourcette.stages.graph.manifests.common.formats import strings, table
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Manifest

PACKAGE = re.compile(r"(?:node:|bun:)?(?:@[\w.-]+/)?\w[\w.-]*(?=/|$)")
_WORKSPACE_FILES = ("package.json", "pnpm-workspace.yaml", "lerna.json")
_BRACES = re.compile(r"\{([^{}]*)\}")
_MAX_GLOBS = 200
_CONFIG_DIR = "${configDir}"
_FOLDER_OPTIONS = ("baseUrl", "rootDir", "rootDirs", "outDir", "declarationDir")
_LIST_OPTIONS = ("moduleSuffixes", "customConditions")
_KEEPING_OPTIONS = ("verbatimModuleSyntax", "preserveValueImports")


class Options:
    """A tsconfig's options, with those that it inherits. Paths are from the project's root."""

    def __init__(self, home: str = "", written: dict[str, tuple[str, Manifest]] | None = None):
        """`written` has, for each option, the folder and content of the config that sets it."""
        self._home, self._written = home, written or {}
        self.base_url = next(iter(self._folders("baseUrl")), None)
        self.root_folders = self._folders("rootDirs")
        self.source_folders = self._folders("rootDir")
        self.output_folders = self._folders("outDir") + self._folders("declarationDir")
        self.suffixes = self._list("moduleSuffixes") or [""]
        self.conditions = self._list("customConditions")
        self.keeps_imports = any(self._setter(key)[1].get(key) for key in _KEEPING_OPTIONS)
        """An import stays in the compiled code even if it gives only types."""
        folder, config = self._setter("paths")
        start = folder if self.base_url is None else self.base_url
        self.paths = {
            pattern: [self._path(start, each) for each in strings(targets)]
            for pattern, targets in table(config, "paths").items()
        }

    def _setter(self, option: str) -> tuple[str, Manifest]:
        return self._written.get(option, ("", {}))

    def _list(self, option: str) -> list[str]:
        return strings(self._setter(option)[1], option)

    def _folders(self, option: str) -> list[str]:
        return [self._path(self._setter(option)[0], each) for each in self._list(option)]

    def _path(self, start: str, written: str) -> str:
        if written.startswith(_CONFIG_DIR):
            return join(self._home, "./" + written.removeprefix(_CONFIG_DIR))
        return join(start, written)


class Configs(Resolver):
    @remembered()
    def package_folder(self, folder: str, name: str) -> str | None:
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

    @remembered({})
    def _workspace(self, root: str) -> dict[str, str]:
        manifests = [self.tree.manifest(join(root, name)) or {} for name in _WORKSPACE_FILES]
        written = [glob for manifest in manifests for glob in manifest.get("workspaces", ())]
        globs = [each for glob in written for each in _without_braces(glob)]
        members: dict[str, str] = {}
        for path, manifest in self.tree.manifests("npm", "package.json").items() if globs else ():
            folder = folder_of(path)
            fitting = [glob for glob in globs if _fits(folder, join(root, glob.lstrip("!")))]
            if fitting and not any(glob.startswith("!") for glob in fitting):
                members.setdefault(manifest["name"], folder)
        return members

    @remembered({})
    def bundler_aliases(self, folder: str) -> dict[str, list[str]]:
        """Return the nearest aliases that a bundler's config has, in the form of `paths`."""
        patterns: dict[str, list[str]] = {}
        for name in CONFIG_NAMES:
            config = self.tree.file(join(folder, name))
            aliases = self.tree.unit(config).notes.get("aliases", {}) if config else {}
            for alias, written in aliases.items():
                path = join(folder, written)
                patterns.setdefault(alias.rstrip("$/"), [path])
                if not alias.endswith("$"):  # For webpack, that means the name alone.
                    patterns.setdefault(f"{alias.rstrip('/')}/*", [join(path, "*")])
        return patterns or (self.bundler_aliases(folder_of(folder)) if folder else {})

    @remembered(Options())
    def options(self, folder: str) -> Options:
        if not (nearest := self.tree.nearest(folder, "tsconfig.json", "jsconfig.json")):
            return Options()
        path, config = nearest
        home = folder_of(path)
        written = dict(self._written_options(path))
        # A config that only lists others beside it leaves the options to them.
        for each in config["references"]:
            other = self._config_path(home, "./" + each)
            if other and folder_of(other) == home and not written.keys() & {"paths", "baseUrl"}:
                written = self._written_options(other) | written
        return Options(home, written)

    @remembered({})
    def _written_options(self, path: str) -> dict[str, tuple[str, Manifest]]:
        config = self.tree.manifest(path) or {}
        written: dict[str, tuple[str, Manifest]] = {}
        for each in config.get("extends", ()):
            if inherited := self._config_path(folder_of(path), each):
                written |= self._written_options(inherited)
        for option in ("paths", *_FOLDER_OPTIONS, *_LIST_OPTIONS, *_KEEPING_OPTIONS):
            if config.get(option) is not None:
                written[option] = folder_of(path), config
        return written

    def _config_path(self, folder: str, specifier: str) -> str | None:
        if not specifier.startswith("."):
            package = PACKAGE.match(specifier)
            if not package or (home := self.package_folder(folder, package[0])) is None:
                return None
            folder, specifier = home, "." + specifier[package.end() :]
        path = join(folder, specifier)
        forms = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in forms if self.tree.manifest(each) is not None), None)


def _without_braces(glob: str) -> list[str]:
    """Return the globs that one with alternatives, such as `libs/{a,b}`, stands for."""
    waiting, plain = [glob], list[str]()
    while waiting and len(plain) < _MAX_GLOBS:
        each = waiting.pop()
        if found := _BRACES.search(each):
            before, after = each[: found.start()], each[found.end() :]
            waiting += [before + choice + after for choice in found[1].split(",")]
        else:
            plain.append(each)
    return plain


def _fits(folder: str, glob: str) -> bool:
    deep = "**" in glob or folder.count("/") == glob.count("/")
    return deep and fnmatchcase(folder, glob.replace("**/", "*"))
