"""Reading files into segments on threads, storing them, and merging what edits leave behind."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sourcette.core.batches import batches, map_on_threads
from sourcette.search.ranked.postings import segment
from sourcette.search.ranked.postings.documents import (
    MAX_BODY_BYTES,
    Document,
    load_documents,
    make_postings,
)
from sourcette.search.ranked.postings.segment import MAX_DOCUMENTS, Encoded, Postings
from sourcette.store.run import Run
from sourcette.store.sources import read_source

STAGE = "ranking"

_BATCH_BYTES = 4_000_000
_BATCH_FILES = 2048
_SEGMENT_POSTINGS = 6_000_000
_MAX_THREADS = 8
_MAX_DEAD_SHARE = 0.15


class Pending(NamedTuple):
    """A file whose postings are missing or out of date."""

    id: int
    context: str
    """What its postings depend on besides its content."""
    digest: bytes
    state: str | None
    """None in an imported project, which has no source."""
    location: bytes | None
    size: int


class _Outcome(NamedTuple):
    """What reading one file came to."""

    file: Pending
    path: str
    digest: bytes
    """Of the content that was really read."""
    skip: tuple[str, str | None] | None = None
    """The reason and detail for `skipped`."""


def update_postings(run: Run, pending: Sequence[Pending], departed: Sequence[int]) -> bool:
    """Index `pending` and drop `departed`. Return whether a file has turned out to be secret."""
    with run.transaction():
        _retire(run, departed)
        # Dead postings normally wait for a merge, but nothing of a secret may stay.
        exposed = _retire(run, [file.id for file in pending if file.state == "secret"])
        for id in exposed:
            _merge(run, [id])
    parts: list[Postings] = []
    outcomes: list[_Outcome] = []
    done = 0
    for part, batch_outcomes in _read_files(run, pending):
        parts.append(part)
        outcomes += batch_outcomes
        done += len(part.documents)
        if (
            done == len(pending)
            or sum(len(part.packed) for part in parts) >= _SEGMENT_POSTINGS
            or len(outcomes) > MAX_DOCUMENTS - _BATCH_FILES
        ):
            _commit(run, parts, outcomes)
            parts, outcomes = [], []
        run.progress(STAGE, done, len(pending))
    with run.transaction():
        _compact(run)
    return bool(exposed)


def _read_files(run: Run, files: Sequence[Pending]) -> Iterator[tuple[Postings, list[_Outcome]]]:
    """Yield the postings of each batch. Only this thread uses the connection."""

    def ranked_bytes(file: Pending) -> int:
        return min(file.size, MAX_BODY_BYTES) if file.state == "text" else 0

    def describe(batch: list[Pending]) -> list[tuple[Pending, Document]]:
        ids = [file.id for file in batch]
        documents = load_documents(run.db, ids, body=batch[0].state is None)
        return list(zip(batch, documents, strict=True))

    def read(batch: list[tuple[Pending, Document]]) -> tuple[Postings, list[_Outcome]]:
        outcomes = [_read_body(run, file, document) for file, document in batch]
        return make_postings([document for _, document in batch]), outcomes

    groups = batches(files, max_items=_BATCH_FILES, max_size=_BATCH_BYTES, size_of=ranked_bytes)
    return map_on_threads(read, map(describe, groups), min(run.settings.workers, _MAX_THREADS))


def _read_body(run: Run, file: Pending, document: Document) -> _Outcome:
    if file.state == "secret":
        document.definitions.clear()
    if file.state != "text" or file.location is None:
        return _Outcome(file, document.path, file.digest)
    if file.size > run.settings.max_text_bytes:
        detail = "only its path and definitions are ranked"
        return _Outcome(file, document.path, file.digest, ("too large", detail))
    location = os.path.join(os.fsencode(run.project.root or ""), file.location)
    try:
        text, digest = read_source(location, run.settings.max_text_bytes)
    except OSError as error:
        return _Outcome(file, document.path, b"", ("unreadable", error.strerror))
    document.body = text[:MAX_BODY_BYTES]
    if len(text) > MAX_BODY_BYTES:
        detail = f"only the first {MAX_BODY_BYTES:,} bytes are ranked"
        return _Outcome(file, document.path, digest, ("too large", detail))
    return _Outcome(file, document.path, digest)


def _commit(run: Run, parts: list[Postings], outcomes: list[_Outcome]) -> None:
    whole = segment.combine(parts)
    parts.clear()
    encoded = segment.encode(whole)
    with run.transaction():
        _retire(run, [outcome.file.id for outcome in outcomes])
        id = _store(run, encoded)
        rows = [
            (file.id, id, file.context + digest[:8].hex().upper())
            for file, _, digest, _ in outcomes
        ]
        run.db.executemany("INSERT INTO _ranked_files VALUES (?, ?, ?)", rows)
        for file, path, digest, skip in outcomes:
            if skip:
                run.skip(STAGE, file.id, path, *skip)
            if file.digest and digest != file.digest:  # It changed after the files stage saw it.
                run.leave_unfinished()


def _store(run: Run, encoded: Encoded) -> int:
    ids = run.new_ids(len(encoded.blocks))
    run.db.execute("INSERT INTO _ranked_segments VALUES (?, ?, ?, ?)", (ids[0], *encoded[:3]))
    blocks = zip(ids, encoded.blocks, strict=True)
    run.db.executemany("INSERT INTO _ranked_blocks VALUES (?, ?)", blocks)
    return ids[0]


def _retire(run: Run, files: Sequence[int]) -> list[int]:
    """Mark the documents of `files` as dead, and return the segments that had any."""
    chosen = "_ranked_files WHERE file IN (SELECT value FROM json_each(?))"
    listed = (json.dumps(files),)
    segments = run.db.execute(
        f"SELECT id, documents FROM _ranked_segments WHERE id IN (SELECT segment FROM {chosen})",
        listed,
    ).fetchall()
    for id, data in segments:
        documents = segment.decode_documents(data)
        documents["file"][np.isin(documents["file"], files)] = 0
        row = (segment.encode_documents(documents), id)
        run.db.execute("UPDATE _ranked_segments SET documents = ? WHERE id = ?", row)
    if segments:
        run.db.execute(f"DELETE FROM {chosen}", listed)
        run.unsee(STAGE, files)
    return [id for id, _ in segments]


def _compact(run: Run) -> None:
    """Rewrite segments with much that is dead, and merge small ones that are alike in size.

    As in a binary counter, that leaves a logarithmic number of small segments, and the cost of
    an edit does not depend on the size of the project.
    """
    listing = (
        "SELECT id, postings, documents FROM _ranked_segments WHERE id BETWEEN ? AND ? ORDER BY id"
    )
    sizes = []
    for id, postings, data in run.db.execute(listing, run.project.ids).fetchall():
        documents = segment.decode_documents(data)
        weights = np.sqrt(documents["body"] + documents["path"])  # Roughly, its distinct words.
        if weights[documents["file"] == 0].sum() > _MAX_DEAD_SHARE * weights.sum():
            _merge(run, [id])
        else:
            sizes.append((postings, len(documents), id))
    sizes.sort()
    for start in range(len(sizes)):
        group: list[int] = []
        total = count = 0
        for postings, length, id in sizes[start:]:
            too_large = total + postings > _SEGMENT_POSTINGS // 8 or count + length > MAX_DOCUMENTS
            if too_large or (group and postings > 2 * total):
                break
            group.append(id)
            total, count = total + postings, count + length
        if len(group) > 1:
            _merge(run, group)
            return


def _merge(run: Run, ids: Sequence[int]) -> None:
    parts = []
    for id in ids:
        bounds, documents = run.db.execute(
            "SELECT bounds, documents FROM _ranked_segments WHERE id = ?", (id,)
        ).fetchone()
        run.db.execute("DELETE FROM _ranked_segments WHERE id = ?", (id,))
        span = (id, id + len(segment.decode_bounds(bounds)))
        blocks = "_ranked_blocks WHERE id BETWEEN ? AND ?"
        if segment.decode_documents(documents)["file"].any():
            rows = run.db.execute(f"SELECT data FROM {blocks} ORDER BY id", span)
            parts.append(segment.decode(documents, (data for (data,) in rows)))
        run.db.execute(f"DELETE FROM {blocks}", span)
    if parts:
        whole = segment.combine(parts)
        merged = _store(run, segment.encode(whole))
        moves = [(merged, file) for file in whole.documents["file"].tolist()]
        run.db.executemany("UPDATE _ranked_files SET segment = ? WHERE file = ?", moves)
