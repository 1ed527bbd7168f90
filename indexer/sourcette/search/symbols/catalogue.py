"""The definitions of all projects in memory, as columns beside one text of names."""

import sqlite3
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sourcette.search.symbols.symbol_table import DEFINITION, IRREGULAR, MINOR, read_sheets
from sourcette.store.projects import IDS_PER_PROJECT, list_projects

Rows = NDArray[np.intp]
WILDCARD = ord("_")

_PADDING = b"\n" * 8
_SAMPLED_BYTES = 200_000
_CHUNK = 1 << 18


class Catalogue:
    def __init__(self, db: sqlite3.Connection) -> None:
        projects = list_projects(db)
        self.projects = {project.name: number for number, project in enumerate(projects)}
        sheets = [
            (project, sheet)
            for project in sorted(projects, key=lambda project: project.id)
            for sheet in read_sheets(db, project)
        ]
        table = np.frombuffer(b"".join(s.definitions.tobytes() for _, s in sheets), DEFINITION)
        sizes = [len(sheet.definitions) for _, sheet in sheets]
        numbers = np.array([self.projects[project.name] for project, _ in sheets], np.int32)
        bases = np.array([project.id - 1 for project, _ in sheets], np.int64) * IDS_PER_PROJECT
        self.project = np.repeat(numbers, sizes)
        """Numbered in order of name."""
        self.node = np.repeat(bases, sizes) + table["node"]
        self.digest, self.kind = table["digest"].copy(), table["kind"].copy()
        self.regular = table["flags"] & IRREGULAR == 0
        self.irregular = np.flatnonzero(~self.regular)

        self.text = b"".join([*(sheet.names for _, sheet in sheets), _PADDING])
        self.lower = np.frombuffer(self.text.lower(), np.uint8)
        self.end = np.flatnonzero(self.lower == 10)[: len(table)]
        self.start = np.append(0, self.end + 1)[:-1]
        self.name_start = self.end - table["name_bytes"]
        fours = np.ndarray(len(self.lower) - 3, "<u4", self.lower, strides=(1,))
        self._heads = fours[self.name_start]

        self.order = self._falling_katz(db) << np.uint64(32)
        """Sorts the central first; then those outside tests and vendored code; then the short."""
        self.order |= (table["flags"] & MINOR).astype(np.uint64) << np.uint64(31)
        self.order |= (self.end - self.start).astype(np.uint64)

    def _falling_katz(self, db: sqlite3.Connection) -> NDArray[np.uint64]:
        katz = np.zeros(len(self.node), np.float32)
        rows = db.execute("SELECT node, katz FROM _definition_scores WHERE katz > 0")
        scores = np.fromiter(rows, [("node", np.int64), ("katz", np.float32)])
        if len(katz):
            places = np.searchsorted(self.node, scores["node"]).clip(max=len(katz) - 1)
            known = self.node[places] == scores["node"]
            katz[places[known]] = scores["katz"][known]
        return (~katz.view(np.uint32)).astype(np.uint64)  # Positive floats sort as their bits do.

    def names(self, row: int) -> tuple[str, str]:
        """Return a definition's name and qualified name."""
        start, name_start, end = self.start[row], self.name_start[row], self.end[row]
        return self.text[name_start:end].decode(), self.text[start:end].decode().partition("\t")[0]

    def row_at(self, positions: Rows) -> Rows:
        return np.searchsorted(self.end, positions)

    def starting_with(self, piece: bytes) -> Rows:
        """Return the rows whose name starts with `piece`, in which `_` stands for any byte."""
        mask = int.from_bytes(bytes(255 * (byte != WILDCARD) for byte in piece[:4]), "little")
        wanted = int.from_bytes(piece[:4], "little") & mask
        rows = np.flatnonzero(self._heads & np.uint32(mask) == wanted)
        for offset, byte in enumerate(piece[4:], 4):
            if byte != WILDCARD and len(rows):
                rows = rows[self.lower.take(self.name_start[rows] + offset, mode="clip") == byte]
        return np.extract(self.end[rows] - self.name_start[rows] >= len(piece), rows)

    def positions(self, piece: bytes) -> Rows:
        """Return, in order, where `piece` is in the text. A `_` may match a line break too."""
        literals = [offset for offset, byte in enumerate(piece) if byte != WILDCARD]
        if pairs := [offset for offset in literals if piece[offset + 1 : offset + 2] not in b"_"]:
            anchor = min(pairs, key=lambda at: self._pair_counts[piece[at] | piece[at + 1] << 8])
            found = self._scan(piece[anchor : anchor + 2])
        else:
            anchor = min(literals, key=lambda at: self._pair_counts[piece[at] :: 256].sum())
            found = self._scan(piece[anchor : anchor + 1])
        found = found[np.searchsorted(found, anchor) :] - anchor
        for offset in literals:
            if offset != anchor and len(found):
                found = found[self.lower.take(found + offset, mode="clip") == piece[offset]]
        return found

    def _scan(self, literal: bytes) -> Rows:
        """Find one or two bytes, in chunks that stay in the processor's cache."""
        found = []
        for start in range(0, len(self.lower), _CHUNK):
            chunk = self.lower[start : start + _CHUNK + 1]
            hits = chunk[:-1] == literal[0]
            if len(literal) == 2:
                hits &= chunk[1:] == literal[1]
            found.append(np.flatnonzero(hits) + start)
        return np.concatenate(found)

    @cached_property
    def _pair_counts(self) -> NDArray[np.intp]:
        """How common each pair of bytes is, by a sample."""
        step = len(self.lower) // _SAMPLED_BYTES + 1
        pairs = np.ndarray(len(self.lower) - 1, "<u2", self.lower, strides=(1,))
        return np.bincount(pairs[::step], minlength=1 << 16)
