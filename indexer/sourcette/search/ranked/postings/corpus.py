"""The segments of some projects as one collection, in which a term's postings are looked up."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sourcette.search.ranked.postings import segment
from sourcette.search.ranked.postings.documents import (
    load_documents,
    make_postings,
    summary_postings,
)
from sourcette.search.ranked.postings.segment import DOCUMENT, MAX_DOCUMENTS, Block, Postings
from sourcette.search.ranked.postings.terms import FIELD_BITS, Field, term_hash
from sourcette.search.ranked.postings.vocabulary import Vocabulary
from sourcette.store.projects import Project, list_projects
from sourcette.store.selection import FileFilter

Hits = dict[Field, tuple[NDArray[np.intp], NDArray[np.uint8]]]
"""For each field that has a term: the documents, and its count in each."""

_MAX_CACHED_BLOCKS = 4096
_MAX_CACHED_FILTERS = 64


@dataclass
class _Part:
    """A stored segment, or one made on the spot and held as a single block."""

    documents: NDArray[np.void]
    id: int = 0
    bounds: NDArray[np.uint64] | None = None
    block: Block | None = None
    words: bytes = b"\0"


def _in_memory(postings: Postings) -> _Part:
    return _Part(
        postings.documents, 0, None, segment.invert(postings), segment.vocabulary(postings)
    )


class Corpus:
    """Documents are numbered in order of file id."""

    def __init__(self, db: sqlite3.Connection, project: str | None) -> None:
        self.projects = list_projects(db, project)
        parts = [part for owner in self.projects for part in _parts(db, owner)]
        table = np.concatenate([np.zeros(0, DOCUMENT), *(part.documents for part in parts)])
        table = table[table["file"] != 0]
        table = table[np.argsort(table["file"])]
        self.files: NDArray[np.int64] = table["file"].copy()
        self.roles: NDArray[np.uint8] = table["role"].copy()
        self.lengths = {
            Field.BODY: _relative(table["body"]),
            Field.NAMES: _relative(table["names"]),
            Field.PATH: _relative(table["path"]),
        }
        """Of each document's field, as a multiple of the mean."""
        self.substance = (0.05 + self.lengths[Field.BODY]) ** 0.06
        """A slight preference for long files: of two that match alike, the stub does less."""
        summaries = [part for owner in self.projects for part in _summaries(db, owner)]
        self._parts = [(part, self.numbers(part.documents["file"])) for part in parts + summaries]
        self._passed: dict[FileFilter, NDArray[np.bool_]] = {}
        self._blocks: dict[int, Block] = {}
        self._word_lists = [part.words for part in parts]

    def numbers(self, files: NDArray[np.int64]) -> NDArray[np.intp]:
        """Return the document of each file, or -1."""
        if not len(self.files):
            return np.full(len(files), -1)
        places = np.searchsorted(self.files, files).clip(max=len(self.files) - 1)
        return np.where(self.files[places] == files, places, -1)

    def passing(self, db: sqlite3.Connection, chosen: FileFilter) -> NDArray[np.bool_]:
        """Return which documents pass a filter."""
        if chosen == FileFilter(chosen.project):
            return np.ones(len(self.files), bool)
        if (passed := self._passed.get(chosen)) is None:
            if len(self._passed) >= _MAX_CACHED_FILTERS:
                self._passed.clear()
            condition, values = chosen.where()
            sql = f"SELECT coalesce(group_concat(id, ' '), '') FROM files WHERE {condition}"
            files = np.fromstring(db.execute(sql, values).fetchone()[0], np.int64, sep=" ")
            self._passed[chosen] = passed = np.isin(self.files, files)
        return passed

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._word_lists)

    def look_up(self, db: sqlite3.Connection, term: bytes) -> Hits:
        first = term_hash(term) << FIELD_BITS
        span = np.array([first, first + (1 << FIELD_BITS)], np.uint64)
        found: dict[int, list[tuple[NDArray[np.intp], NDArray[np.uint8]]]] = {}
        for part, numbers in self._parts:
            if (block := part.block or self._stored_block(db, part, span[1])) is None:
                continue
            for place in range(*block.keys.searchsorted(span).tolist()):
                run = slice(block.starts[place], block.starts[place + 1])
                entry = numbers[block.documents[run]], block.counts[run]
                found.setdefault(int(block.keys[place]) - first, []).append(entry)
        hits: Hits = {}
        for field, runs in sorted(found.items()):
            documents, counts = (np.concatenate(column) for column in zip(*runs, strict=True))
            if (live := documents >= 0).any():
                hits[Field(field)] = documents[live], counts[live]
        return hits

    def _stored_block(self, db: sqlite3.Connection, part: _Part, end: np.uint64) -> Block | None:
        if part.bounds is None or not (place := int(part.bounds.searchsorted(end))):
            return None
        if (block := self._blocks.get(id := part.id + place)) is None:
            if len(self._blocks) >= _MAX_CACHED_BLOCKS:
                self._blocks.clear()
            row = db.execute("SELECT data FROM _ranked_blocks WHERE id = ?", (id,)).fetchone()
            self._blocks[id] = block = segment.decode_block(row and row[0])
        return block


def _relative(lengths: NDArray[np.generic]) -> NDArray[np.float64]:
    values = lengths.astype(np.float64)
    return values / values[values > 0].mean() if values.any() else values


def _parts(db: sqlite3.Connection, project: Project) -> Iterator[_Part]:
    for id, bounds, documents, words in db.execute(
        "SELECT id, bounds, documents, data FROM _ranked_segments JOIN _ranked_blocks USING (id)"
        " WHERE id BETWEEN ? AND ? ORDER BY id",
        project.ids,
    ):
        table, firsts = segment.decode_documents(documents), segment.decode_bounds(bounds)
        yield _Part(table, id, firsts, None, segment.inflate(words))
    # What the stage has yet to see is found by its path and definitions meanwhile.
    rows = db.execute(
        "SELECT id FROM files WHERE id BETWEEN ? AND ? AND +kind = 'file'"
        " AND NOT EXISTS (SELECT 1 FROM _ranked_files WHERE file = id)",
        project.ids,
    )
    while chunk := [id for (id,) in rows.fetchmany(MAX_DOCUMENTS // 4)]:
        yield _in_memory(make_postings(load_documents(db, chunk, body=True)))


def _summaries(db: sqlite3.Connection, project: Project) -> Iterator[_Part]:
    """Summaries are short, and written outside a sync, so they are not stored as postings."""
    rows = db.execute(
        "SELECT id, semantic_summary FROM summaries s CROSS JOIN files f"
        " ON f.project = s.project AND path = subject WHERE s.project = ? AND s.kind = 'file'",
        (project.name,),
    )
    while chunk := rows.fetchmany(MAX_DOCUMENTS):
        yield _in_memory(summary_postings(chunk))
