"""Which module a Swift file belongs to, and whose definitions it can see.

A module is a target of a Package.swift. Xcode's project files are not read, so all other files
count as one module without a name, in which only tests see tests.
"""

from collections.abc import Sequence

from sourcette.stages.graph.facts import PRIVATE, Import
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value

_USUAL_FOLDERS = ("Sources", "Source", "src", "srcs", "Tests", "Plugins")


class Modules(Resolver):
    @remembered(())
    def _targets(self) -> Sequence[tuple[str, str]]:
        """Return the name and the folder of each of the project's targets."""
        found = []
        for path, manifest in self.tree.manifests(self.ecosystem, "Package.swift").items():
            for target in manifest.get("targets", ()):
                name = target["name"]
                usual = [f"{folder}/{name}" for folder in _USUAL_FOLDERS]
                for place in [target["path"]] if target["path"] else [*usual, "Sources"]:
                    if self.tree.is_folder(folder := join(folder_of(path), place)):
                        found.append((name.replace("-", "_"), folder))
                        break
        return found

    @remembered()
    def module(self, file: int) -> tuple[str, str] | None:
        by_folder = {folder: (name, folder) for name, folder in self._targets()}
        above = upwards(self.tree.folder(file))
        return next((by_folder[folder] for folder in above if folder in by_folder), None)

    def loads(self, entry: Import) -> bool:
        return False

    def target(self, file: int, entry: Import) -> Target:
        name = entry.specifier
        folders = [folder for each, folder in self._targets() if each == name]
        if folders:
            return [each for folder in folders for each in self._files_in(folder)]
        for above in upwards(self.tree.folder(file)):
            folder = join(above, name)
            if self.tree.is_folder(f"{folder}.xcodeproj"):
                return self._files_in(folder)
            if entry.form == "testable" and (files := self._files_in(folder)):
                return files
        return name

    @remembered(())
    def _files_in(self, folder: str) -> Sequence[int]:
        found: list[int] = []
        for name, id in self.tree.listing(folder):
            if self.tree.is_folder(path := join(folder, name)):
                found += self._files_in(path)
            elif name.endswith(".swift"):
                found.append(id)
        return found

    def can_reach(self, file: int, member: Value) -> bool:
        """Tell whether a file sees a definition. File 0 stands for any, and sees all."""
        if file in (0, member.file) or member.file < 0:
            return True
        if self.definition(member).flags & PRIVATE:
            return False
        module = self.module(member.file)
        if module == self.module(file):
            return module is not None or self.is_test(file) or not self.is_test(member.file)
        if module is None:
            return False
        forms = [each.form for each in self.tree.unit(file).imports if each.specifier == module[0]]
        if "testable" in forms:
            return True
        is_seen = bool(forms) or member.kind in ("method", "field")  # Members need no import.
        return is_seen and member.position in self.tree.unit(member.file).notes["public"]
