"""The rows of parsed files' definitions: their nodes, what contains them, and their exports."""

from collections import defaultdict

from sourcette.stages.graph.facts import NAMESPACE, NODE_COLUMNS, Parsed
from sourcette.stages.graph.storing.tables import EDGES, KeyedTable, Row, differ
from sourcette.store.run import Run

_NODES = KeyedTable("nodes", ("id",), ("project", "path", "file", *NODE_COLUMNS))
_EXPORTS = KeyedTable("_exports", ("key", "file", "position"), ("kind", "node"))


class Definitions:
    """Gathers the rows of several files, which `write` then stores together."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._nodes: list[Row] = []
        self._edges: list[Row] = []
        self._exports: list[Row] = []
        self._stored_edges: list[Row] = []
        self._stored_exports: list[Row] = []

    def replace_nodes(self, file: int, path: str, parsed: Parsed) -> list[int]:
        """Return the node of each definition. One that was there before keeps its id and edges."""
        db, project = self._run.db, self._run.project.name
        sql = "SELECT id, kind, name, qualified_name FROM nodes WHERE file = ? ORDER BY id DESC"
        stored = db.execute(sql, (file,)).fetchall()
        ids = self._ids(file, parsed, stored)
        if stored:
            self._stored_edges += db.execute(
                "SELECT source, 'contains', target, NULL FROM nodes CROSS JOIN _edges"
                " ON target = id AND _edges.kind = 'contains' WHERE file = ?",
                (file,),
            )
            _NODES.delete(db, stored)
            removed = [(id,) for id in {row[0] for row in stored}.difference(ids)]
            for end in ("source", "target"):
                db.executemany(f"DELETE FROM _edges WHERE {end} = ?", removed)
        for id, row, container in zip(ids, parsed.nodes, parsed.containers, strict=True):
            if id != file:
                self._nodes.append((id, project, path, file, *row))
                around = ids[container] if container >= 0 else file
                self._edges.append((around, "contains", id, None))
        return ids

    def _ids(self, file: int, parsed: Parsed, stored: list[Row]) -> list[int]:
        spare: dict[Row, list[int]] = defaultdict(list)
        for row in stored:
            spare[row[1:]].append(row[0])
        ids = []
        for row in parsed.nodes:
            if row[0] == NAMESPACE:
                ids.append(file)
            else:
                same = spare.get(row[:3])
                ids.append(same.pop() if same else 0)
        added = ids.count(0)
        fresh = iter(self._run.new_ids(added) if added else ())
        return [id or next(fresh) for id in ids]

    def replace_exports(self, file: int, parsed: Parsed, ids: list[int]) -> set[int]:
        """Return the keys that now lead somewhere else."""
        sql = f"SELECT {_EXPORTS.columns} FROM _exports WHERE file = ?"
        stored = self._run.db.execute(sql, (file,)).fetchall()
        wanted = {
            (key, at): (key, file, at, kind, ids[at] if at >= 0 else file)
            for key, at, kind in parsed.exports
        }.values()
        self._stored_exports += stored
        self._exports += wanted
        if not stored:
            return {row[0] for row in wanted}
        # Whoever looks closer than kind and node reads the position in the file's interface.
        before = {(key, kind, node) for key, _, _, kind, node in stored}
        after = {(key, kind, node) for key, _, _, kind, node in wanted}
        return {key for key, _, _ in before ^ after}

    def write(self) -> None:
        db = self._run.db
        _NODES.insert(db, self._nodes)
        EDGES.replace(db, self._stored_edges, self._edges)
        _EXPORTS.replace(db, self._stored_exports, self._exports)
        if differ(self._stored_edges, self._edges, columns=3):
            self._run.bump("edges_revision")
