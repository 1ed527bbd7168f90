"""Where a C or C++ include leads, and all that a file sees through its includes.

It is looked for beside the file, if quoted; in the folders of its compile command; in those that
the build files above it name; in `include` or `inc` above it; in the folders above it; and in any
one `include` folder that has it. If several have it, it leads nowhere.
"""

from collections.abc import Sequence
from functools import lru_cache

from sourcette.stages.graph.facts import Import
from sourcette.stages.graph.manifests.c import is_standard
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Tree
from sourcette.stages.graph.storing.visibility import Reach

QUOTED, ANGLED = '"', "<"
_BUILD_FILES = (
    *("compile_flags.txt", "CMakeLists.txt", "Makefile", "makefile", "GNUmakefile"),
    *("Makefile.am", "Kbuild", "meson.build"),
)
_USUAL_FOLDERS = ("include", "include/uapi", "inc")


class Includes(Resolver):
    ecosystem = "c"
    textual = True

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.visible = lru_cache(50)(Reach(tree.db).from_file)
        """A file and all that it includes, however indirectly."""

    def target(self, file: int, entry: Import) -> Target:
        if entry.form not in (QUOTED, ANGLED):
            return []
        tree, name, folder = self.tree, entry.specifier, self.tree.folder(file)
        if entry.form == QUOTED and (found := tree.file(join(folder, name))):
            return [found]
        commanded, everywhere = self._commands()
        for root in (*commanded.get(tree.path(file), ()), *self._folders(folder), *everywhere):
            # A header that includes its own name means the next one on the path.
            if (found := tree.file(join(root, name))) and found != file:
                return [found]
        if is_standard(name):
            return name
        above = upwards(folder) if entry.form == QUOTED or "/" in name else [""]
        if found := tree.first_file(*(join(root, name) for root in (*above, "src"))):
            return [found]
        public = self.exported(f"<{name}")
        if len(public) == 1:
            return [public[0].file]
        found = tree.first_file(*(join(root, name) for root in self._cmake_folders()))
        # With several, as for each processor, it is ours, but only a build can say which.
        return [found] if found else [] if public or name.startswith(".") else name

    @remembered()
    def _folders(self, folder: str) -> Sequence[str]:
        """Return the include folders that the build files above name, then the usual ones."""
        named = [root for above in upwards(folder) for root in self._named_in(above, _BUILD_FILES)]
        usual = [join(above, name) for above in upwards(folder) for name in _USUAL_FOLDERS]
        return [root for root in dict.fromkeys(named + usual) if self.tree.is_folder(root)]

    @remembered()
    def _named_in(self, folder: str, names: Sequence[str]) -> Sequence[str]:
        manifests = [self.tree.manifest(join(folder, name)) or {} for name in names]
        written = [each for manifest in manifests for each in manifest.get("folders", ())]
        return [join("", each[1:]) if each[:1] == "/" else join(folder, each) for each in written]

    @remembered()
    def _cmake_folders(self) -> Sequence[str]:
        """A CMake target passes its folders on to those that link it, wherever they are."""
        paths = self.tree.manifests("c", "CMakeLists.txt")
        return [root for p in paths for root in self._named_in(folder_of(p), ("CMakeLists.txt",))]

    @remembered()
    def _commands(self) -> tuple[dict[str, list[str]], list[str]]:
        """Return the folders of each compiled source, and all of them, for the headers."""
        by_source: dict[str, list[str]] = {}
        for path, manifest in self.tree.manifests("c", "compile_commands.json").items():
            top, here = self._built_at(list(manifest["sources"]), folder_of(path))
            lists = [
                [join(here, each[len(top) :]) for each in folders if _below(each + "/", top)]
                for folders in manifest["lists"]
            ]
            for source, number in manifest["sources"].items():
                by_source.setdefault(join(here, source.removeprefix(top)), lists[number])
        return by_source, list(dict.fromkeys(f for folders in by_source.values() for f in folders))

    def _built_at(self, sources: list[str], folder: str) -> tuple[str, str]:
        """Return a folder's path on the machine that wrote the commands, and its path here."""
        for source in sources[:100]:
            parts = source.split("/")
            for cut in range(len(parts)):
                for here in upwards(folder):
                    if parts[cut] and self.tree.file(join(here, *parts[cut:])):
                        return "".join(part + "/" for part in parts[:cut]), here
        return "", folder


def _below(path: str, top: str) -> bool:
    return path.startswith(top) and not path[len(top) :].startswith("/")
