"""Where a Go import path leads: through modules, a workspace, `vendor` or a GOPATH."""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph.facts import Import
from sourcette.stages.graph.manifests.common.formats import prefixes
from sourcette.stages.graph.manifests.go import is_standard
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value


class Packages(Resolver):
    ecosystem = "go"

    def target(self, file: int, entry: Import) -> Target:
        return self._file_ids(self.tree.folder(file), entry.specifier) or entry.specifier

    @remembered(())
    def _file_ids(self, folder: str, path: str) -> Sequence[int]:
        return [member.file for member in self.package_files(folder, path)]

    @remembered()
    def package_files(self, folder: str, path: str) -> Sequence[Value]:
        """Return the files of an imported package, each with the package's name as its kind."""
        for place in self._places(folder, path):
            members = self.exported(f"package {place}")
            if members := [member for member in members if member.kind != "main"] or members:
                return members
        return []

    def _places(self, folder: str, path: str) -> Iterator[str]:
        if path.startswith("."):
            yield join(folder, path)
            return
        modules, home = self._modules(folder)
        for name in prefixes(path, "/", modules):
            place = join(modules[name], path[len(name) + 1 :])
            owner = self.tree.nearest(place, "go.mod")
            if (
                not owner
                or folder_of(owner[0]) == modules[name]
                or not place.startswith(modules[name])
            ):
                yield place
        if is_standard(path) and "std" in modules:
            yield join(modules["std"], path)
        for above in upwards(folder):
            if home is None or above == home:
                yield join(above, "vendor", path)
            if home is None and name_of(above) == "src" and not is_standard(path):  # A GOPATH.
                yield join(above, path)

    @remembered()
    def _modules(self, folder: str) -> tuple[dict[str, str], str | None]:
        """Return the folder of each module that is in use from here, and of the nearest one."""
        modules: dict[str, str] = {}
        home = None
        for above in upwards(folder):
            manifest = self.tree.manifest(join(above, "go.mod"))
            if manifest and (home is None or manifest["publishes"] == ["std"]):
                home = above if home is None else home
                modules |= {name: join(above, to) for name, to in manifest["replaces"].items()}
                modules |= dict.fromkeys(manifest["publishes"], above)
        if work := self.tree.nearest(folder, "go.work"):
            top = folder_of(work[0])
            modules |= {name: join(top, to) for name, to in work[1]["replaces"].items()}
            for used in work[1]["uses"]:
                manifest = self.tree.manifest(join(top, used, "go.mod")) or {}
                modules |= dict.fromkeys(manifest.get("publishes", ()), join(top, used))
        return modules, home
