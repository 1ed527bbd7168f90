"""All that an index holds and answers, in a form that does not depend on how it got there.

Tables are found in the file and questions on `Index`, so a new stage joins every comparison
by itself. A method with a required argument of a new name fails here until `_arguments` has it.
"""

import dataclasses
import inspect
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest import mock

from sourcette import Index, SourcetteError
from sourcette.core.record import Record
from sourcette.core.reporter import Collector

NOT_QUESTIONS = {"sync", "forget", "import_file", "export", "explain", "status"}
NOT_QUESTIONS |= {"connect", "ask", "sql", "add", "watch", "stop_watcher"}
RECORDS_OF_RUNS = {"sync_runs", "snapshots"}
ID_COLUMNS = {"id", "handler", "source", "target", "file", "node", "parent"}
INCIDENTAL = {"indexed_at", "stats", "next"}
"""Columns and fields that hold a clock's time, or say how an answer was found."""


def differences(one, other):
    """Return a line for each table or answer in which the indexes at two paths differ."""
    ours, theirs = everything(one), everything(other)
    return [
        f"{key}: {_first_difference(ours.get(key), theirs.get(key))}"
        for key in sorted(ours.keys() | theirs.keys())
        if ours.get(key) != theirs.get(key)
    ]


def everything(location):
    """Return every table and answer, less what may differ: names of communities, and runs."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "index.db")
        with closing(sqlite3.connect(location)) as original, closing(sqlite3.connect(copy)) as db:
            original.backup(db)
            _neutralise(db)
            roots = [
                root for (root,) in db.execute("SELECT root FROM projects WHERE root NOT NULL")
            ]
        trusted = {"SOURCETTE_TRUSTED_ROOTS": os.pathsep.join(map(os.fsdecode, roots))}
        with mock.patch.dict(os.environ, trusted):
            index = Index(copy, auto_sync=False, reporter=Collector())
            return all_tables(index) | all_answers(index)


def all_tables(index):
    """Return the sorted rows of each public table and view, with ids replaced by their meaning."""
    with index.connect() as db:
        sql = "SELECT id, kind, path, qualified_name, line FROM nodes"
        meanings = {id: tuple(rest) for id, *rest in db.execute(sql)}
        meanings |= dict(db.execute("SELECT id, name FROM communities"))
        tables = {}
        for table in _public_tables(db):
            cursor = db.execute(f'SELECT * FROM "{table}"')
            columns = [column[0] for column in cursor.description]
            rows = [
                {
                    column: meanings.get(value, "an id") if _is_id(column, value) else _plain(value)
                    for column, value in zip(columns, row, strict=True)
                    if column not in INCIDENTAL
                }
                for row in cursor
            ]
            tables[f"table {table}"] = sorted(rows, key=repr)
    return tables


def questions():
    methods = inspect.getmembers(Index, inspect.isfunction)
    return [name for name, _ in methods if not name.startswith("_") and name not in NOT_QUESTIONS]


def all_answers(index, samples=3, only=None, subjects_from=None):
    """Ask every question of `Index`, or `only` one, about a few files and definitions."""
    answers = {}
    subjects = _arguments(subjects_from or index, samples)
    for name in [only] if only else questions():
        method = getattr(index, name)
        for arguments in dict.fromkeys(_needed(method, subject) for subject in subjects):
            try:
                answer = _plain(method(*arguments))
            except SourcetteError as error:
                answer = str(error).replace(index.location, "the index")
            answers[f"{name}{arguments}"] = answer
    return answers


def _arguments(index, samples):
    """Return a few sets of values for the required arguments of questions, by their names."""
    with index.connect() as db:
        definitions = db.execute(
            "SELECT name, path, line FROM nodes WHERE kind IN ('class', 'function', 'method')"
            " ORDER BY path, line, name"
        ).fetchall()
        files = db.execute("SELECT name, path, 1 FROM files WHERE kind = 'file' ORDER BY path")
        subjects = definitions or files.fetchall() or [("nothing", "nothing", 1)]
    chosen = [subjects[n * len(subjects) // samples] for n in range(samples)]
    return [
        {
            **dict.fromkeys(["name", "text", "query", "pattern", "task"], name),
            **dict.fromkeys(["path", "paths", "source"], path),
            **dict.fromkeys(["place", "location"], f"{path}:{line}"),
            "line": line,
            "target": chosen[position - 1][1],
        }
        for position, (name, path, line) in enumerate(chosen)
    ]


def _needed(method, values):
    parameters = list(inspect.signature(method).parameters.values())
    needed = [
        each.name
        for each in parameters
        if each.kind != each.VAR_KEYWORD
        and (each.default is each.empty or (each is parameters[0] and each.name == "pattern"))
    ]
    assert set(needed) <= set(values), f"give `_arguments` a value for {method.__name__}{needed}"
    return tuple(values[name] for name in needed)


def _plain(value):
    if hasattr(value, "iter_rows"):
        return [_plain(row) for row in value.iter_rows(named=True)]
    if hasattr(value, "get_edgelist"):
        names = value.vs["name"] if value.vcount() else []
        edges = [(names[edge.source], names[edge.target], edge.attributes()) for edge in value.es]
        return _plain([vertex.attributes() for vertex in value.vs] + edges)
    if isinstance(value, Record) or dataclasses.is_dataclass(value):
        return _plain({name: getattr(value, name) for name in type(value).__annotations__})
    if isinstance(value, dict):
        return {
            key: _plain(item)
            for key, item in value.items()
            if key not in INCIDENTAL and not _is_id(key, item)
        }
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item) for item in value]
    # Sums of floats differ in their last digits with the order of their terms.
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _is_id(column, value):
    return isinstance(value, int) and (column in ID_COLUMNS or str(column).endswith("_id"))


def _public_tables(db):
    sql = (
        "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB '_*'"
    )
    tables = dict(db.execute(sql))
    full_text = tuple(name for name, sql in tables.items() if sql.startswith("CREATE VIRTUAL"))
    return [
        name
        for name in tables
        if name not in RECORDS_OF_RUNS and not name.startswith(("sqlite_", *full_text))
    ]


def _neutralise(db):
    """Name each community after its first file, give all one colour, and drop recorded trends."""
    with db:
        renamed = db.execute(
            "SELECT c.id, c.project, c.name, iif(c.parent IS NULL, 'top ', 'inner ') || min(f.path)"
            " FROM communities c JOIN _placements p ON c.id IN (p.community, p.subcommunity)"
            " JOIN files f ON f.id = p.file GROUP BY c.id"
        ).fetchall()
        for id, project, name, neutral in renamed:
            db.execute("UPDATE communities SET name = ?, color = '' WHERE id = ?", (neutral, id))
            sql = "UPDATE files SET community = ? WHERE project = ? AND community = ?"
            db.execute(sql, (neutral, project, name))
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'snapshots'").fetchone():
            db.execute("DELETE FROM snapshots")


def _first_difference(ours, theirs):
    if isinstance(ours, list) and isinstance(theirs, list):
        only_ours = [row for row in ours if row not in theirs][:1]
        only_theirs = [row for row in theirs if row not in ours][:1]
        if not only_ours and not only_theirs:
            return "the same rows, in another order or number"
        return f"{only_ours} against {only_theirs}"
    return f"{ours!r:.400} against {theirs!r:.400}"
