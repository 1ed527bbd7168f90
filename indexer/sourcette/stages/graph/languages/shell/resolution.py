"""Where a shell script's names lead: to itself, and to all that it sources however indirectly."""

from collections.abc import Sequence

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL
from sourcette.stages.graph.facts import EVERYTHING, FILE, Import
from sourcette.stages.graph.languages.shell.extraction import ANCHORED
from sourcette.stages.graph.paths import join, upwards
from sourcette.stages.graph.resolving.closure import reachable
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value, doubted, external, one_of


class Resolution(Resolver):
    ecosystem = "shell"
    loads_modules = True

    def target(self, file: int, entry: Import) -> Sequence[int]:
        """The working folder is taken to be the script's or one above it, if only one fits."""
        if not entry.specifier:
            return []
        folder = self.tree.folder(file)
        starts = [folder] if entry.form == ANCHORED else upwards(folder)
        paths = {join(start, entry.specifier) for start in starts}
        found = [each for each in map(self.tree.file, paths) if each]
        return found if len(found) == 1 else []

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        kind = "function" if use == CALL else "variable"
        unit = self.tree.unit(file)
        found = [unit.value(position) for position in unit.members.get((FILE, name), ())]
        found = [each for each in found if each.kind == kind]
        if found and kind == "variable":
            return found[0]
        # A function of its own gives way only to what is sourced after it.
        sourced = self._sourced(file, found[-1].position if found else FILE)
        if found and not sourced:
            return one_of(found)
        everywhere = [each for each in self.exported(keys.top_name(name)) if each.kind == kind]
        found += [each for each in everywhere if each.file in sourced]
        if found:
            return one_of(found)
        if everywhere and self._has_unseen_names(file):
            return doubted(everywhere)
        return external(name)

    @remembered(frozenset())
    def _sourced(self, file: int, after: int) -> frozenset[int]:
        """Return the files that a script sources after the definition at a position."""

        def sourced_by(each: int) -> list[int]:
            return [] if each == file else self._sources(each, FILE)

        return frozenset(reachable(self._sources(file, after), sourced_by)) - {file}

    def _sources(self, file: int, after: int) -> list[int]:
        unit = self.tree.unit(file)
        return [
            found
            for entry, before in zip(
                unit.imports, unit.notes.get("defined_before", ()), strict=False
            )
            if entry.name == EVERYTHING and before > after
            for found in self.target(file, entry)
        ]

    @remembered(False)
    def _has_unseen_names(self, file: int) -> bool:
        """Tell whether a script is there to be sourced, or sources a file that was not found."""
        unit = self.tree.unit(file)
        sources = [entry for entry in unit.imports if entry.name == EVERYTHING]
        return not unit.notes.get("is_program") or not all(self.target(file, e) for e in sources)
