"""The tree of Rust modules, found upwards from a file, and the crates that a file can name."""

from sourcette.stages.graph.facts import FILE, NAMESPACE, Import
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value


class Crates(Resolver):
    ecosystem = "cargo"

    def module_around(self, file: int, scope: int) -> Value:
        unit = self.tree.unit(file)
        while scope != FILE and unit.definitions[scope].kind != NAMESPACE:
            scope = unit.definitions[scope].parent
        return unit.value(scope)

    def root(self, file: int) -> int:
        seen = {file}
        while (declared := self.declaration(file)) and declared[0] not in seen:
            seen.add(file := declared[0])
        return file

    @remembered()
    def declaration(self, file: int) -> tuple[int, Import] | None:
        """Return the file and the `mod` item that bring a file into its crate."""
        path = self.tree.path(file)
        names = {name_of(path), name_of(path.removesuffix("/mod.rs") + ".rs")}
        for name in sorted(names):
            for parent in self.exported(f"mod {name}"):
                near = self.tree.folder(parent.file) in upwards(folder_of(path))
                for entry in self._mod_items(parent.file).get(name, ()):
                    fits = parent.file != file and (entry.name or near)
                    if fits and self.module_file(parent.file, entry) == file:
                        return parent.file, entry
        return None

    @remembered({})
    def _mod_items(self, file: int) -> dict[str, list[Import]]:
        """Return a file's `mod` items by the name of the file that each asks for."""
        items: dict[str, list[Import]] = {}
        for entry in self.tree.unit(file).imports:
            if entry.form == "mod":
                items.setdefault(name_of(entry.name) or f"{entry.specifier}.rs", []).append(entry)
        return items

    def module_file(self, file: int, entry: Import) -> int | None:
        path, around = self.tree.path(file), self.module_around(file, entry.scope)
        folder = folder_of(path)
        if entry.name and around.position == FILE:
            return self.tree.file(join(folder, entry.name))
        if name_of(path) not in ("mod.rs", "lib.rs", "main.rs"):
            declared = self.declaration(file)
            folder = path.removesuffix(".rs") if declared and not declared[1].name else folder
        if around.position != FILE:
            inline = self.tree.unit(file).definitions[around.position].qualified_name
            folder = join(folder, *inline.split("."))
        forms = (
            [entry.name] if entry.name else [f"{entry.specifier}{e}" for e in (".rs", "/mod.rs")]
        )
        return self.tree.first_file(*(join(folder, form) for form in forms))

    @remembered()
    def crates(self, folder: str) -> dict[str, Value | None]:
        """Return the crates that a folder's code can name, and the root of each that is here."""
        if not (nearest := self.tree.nearest(folder, "Cargo.toml")):
            return {}
        home, crates = folder_of(nearest[0]), {}
        places = {name: (home, path) for name, path in nearest[1]["dependencies"].items()}
        for above in upwards(home):
            shared = (self.tree.manifest(join(above, "Cargo.toml")) or {}).get("shared", {})
            places |= {n: (above, p) for n, p in shared.items() if n in places and not places[n][1]}
        for name, (start, path) in {**places, "": (home, ".")}.items():
            manifest = self.tree.manifest(join(start, path, "Cargo.toml")) if path else None
            root = manifest and self.tree.file(join(start, path, manifest["library"]))
            if manifest and root and name in ("", manifest["package"]):
                name = manifest["crate"]
            crates[name] = Value("file", root) if root else None
        return crates
