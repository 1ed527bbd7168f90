"""What changes: whole files, or some of their definitions."""

from sqlite3 import Connection

from sourcette.core.errors import SourcetteError
from sourcette.queries.graph.definitions import (
    ambiguity_notices,
    find_definitions,
    split_path,
    with_members,
)
from sourcette.queries.lookup import files_at, unknown_path
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed

_MOST_NAMES = 3


class Change:
    def __init__(self) -> None:
        self.nodes: set[int] = set()
        """Definitions. A file's own node stands for its code outside any definition."""
        self.files: dict[int, str] = {}
        """The files that hold them, each with a few words on what changes in it."""
        self.deleted: list[tuple[Project, str]] = []
        self.users_of_deleted: dict[int, tuple[str, str]] = {}
        """Files that still use a deleted definition's name: each with that name and its path."""
        self.notices: list[str] = []

    def add_subject(self, db: Connection, projects: list[Project], subject: str) -> None:
        """Add a file, a folder, or the definitions that `subject` names."""
        if files := [file for project in projects for file in files_at(db, project, subject)]:
            self.add_files(db, files)
            return
        try:
            named = find_definitions(db, projects, subject)
        except SourcetteError:
            _, name_or_line = split_path(subject)
            if name_or_line:
                raise
            raise unknown_path(db, projects, subject) from None  # It was probably meant as a path.
        self.notices += ambiguity_notices(subject, named)
        self.add_nodes(db, with_members(db, (definition.id for definition in named)))

    def add_files(self, db: Connection, files: list[int]) -> None:
        sql = f"SELECT id FROM nodes WHERE file {AMONG}"
        self.nodes.update(files, (id for (id,) in db.execute(sql, (listed(files),))))
        self.files.update(dict.fromkeys(files, "changed"))

    def add_nodes(self, db: Connection, nodes: list[int]) -> None:
        self.nodes.update(nodes)
        names: dict[int, list[str]] = {}
        for file, name in db.execute(
            "SELECT coalesce(file, id), iif(file IS NULL, 'top-level code', qualified_name)"
            f" FROM nodes WHERE id {AMONG} GROUP BY 1, 2 ORDER BY min(line), 2",
            (listed(nodes),),
        ):
            names.setdefault(file, []).append(name)
        for file, changed in names.items():
            if db.execute("SELECT 1 FROM nodes WHERE file = ?", (file,)).fetchone() is None:
                self.files.setdefault(file, "changed")  # A document has no "top-level code".
                continue
            more = f" and {len(changed) - _MOST_NAMES} more" if len(changed) > _MOST_NAMES else ""
            self.files.setdefault(file, f"changed: {', '.join(changed[:_MOST_NAMES])}{more}")
