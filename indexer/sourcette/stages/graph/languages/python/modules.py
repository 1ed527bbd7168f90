"""From the dotted name of a Python module to its file.

An import leads to the deepest module on its path, so a submodule comes before its package's
`__init__.py`. The roots are the folders above the file that are not packages, their `src`, the
roots of each distribution in the project, and the project itself if it is a package.
"""

from collections.abc import Iterator, Sequence

from sourcette.stages.graph.facts import EVERYTHING, Import
from sourcette.stages.graph.manifests.python import STANDARD
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_NOT_PUBLISHED = ("test", "tests", "testing", "docs", "examples", "benchmarks", "scripts", "tools")
_BUILT_IN = ("abc", "builtins", "codecs", "io", "itertools", "os", "site", "stat", "sys", "time")


class Modules(Resolver):
    """A module is named by its path without an extension; a package's is its folder."""

    ecosystem = "python"

    def place(self, file: int, entry: Import) -> tuple[str | None, bool]:
        """Return what `_module` does, in the part of a namespace package that has the name."""
        folder = self.tree.folder(file)
        module, complete = self._module(folder, entry.specifier)
        if entry.name and entry.specifier[:1] != "." and not (module and self.source(module)):
            inner, whole = self._module(folder, f"{entry.specifier}.{entry.name}")
            if inner and whole:
                return folder_of(inner), True
        return module, complete

    def target(self, file: int, entry: Import) -> Target:
        module, complete = self.place(file, entry)
        if module is None:
            return entry.specifier.partition(".")[0]
        if self.source(module) == file and entry.specifier in STANDARD:
            return entry.specifier
        found = None
        if complete and entry.name not in ("", EVERYTHING):
            found = self.source(join(module, entry.name))
        found = found or self.source(module)
        return [found] if found else []

    @remembered()
    def source(self, module: str) -> int | None:
        forms = [join(module, "__init__.py"), f"{module}.py", join(module, "__init__.pyi")]
        return self.tree.first_file(*forms, f"{module}.pyi", f"{module}.pyx")

    def exists(self, module: str) -> bool:
        return bool(self.source(module)) or self.tree.is_folder(module)

    def _is_package(self, folder: str) -> bool:
        return bool(self.tree.first_file(*(join(folder, f"__init__.{e}") for e in ("py", "pyi"))))

    @remembered()
    def _module(self, folder: str, specifier: str) -> tuple[str | None, bool]:
        """Return the deepest module of the project on the way, and whether it is the one meant."""
        parts = [part for part in specifier.split(".") if part]
        if dots := len(specifier) - len(specifier.lstrip(".")):
            return self._descend(join(folder, *[".."] * (dots - 1)), parts)
        if not parts:
            return None, False
        top, *rest = parts
        if top in (self.tree.root_name, self.tree.project.name) and self._is_package(""):
            return self._descend("", rest)
        roots = self._roots(folder)
        if top in STANDARD:  # Only a script at the top is taken to hide the standard library.
            roots = [""] if not folder and "" in roots and top not in _BUILT_IN else []
        for root in roots:
            if self.source(join(root, top)):
                return self._descend(join(root, top), rest)
        for root in roots if top not in STANDARD else ():  # A namespace package can span roots.
            if self.tree.is_folder(join(root, top)):
                module, complete = self._descend(join(root, top), rest)
                if self.source(module) or (complete and self._holds_code(module)):
                    return module, complete
        return None, False

    def _descend(self, module: str, parts: list[str]) -> tuple[str, bool]:
        for part in parts:
            if not self.exists(join(module, part)):
                return module, False
            module = join(module, part)
        return module, True

    def _holds_code(self, folder: str) -> bool:
        names = [name for name, _ in self.tree.listing(folder)]
        return any(name.endswith(".py") or self._is_package(join(folder, name)) for name in names)

    @remembered()
    def _roots(self, folder: str) -> Sequence[str]:
        """Return where a file in `folder` looks for top-level modules, the nearest first."""
        above = [each for each in upwards(folder) if not self._is_package(each)]
        sources = [join(each, "src") for each in above]
        roots = [*above, *filter(self.tree.is_folder, sources), *self._declared_roots()]
        return list(dict.fromkeys(roots))

    @remembered()
    def _declared_roots(self) -> dict[str, str]:
        """Return the source roots of the project's distributions, and the manifest of each."""
        roots: dict[str, str] = {}
        for name in _PROJECT_FILES:
            for path, manifest in self.tree.manifests("python", name).items():
                for root in (*manifest["roots"], "src", ""):
                    root = join(folder_of(path), root)
                    # A `setup.py` in a package is just one of its modules.
                    is_module = name == "setup.py" and self._is_package(root)
                    if self.tree.is_folder(root) and not is_module:
                        roots.setdefault(root, path)
        return roots

    def published(self) -> Iterator[tuple[str, str | None]]:
        yield from super().published()
        if self._is_package(""):
            yield self.tree.root_name, None
            if "" not in self._declared_roots():
                return
        roots: dict[str, str | None] = {"": None, "src": None, **self._declared_roots()}
        for root, manifest in roots.items():
            for name, _ in self.tree.listing(root):
                public = name.isidentifier() and not {name, name_of(root)} & {*_NOT_PUBLISHED}
                if public and self._is_package(join(root, name)):
                    yield name, manifest
                elif name == f"{self.tree.root_name}.py":
                    yield self.tree.root_name, manifest
