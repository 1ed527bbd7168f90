"""What `require` loads, and which of a class's many openings its name refers to."""

from collections.abc import Sequence

from sourcette.stages.graph.expressions import TYPE, VALUE
from sourcette.stages.graph.facts import FILE, TYPES, Import, dotted
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import Value, external, space


class Constants(NamespaceResolver):
    ecosystem = "ruby"
    open_types = True

    def loads(self, entry: Import) -> bool:
        return True

    def target(self, file: int, entry: Import) -> Target:
        name, folder = entry.specifier, self.tree.folder(file)
        path = name if name.endswith((".rb", ".rake")) else f"{name}.rb"
        if entry.form == "relative":
            places = [join(folder, path)]
        elif name.startswith("."):
            places = [join(above, path) for above in reversed(list(upwards(folder)))]
        else:
            places = [join(root, path) for root in self._load_path(folder)]
            if path.startswith(f"{self.tree.root_name}/"):  # The root is a folder in `lib`.
                places.append(path.partition("/")[2])
        if found := self.tree.first_file(*places):
            return [found]
        if entry.form or name.startswith((".", "/")):
            return []
        name = name.removesuffix(".rb")
        return name if name.startswith("net/") else name.partition("/")[0]

    @remembered()
    def _load_path(self, folder: str) -> list[str]:
        above = list(upwards(folder))
        roots = [join(each, "lib") for each in above]
        roots += [each for each in above if name_of(each) in ("test", "spec")]
        for path, manifest in self.tree.manifests("ruby").items():
            roots += [join(folder_of(path), root) for root in manifest["roots"]]
        return [root for root in dict.fromkeys(roots) if self.tree.is_folder(root)]

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """A constant is looked for in the lexical scopes, then the ancestors, then at the top."""
        if name == conventions.ROOT:
            return space("", file)
        if not name[:1].isupper():
            return self.in_scope(file, FILE, name, use)
        unit, types = self.tree.unit(file), []
        while scope != FILE:
            if unit.definitions[scope].kind in TYPES:
                types.append(unit.value(scope))
            scope = unit.definitions[scope].parent
        for each in types:
            if found := self.in_type(each, name, use):
                return found
        found = self.member(types[0], name, use) if types else None
        return found or self.find(file, name, VALUE)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """A top-level method is there once its file is required."""
        if not (methods := self.exported(name)):
            return None
        targets = [self.target(file, entry) for entry in self.tree.unit(file).imports]
        required = {each for target in targets if not isinstance(target, str) for each in target}
        return self.closest(file, [method for method in methods if method.file in required])

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        if name[:1].isupper():
            qualified = dotted(self.prefix(holder.file, holder.position), name)
            if found := self.find(holder.file, qualified, TYPE):
                return found
        return super().in_type(holder, name, use)

    def find(self, file: int, name: str, use: int) -> Value | None:
        """A type that no one file defines is a namespace, so that its name depends on no file."""
        openings = [each for each in self.exported(name) if each.kind in TYPES]
        if not openings:
            return super().find(file, name, use)
        return self.closest_type(file, self._defining(name)) or space(name, file)

    def closest_type(self, file: int, values: Sequence[Value]) -> Value | None:
        found = self.closest(file, values)
        return found if found and found.kind in TYPES else None

    @remembered(())
    def _defining(self, name: str) -> Sequence[Value]:
        """Return the openings of a type that may be its definition, and not additions to it."""
        openings = [each for each in self.exported(name) if each.kind in TYPES]
        derived = [each for each in openings if each.kind == "class" and self._has_superclass(each)]
        if name in conventions.BUILT_IN:
            return ()
        if self.is_foreign(name) and not self._is_added_to_a_library(name, openings):
            return derived
        named = [
            each for each in openings if conventions.is_named_after(self.tree.path(each.file), name)
        ]
        if named or derived or len(openings) == 1:
            return [each for each in named if each in derived] or derived or named or openings
        with_members = [each for each in openings if self._has_members(each)]
        return with_members if len({each.file for each in with_members}) == 1 else ()

    def _is_added_to_a_library(self, name: str, openings: Sequence[Value]) -> bool:
        """A plugin puts modules of its own deep inside a library's namespace."""
        return name.count(".") >= 2 and all(
            each.kind == "module" and not self._is_patch(each) for each in openings
        )

    def _is_patch(self, opening: Value) -> bool:
        folders = self.tree.path(opening.file).split("/")[:-1]
        return not {"initializers", "core_ext", "patches", "test", "spec"}.isdisjoint(folders)

    def _has_superclass(self, opening: Value) -> bool:
        return opening.position in self.tree.unit(opening.file).notes.get("derived", ())

    def _has_members(self, opening: Value) -> bool:
        unit = self.tree.unit(opening.file)
        children = unit.children.get(opening.position, ())
        return any(unit.definitions[each].kind not in TYPES for each in children)

    def is_foreign(self, name: str) -> bool:
        """Tell whether a constant lies in the namespace of Ruby, or of a gem that is only used."""
        top = name.partition(".")[0]
        own, required = self._gems()
        if top.lower() in own:
            return False
        is_rails = top in conventions.RAILS and not {"rails", "railties"}.isdisjoint(required)
        return top in conventions.BUILT_IN or is_rails or top.lower() in required

    @remembered((frozenset(), frozenset()))
    def _gems(self) -> tuple[frozenset[str], frozenset[str]]:
        """Return the gems that the project publishes and requires, as lower-case constants."""
        manifests = self.tree.manifests("ruby").values()
        own, required = (
            frozenset(
                name.replace("_", "").lower() for each in manifests for name in each.get(key, ())
            )
            for key in ("publishes", "declares")
        )
        return own, required

    def missing(self, holder: Value, name: str) -> Value:
        is_outside = holder.kind == "external" or (holder.name and self.is_foreign(holder.name))
        if name[:1].isupper() and is_outside and not holder.role:
            return external(dotted(holder.name, name))
        return super().missing(holder, name)
