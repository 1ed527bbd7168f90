"""Where Lua's `require` and its globals lead, and what a metatable lends to a table."""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph.facts import FILE, TYPES, Import
from sourcette.stages.graph.languages.lua.annotations import ANNOTATED
from sourcette.stages.graph.languages.lua.extraction import INDEX, RETURNED, global_key
from sourcette.stages.graph.manifests.lua import is_standard
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import (
    EXTERNAL,
    RECORD,
    UNKNOWN,
    Value,
    doubted,
    external,
    one_of,
)

_SOURCE_FOLDERS = ("", "lua", "src", "lib")
_BUILT_IN_NAMES = """_G _ENV _VERSION arg assert collectgarbage dofile error getfenv getmetatable
ipairs load loadfile loadstring next pairs pcall print rawequal rawget rawlen rawset require select
setfenv setmetatable tonumber tostring type unpack warn xpcall"""
_BUILT_IN = frozenset(_BUILT_IN_NAMES.split())


class Resolution(Resolver):
    ecosystem = "lua"
    loads_modules = True
    outside_methods = True

    def target(self, file: int, entry: Import) -> Target:
        name = entry.specifier.replace("/", ".").strip(".")
        if not name:
            return []
        if is_standard(name) and "." not in name:
            return name
        found = (self.tree.file(path) for path in self._paths(file, name))
        return next(([each] for each in found if each and each != file), name)

    def _paths(self, file: int, name: str) -> Iterator[str]:
        """Yield where a module may lie: near the file, and then where a rockspec says."""
        stem = name.replace(".", "/")
        for root in self._roots(self.tree.folder(file)):
            yield from (join(root, f"{stem}.lua"), join(root, stem, "init.lua"))
        yield from self._listed_modules().get(name, ())

    @remembered(())
    def _roots(self, folder: str) -> Sequence[str]:
        """A folder inside a package is no root: there, `require "json"` means no neighbour."""
        starts = [
            above
            for above in upwards(folder)
            if not self._is_package(above) and "lua" not in above.split("/")[:-1]
        ]
        roots = [join(start, inner) for start in starts for inner in _SOURCE_FOLDERS]
        return [root for root in dict.fromkeys(roots) if self.tree.is_folder(root)]

    def _is_package(self, folder: str) -> bool:
        if folder.rpartition("/")[2] in _SOURCE_FOLDERS:
            return False
        has_entry = self.tree.first_file(join(folder, "init.lua"), f"{folder}.lua")
        return bool(has_entry) and not self.tree.is_folder(join(folder, "lua"))

    @remembered()
    def _listed_modules(self) -> dict[str, list[str]]:
        listed: dict[str, list[str]] = {}
        for path, manifest in self.tree.manifests(self.ecosystem).items():
            for name, source in manifest.get("modules", {}).items():
                listed.setdefault(name, []).append(join(folder_of(path), manifest["home"], source))
        return listed

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        target = self.target(file, entry)
        if isinstance(target, str) or not target:
            return None
        returned = self.tree.unit(target[0]).aliases.get((FILE, RETURNED))
        return self.evaluate(target[0], returned) if returned else UNKNOWN

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        """Return a global. Those that tests define are often stand-ins, and never certain."""
        everywhere = self.exported(global_key(name))
        if own := [each for each in everywhere if each.file == file]:
            return own[0]
        if name in _BUILT_IN or is_standard(name):
            return external(name)
        found = [each for each in everywhere if not self.is_test(each.file)]
        if found:
            return one_of(found)
        if everywhere and self.is_test(file):
            return doubted(everywhere)
        return external(name)

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        if name.startswith(ANNOTATED):
            found = self.closest(file, self.exported(name))
            return found if found and found.node else UNKNOWN
        return self._with_metatable(operands[0])

    def _with_metatable(self, metatable: Value) -> Value:
        """Return a table that has this metatable, and so the members of its `__index`."""
        index = self.part(metatable, INDEX)
        if index.kind in TYPES and metatable.kind in TYPES and self.is_subtype(metatable, index):
            return self.instance(metatable)  # As after `self.__index = self` in a base class.
        return self.instance(index) if index.kind in (*TYPES, RECORD, EXTERNAL) else UNKNOWN

    def result(self, callee: Value, call: Call) -> Value:
        if callee.kind == "module":
            return UNKNOWN  # Its `__call` may return anything.
        found, receiver = super().result(callee, call), call.receiver
        if receiver and receiver.kind == "class" and not receiver.role and found.role:
            # A constructor that is inherited makes an instance of the class it is called on.
            return self.instance(receiver) if self.is_subtype(receiver, found) else found
        return found

    def external_result(self, callee: Value, call: Call) -> Value:
        return UNKNOWN
