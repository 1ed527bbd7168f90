"""A small view of the graph tables, by names instead of ids."""

import sqlite3
from contextlib import closing

import pytest


class Graph:
    def __init__(self, index):
        self.index = index

    def rows(self, sql):
        with closing(sqlite3.connect(self.index.location)) as db:
            return sorted(db.execute(sql), key=repr)

    def edges(self, kind):
        """Return `source -> target`: a definition is `path:qualified name`."""
        name = "iif({0}.file IS NULL, {0}.qualified_name, {0}.path || ':' || {0}.qualified_name)"
        rows = self.rows(
            f"SELECT {name.format('s')}, {name.format('t')} FROM edges"
            " JOIN nodes s ON s.id = source JOIN nodes t ON t.id = target"
            f" WHERE edges.kind = '{kind}'"
        )
        return {f"{source} -> {target}" for source, target in rows}

    def refs(self):
        """Return `path:line:col kind target`, with `?` after the kind of a possible one."""
        rows = self.rows(
            "SELECT refs.path, refs.line, col, refs.kind, certain, qualified_name"
            " FROM refs JOIN nodes ON id = target"
        )
        return {
            f"{path}:{line}:{col} {kind}{'' if certain else '?'} {target}"
            for path, line, col, kind, certain, target in rows
        }

    def uses(self):
        rows = self.rows("SELECT source, target, type_only, deferred FROM uses")
        return {
            f"{source} -> {target}{' type_only' * type_only}{' deferred' * deferred}"
            for source, target, type_only, deferred in rows
        }

    def packages(self):
        return dict(self.rows("SELECT name, status FROM packages"))

    def snapshot(self):
        """Return all that the stage makes public, without ids."""
        return [
            *(self.edges(kind) for kind in ("contains", "imports", "calls", "inherits")),
            self.edges("overrides"),
            self.rows(
                "SELECT r.path, r.line, col, r.name, r.kind, certain, s.qualified_name,"
                " t.path, t.line FROM refs r"
                " JOIN nodes s ON s.id = source JOIN nodes t ON t.id = target"
            ),
            self.rows("SELECT source, target, refs, line, type_only, deferred FROM uses"),
            self.rows("SELECT * FROM coverage"),
            self.rows("SELECT count(*), sum(line) FROM edges"),
            self.rows("SELECT kind, qualified_name, path, line, signature, doc, digest FROM nodes"),
            self.rows("SELECT source, target, line, specifier, type_only, deferred FROM imports"),
            self.rows("SELECT name, ecosystem, status, manifest, importers FROM packages"),
            self.skipped(),
        ]

    def skipped(self):
        return self.rows("SELECT path, reason, detail FROM skipped WHERE stage = 'graph'")


@pytest.fixture
def graph_of(indexed):
    return lambda files, name="project", **options: Graph(
        indexed(files, name, only=["graph"], **options)
    )
