"""Answering a query from the segments."""

from __future__ import annotations

from itertools import count

from sourcette.search.regex.planner import All, Query
from sourcette.search.regex.trigrams.grams import gram_hashes, trigrams
from sourcette.search.regex.trigrams.segment import Segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_MOST_TRIGRAMS = 24
_MOST_HASHES = 48
"""Of one literal. Past these, another read costs more than the files that it could spare."""
_WEAK = 0.6
"""A trigram that keeps more than this share of the documents."""
_ENOUGH_HASHES = 6
_FEW = 4
"""Documents. ripgrep reads so few sooner than another trigram rules them out."""
_SEARCHES_BEFORE_CACHING = 2
_searches = count()


def matching_files(db: Connection, query: Query, ids: tuple[int, int]) -> list[int]:
    """Return the files, among those with postings in this range of ids, that may match."""
    grams: dict[bytes, tuple[list[int], list[int]]] = {}

    def narrow(segment: Segment, query: Query, documents: int) -> int:
        if isinstance(query, bytes):
            if query not in grams:
                grams[query] = trigrams(query)[:_MOST_TRIGRAMS], gram_hashes(query)[:_MOST_HASHES]
            return _with_literal(segment, *grams[query], documents)
        if isinstance(query, All):
            for part in query.parts:
                documents = documents and narrow(segment, part, documents)
            return documents
        found = 0
        for part in query.parts:
            if rest := documents & ~found:
                found |= narrow(segment, part, rest)
        return found

    files: list[int] = []
    # A process that searches again and again, such as a server, keeps segments in memory.
    in_memory = next(_searches) >= _SEARCHES_BEFORE_CACHING
    sql = "SELECT id, documents, length, classes, digest FROM _segments WHERE id BETWEEN ? AND ?"
    for row in db.execute(sql, ids).fetchall():
        segment = Segment(db, *row)
        if in_memory:
            segment.keep_in_memory()
        files += segment.file_ids(narrow(segment, query, segment.everything))
    return files


def _with_literal(segment: Segment, keys: list[int], hashes: list[int], documents: int) -> int:
    """Try the rarest trigrams while they tell much, then signatures, then the other trigrams.

    A long literal starts with the signatures, which then leave few documents by themselves.
    """
    waiting = keys[::-1]
    while waiting and documents and len(hashes) < _ENOUGH_HASHES:
        before, documents = documents, documents & segment.with_trigram(waiting.pop())
        if len(hashes) > 2 and documents.bit_count() > _WEAK * before.bit_count():
            break
    if documents and hashes:
        documents = segment.with_grams(hashes, documents)
    while waiting and documents.bit_count() > _FEW:
        documents &= segment.with_trigram(waiting.pop())
    return documents
