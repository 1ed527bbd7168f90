"""Which file a style sheet loads, and which sheet's variable, mixin or function a name means."""

import re
from collections.abc import Iterator, Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import VALUE
from sourcette.stages.graph.facts import FILE, Import
from sourcette.stages.graph.languages.javascript import Resolution as JavaScript
from sourcette.stages.graph.languages.javascript.configs import PACKAGE
from sourcette.stages.graph.languages.web.styles import (
    FORWARDED,
    SHARED,
    STYLE,
    UNQUALIFIED,
    importer_key,
    style_key,
)
from sourcette.stages.graph.paths import join, upwards
from sourcette.stages.graph.resolving.closure import reachable
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.values import Value, doubted, external

_ENDINGS = (".scss", ".sass", ".less", ".css")
_IN_A_PACKAGE = re.compile(r"~(?!/)|pkg:|.*node_modules/")


def _file_forms(address: str, is_less: bool) -> Iterator[str]:
    """Sass may leave out the ending, the underscore of a partial, and a folder's `_index`."""
    folder, slash, name = address.rpartition("/")
    if name.endswith(_ENDINGS):
        yield from (address, f"{folder}{slash}_{name}")
        return
    for ending in (".less", ".css") if is_less else _ENDINGS:
        yield from (address + ending, f"{folder}{slash}_{name}{ending}")
    yield from (f"{address}/{index}" for index in ("_index.scss", "index.scss", "_index.sass"))


class Styles(JavaScript):
    @remembered(())
    def sheet_target(self, file: int, address: str) -> Target:
        """Look beside the file, by the aliases of scripts, and in the likely load paths."""
        path, folder = self.tree.path(file), self.tree.folder(file)
        marked = _IN_A_PACKAGE.match(address)
        address = address[marked.end() :] if marked else address
        forms = list(_file_forms(address, path.endswith(".less")))
        beside = [] if marked else [self.tree.file(join(folder, form)) for form in forms]
        if found := [each for each in beside if each and each != file]:
            return found[:1]
        if address.startswith(".") or ":" in address:
            return []
        for form in forms:
            aliased = self.target(file, Import(form, "", "", 0, FILE))
            if aliased and not isinstance(aliased, str):
                return aliased
        package = PACKAGE.match(address)
        if package and (marked or self.is_declared(folder, package[0])):
            return package[0]
        above = [] if path.endswith(".css") else list(upwards(folder))[1:]
        nearest = self.tree.first_file(*(join(each, form) for each in above for form in forms))
        return [nearest] if nearest else []

    def is_declared(self, folder: str, package: str) -> bool:
        manifests = [self.tree.manifest(join(each, "package.json")) for each in upwards(folder)]
        return any(package in each.get("declares", ()) for each in manifests if each)

    @remembered(())
    def _loaded(self, file: int) -> Sequence[tuple[str, int]]:
        """Return how a sheet loads each other one, and which that is."""
        entries = [each for each in self.tree.unit(file).imports if each.form == STYLE]
        targets = [(each.name, self.target(file, each)) for each in entries]
        return [(how, to[0]) for how, to in targets if to and not isinstance(to, str)]

    @remembered()
    def style_meaning(self, file: int, written: str) -> Value:
        _, kind, name, space = written.split(" ")
        if space:
            modules = [other for how, other in self._loaded(file) if how == space]
            return self._offered(modules, kind, name) or external(name)
        used = [other for how, other in self._loaded(file) if how in (UNQUALIFIED, SHARED)]
        if own := self.own(file, FILE, style_key(kind, name), VALUE):
            return own
        if found := self._offered(used, kind, name):
            return found
        if not (anywhere := self.exported(keys.top_name(style_key(kind, name)))):
            return external(name)
        # What imports this file lends it all that its other imports define.
        importers = self._importers(file)
        lent = {self._offered([each], kind, name) for each in importers} - {None}
        if len(lent) == 1 and (only := lent.pop()) and only.file not in importers:
            return only
        # A build tool can put a sheet before every other, so these are possible.
        sheets = [each for each in anywhere if self.tree.path(each.file).endswith(_ENDINGS)]
        return doubted(sheets)

    def _offered(self, files: Sequence[int], kind: str, name: str) -> Value | None:
        """Return the first definition in these sheets, or in those that they pass on."""
        waiting, seen = [(each, name) for each in reversed(files)], set()
        while waiting:
            file, name = waiting.pop()
            if (file, name) in seen:
                continue
            seen.add((file, name))
            if found := self.own(file, FILE, style_key(kind, name), VALUE):
                return found
            sign = "$" if name.startswith("$") else ""
            for how, other in reversed(self._loaded(file)):
                prefix = sign + ("" if how == SHARED else how.removeprefix(FORWARDED))
                if how.startswith((SHARED, FORWARDED)) and name.startswith(prefix):
                    waiting.append((other, sign + name.removeprefix(prefix)))
        return None

    @remembered(())
    def _importers(self, file: int) -> Sequence[int]:
        """Return the sheets that `@import` this one, however indirectly."""
        return reachable([file], self._direct_importers)[1:]

    def _direct_importers(self, file: int) -> list[int]:
        named = self.exported(importer_key(self.tree.path(file)))
        return [each.file for each in named if (SHARED, file) in self._loaded(each.file)]
