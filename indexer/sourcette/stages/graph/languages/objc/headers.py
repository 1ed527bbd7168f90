"""Where an Objective-C import leads.

Xcode finds a target's headers by their bare names, in whichever folder they lie, and a framework's
by `<Framework/Name.h>`. What comes from outside is a module, as Swift has them, and CocoaPods or
Swift's package manager declares it.
"""

from sourcette.stages.graph.facts import Import
from sourcette.stages.graph.languages.c import Resolution as CResolution
from sourcette.stages.graph.languages.objc.declarations import MODULE, OBJECTIVE_C
from sourcette.stages.graph.manifests import c, swift
from sourcette.stages.graph.paths import name_of
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.values import Value

_PODS = "swift"
"""The ecosystem of Podfiles and podspecs."""


class Headers(CResolution):
    def is_objc(self, file: int) -> bool:
        return file > 0 and OBJECTIVE_C in self.tree.unit(file).notes

    def target(self, file: int, entry: Import) -> Target:
        if not self.is_objc(file):
            return super().target(file, entry)
        is_module = entry.form == MODULE
        name = f"{entry.specifier}/{entry.specifier}.h" if is_module else entry.specifier
        module = name.partition("/")[0] if "/" in name else ""
        if swift.is_standard(module):
            return module
        found = name if is_module else super().target(file, entry)
        if c.is_standard(name) and not is_module:
            return found
        if isinstance(found, str):
            found = self._by_name(file, name, module) or found
        if not isinstance(found, str):
            return found
        if name.endswith("-Swift.h"):  # The compiler writes it.
            return []
        stem = name.removesuffix(".h")
        pods = self._named_by_pods("declares")
        if is_module or module in pods or module[:1].isupper():
            return module
        return stem if stem in pods else name

    def _by_name(self, file: int, name: str, module: str) -> list[int]:
        found = [Value("file", each) for each in self.tree.files_named(name_of(name))]
        if module and module not in self._named_by_pods("publishes"):
            found = [each for each in found if module in self.tree.path(each.file).split("/")]
        nearest = self.closest(file, found)
        return [nearest.file] if nearest and nearest.file else []

    @remembered(frozenset())
    def _named_by_pods(self, key: str) -> frozenset[str]:
        manifests = self.tree.manifests(_PODS).values()
        return frozenset(name for each in manifests for name in each.get(key, ()))

    def package_ecosystem(self, file: int, package: str) -> str:
        is_module = not package.endswith((".h", ".hpp")) and not c.is_standard(package)
        return _PODS if is_module and self.is_objc(file) else self.ecosystem
