"""Writing a `Document` into a project's tables.

The project is empty or, with `--root`, holds the files that a walk of that folder found. What
the tables cannot take is listed in `skipped`.
"""

import sys
from collections.abc import Iterable

from sourcette.core.batches import batches
from sourcette.core.errors import SourcetteError
from sourcette.exchange.dependence import derive_dependence
from sourcette.exchange.document import (
    Attributes,
    Definition,
    Document,
    Entry,
    Link,
    Package,
    file_of,
)
from sourcette.exchange.formats.graphology import compact_json
from sourcette.exchange.formats.passthrough import DOCUMENT_KEY
from sourcette.stages.graph.table import LANGUAGES
from sourcette.stages.scan.tree import add_entries, parent_of, update_totals
from sourcette.store.run import Run

_BATCH_ROWS = 5000


def load(run: Run, document: Document) -> None:
    loader = _Loader(run, document)
    loader.add_files()
    loader.add_packages()
    loader.add_definitions()
    loader.add_links()
    loader.describe_packages()
    derive_dependence(run)
    loader.record_omissions()
    run.remember(DOCUMENT_KEY, compact_json(document.passthrough))
    run.bump("revision")
    run.bump("edges_revision")


class _Loader:
    def __init__(self, run: Run, document: Document) -> None:
        self._run, self._db, self._project = run, run.db, run.project.name
        self._document, self._omit = document, document.omissions.add
        self._ids: dict[str, int] = {}
        self._files: set[str] = set()
        self._packages: dict[str, Package] = {}

    def add_files(self) -> None:
        entries = {entry.path: entry for entry in self._document.entries}
        walked = self._run.project.root is not None
        if not walked:
            self._add_tree(entries)
        sql = "SELECT id, path, kind FROM files WHERE id BETWEEN ? AND ?"
        for id, path, kind in self._db.execute(sql, self._run.project.ids):
            self._ids[path] = id
            if kind == "file":
                self._files.add(path)
        files = [entry for entry in entries.values() if not entry.is_directory]
        for entry in files:
            if entry.path not in self._files:
                reason = "not among the root's files" if walked else "also named as a directory"
                self._omit(".", reason, entry.path)
        if walked and files and self._files.isdisjoint(entries):
            raise SourcetteError(
                f"none of the document's files, such as {files[0].path}, is in "
                f"{self._run.project.root}; give --root the folder that it was made from"
            )
        self._describe_files([entry for entry in files if entry.path in self._files])
        self._store_passthrough(
            (path, entry.passthrough) for path, entry in entries.items() if path in self._ids
        )

    def _add_tree(self, entries: dict[str, Entry]) -> None:
        folders = {"."} | {path for path, entry in entries.items() if entry.is_directory}
        for path in entries:
            folder = parent_of(path)
            while folder and folder not in folders:
                folders.add(folder)
                folder = parent_of(folder)
        rows = {path: (path, False, entry.size, entry.mtime_ms) for path, entry in entries.items()}
        rows |= {path: (path, True, 0, 0) for path in folders}
        add_entries(self._run, sorted(rows.values()))
        update_totals(self._run, folders)

    def _describe_files(self, files: list[Entry]) -> None:
        ids, project = self._ids, self._project
        self._db.executemany(
            "UPDATE files SET language = coalesce(?, language), mime_type = coalesce(?, mime_type),"
            " lines = coalesce(lines, ?) WHERE id = ?",
            [(file.language, file.mime_type, file.lines, ids[file.path]) for file in files],
        )
        self._db.executemany(
            "UPDATE nodes SET doc = ? WHERE id = ?",
            [(file.doc, ids[file.path]) for file in files if file.doc],
        )
        self._db.executemany(
            "REPLACE INTO summaries (project, kind, subject, semantic_summary, model, digest)"
            " VALUES (?, 'file', ?, ?, 'imported', (SELECT digest FROM _entries WHERE id = ?))",
            [(project, file.path, file.summary, ids[file.path]) for file in files if file.summary],
        )
        model = self._document.embedding_model or "unknown"
        vectors = {file.path: file.vector for file in files if file.vector}
        length = len(next(iter(vectors.values()), b""))
        for path, vector in vectors.items():
            if len(vector) == length:
                row = (project, path, model, vector)
                self._db.execute("INSERT INTO embeddings VALUES (?, ?, ?, ?)", row)
            else:
                self._omit(path, "embedding differs in length", f"{len(vector) // 4} numbers")

    def _store_passthrough(self, nodes: Iterable[tuple[str, Attributes | None]]) -> None:
        rows = [
            (self._project, key, compact_json(passthrough))
            for key, passthrough in nodes
            if passthrough
        ]
        self._db.executemany("REPLACE INTO _kept_nodes VALUES (?, ?, ?)", rows)

    def add_packages(self) -> None:
        self._packages = {p.key: p for p in self._document.packages if p.key not in self._files}
        keys = sorted(self._packages)
        self._ids.update(zip(keys, self._run.new_ids(len(keys)), strict=True))
        self._db.executemany(
            "INSERT INTO nodes (id, project, kind, name, qualified_name)"
            " VALUES (?, ?, 'package', ?, ?)",
            [(self._ids[key], self._project, p.name, p.name) for key, p in self._packages.items()],
        )
        self._store_passthrough(
            (key, package.passthrough) for key, package in self._packages.items()
        )

    def add_definitions(self) -> None:
        ids, done = self._ids, 0
        for batch in batches(self._document.definitions, max_items=_BATCH_ROWS):
            new = {d.key: d for d in batch if d.path in self._files and d.key not in ids}
            ids.update(zip(new, self._run.new_ids(len(new)), strict=True))
            self._db.executemany(
                "INSERT INTO nodes (id, project, file, path, qualified_name, name, kind, line,"
                " end_line, signature, doc) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [self._node_row(definition) for definition in new.values()],
            )
            self._store_passthrough(
                (key, definition.passthrough) for key, definition in new.items()
            )
            done += len(batch)
            self._run.progress("definitions", done, None)
        self._db.executemany(
            "INSERT OR IGNORE INTO _edges VALUES (?, ?, 'contains', NULL)",
            (
                (self._holder(definition), ids[definition.key])
                for definition in self._document.definitions
                if definition.path in self._files
            ),
        )

    def _node_row(self, definition: Definition) -> tuple[object, ...]:
        *columns, _passthrough = definition
        return self._ids[definition.key], self._project, self._ids[definition.path], *columns

    def _holder(self, definition: Definition) -> int:
        """Return the node that contains a definition: its class, or else its file."""
        outer = definition.qualified_name.rpartition(".")[0]
        return self._ids.get(f"{definition.path}::{outer}") or self._ids[definition.path]

    def add_links(self) -> None:
        done = 0
        for batch in batches(self._document.links, max_items=_BATCH_ROWS):
            for link in batch:
                self._add_link(link)
            done += len(batch)
            self._run.progress("edges", done, None)

    def _add_link(self, link: Link) -> None:
        ids, db = self._ids, self._db
        source, target, kind, line, passthrough = link
        if source not in ids or target not in ids:
            path = file_of(source, self._files) or "."
            self._omit(path, "edge to an unknown node", f"{source} {kind} {target}")
            return
        if kind == "imports":
            package = self._packages.get(target)
            importer = file_of(source, self._files)
            imported = target if package else file_of(target, self._files)
            if importer is None or imported is None:
                self._omit(".", "import that is not between files", f"{source} {kind} {target}")
                return
            source, target = importer, imported
            name = package.name if package else target
            db.execute(
                "INSERT OR IGNORE INTO _imports (project, source, target, external, line,"
                " source_id, target_id) VALUES (?, ?, ?, ?, ?, ?, ?)",
                (self._project, source, name, bool(package), line, ids[source], ids[target]),
            )
        # Paths and qualified names have said already what contains what.
        if kind in ("imports", "calls", "inherits", "overrides"):
            row = (ids[source], ids[target], kind, line)
            db.execute("INSERT OR IGNORE INTO _edges VALUES (?, ?, ?, ?)", row)
        if passthrough is not None:
            sql = "INSERT OR IGNORE INTO _kept_edges VALUES (?, ?, ?, ?, ?)"
            db.execute(sql, (self._project, source, target, kind, compact_json(passthrough)))

    def describe_packages(self) -> None:
        """Fill `packages`. No manifest is at hand, so most have the status `unknown`."""
        for key, package in self._packages.items():
            importers, language = self._db.execute(
                "SELECT count(*), min(language) FROM imports JOIN files ON id = source_id"
                " WHERE target_id = ?",
                (self._ids[key],),
            ).fetchone()
            ecosystem, status = language or "unknown", "unknown"
            if language in LANGUAGES:
                _, ecosystem = LANGUAGES[language]
            if package.in_package_json:
                ecosystem, status = "npm", "declared"
            elif package.name.startswith("node:") or (
                ecosystem == "python" and package.name.split(".")[0] in sys.stdlib_module_names
            ):
                status = "stdlib"
            self._db.execute(
                "INSERT INTO packages (id, project, name, ecosystem, status, importers)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (self._ids[key], self._project, package.name, ecosystem, status, importers),
            )

    def record_omissions(self) -> None:
        totals: dict[str, int] = {}
        for (path, reason), (count, example) in sorted(self._document.omissions.found.items()):
            detail = example if count == 1 else f"{example}, and {count - 1:,} more"
            self._run.skip("import", self._ids.get(path) or self._ids["."], path, reason, detail)
            totals[reason] = totals.get(reason, 0) + count
        if totals:
            listed = "; ".join(f"{reason} ({count:,})" for reason, count in sorted(totals.items()))
            self._run.reporter.notice(
                f"{self._project}: left out, and listed in the table `skipped`: {listed}"
            )
