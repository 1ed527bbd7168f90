"""Where PHP's names lead. A property and a method of one name are two things."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import CALL, ELEMENT, INDEXED, VALUE
from sourcette.stages.graph.facts import FILE, TYPES, VARIABLES, Import, dotted
from sourcette.stages.graph.languages.php.docblocks import ROOT
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.calls import Call
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import EXTERNAL, UNBOUND, UNKNOWN, Value, held, space


class Resolution(NamespaceResolver):
    ecosystem = "php"
    constructor_names = ("__construct",)

    def loads(self, entry: Import) -> bool:
        return entry.form == "include"

    def target(self, file: int, entry: Import) -> Target:
        folder, name = self.tree.folder(file), entry.specifier
        if entry.form == "include":  # A bare path is also looked for where the entry script is.
            starts = [folder] if name.startswith(".") else upwards(folder)
            found = self.tree.first_file(*(join(start, name) for start in starts))
            return [found] if found else []
        for prefix, root in self._autoloads(folder):
            path = name.removeprefix(prefix).replace("\\", "/") + ".php"
            if name.startswith(prefix) and (found := self.tree.file(join(root, path))):
                return [found]
        qualified = name.replace("\\", ".")
        if values := self.exported(qualified):
            nearest = self.closest(file, values) or UNBOUND
            return [each.file for each in (values if nearest == UNBOUND else [nearest])]
        ours = self.is_namespace(qualified) or self.files_in(qualified.rpartition(".")[0])
        return [] if ours else name.rpartition("\\")[0] or name

    @remembered()
    def _autoloads(self, folder: str) -> list[tuple[str, str]]:
        """Return each prefix with its folder: the nearest package's first, then the longest."""
        above = set(upwards(folder))
        found = [
            (folder_of(path) not in above, -len(prefix), prefix, join(folder_of(path), root))
            for path, manifest in self.tree.manifests("php", "composer.json").items()
            for prefix, root in manifest["autoload"]
        ]
        return [row[2:] for row in sorted(found, key=lambda row: row[:2])]

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self.find(file, entry.specifier.replace("\\", "."), use)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if name == ROOT:
            return space("", file)
        found = self.find(file, dotted(self.prefix(file, scope), name), use)
        # Only functions and constants fall back to the global namespace.
        if found or scope == FILE or use == CALL:
            return found
        fallback = self.find(file, name, use)
        return UNBOUND if fallback and fallback.kind != "variable" else None

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        found = super().in_type(holder, name, use)
        return found if found and (found.kind in VARIABLES) != (use == CALL) else None

    def member(self, value: Value, name: str, use: int) -> Value | None:
        if value.kind == EXTERNAL and value.arguments:
            return held(value.arguments[0]) if name in (ELEMENT, INDEXED) else None
        return super().member(value, name, use)

    def missing(self, holder: Value, name: str) -> Value:
        """`__get` and `__call` can lead anywhere, as from `$user->posts` to `posts()`."""
        if holder.kind in TYPES and any(self.member(holder, name, use) for use in (CALL, VALUE)):
            return UNKNOWN
        return super().missing(holder, name)

    def external_result(self, callee: Value, call: Call) -> Value:
        return UNKNOWN  # A framework hands out the project's objects, as in `auth()->user()`.

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        [documented] = operands
        return documented if documented.kind in TYPES else UNKNOWN
