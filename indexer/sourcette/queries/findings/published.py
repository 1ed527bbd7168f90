"""The packages that a project publishes, by their folders, and which of them are libraries."""

from functools import cached_property
from sqlite3 import Connection

from sourcette.stages.analysis.folders import ROOT, lineage
from sourcette.store.projects import Project


class Published:
    def __init__(self, db: Connection, project: Project) -> None:
        self._db, self._project = db, project
        sql = "SELECT manifest FROM packages WHERE id BETWEEN ? AND ? AND status = 'published'"
        manifests = db.execute(sql, project.ids)
        self._folders = {(manifest or "").rpartition("/")[0] or ROOT for (manifest,) in manifests}

    def package_of(self, path: str) -> str | None:
        """Return the folder of the innermost package that holds a file."""
        return next((folder for folder in lineage(path) if folder in self._folders), None)

    def has_package_below(self, folder: str) -> bool:
        return any(f"{each}/".startswith(f"{folder}/") for each in self._folders)

    def is_in_library(self, path: str) -> bool:
        """Tell whether a file's package is for other code to use, and not built to be run."""
        package = self.package_of(path)
        if package is None or package in self._spring_applications:
            return False

        def has(name: str) -> bool:
            return f"{package}/{name}".removeprefix(f"{ROOT}/") in self._main_files

        is_rust_program = has("src/main.rs") and not has("src/lib.rs")
        # A Go module that keeps some packages internal means the others for its users.
        is_go_program = has("main.go") and not has("internal")
        return not (is_go_program or has("Program.cs") or has("lib/main.dart") or is_rust_program)

    @cached_property
    def _main_files(self) -> set[str]:
        sql = (
            "SELECT path FROM files WHERE id BETWEEN ? AND ?"
            " AND name IN ('main.go', 'Program.cs', 'main.rs', 'lib.rs', 'main.dart', 'internal')"
        )
        return {path for (path,) in self._db.execute(sql, self._project.ids)}

    @cached_property
    def _spring_applications(self) -> set[str | None]:
        sql = (
            "SELECT path FROM nodes WHERE id BETWEEN ? AND ?"
            " AND decorators GLOB '*SpringBootApplication*' AND '/' || path GLOB '*/src/main/*'"
        )
        return {self.package_of(path) for (path,) in self._db.execute(sql, self._project.ids)}
