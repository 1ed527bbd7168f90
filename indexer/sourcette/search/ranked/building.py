"""Reading files into segments on threads, storing them, and merging what edits leave behind."""

import json
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from sourcette.core.decoding import without_bom
from sourcette.search.ranked import segment
from sourcette.search.ranked.documents import (
    MAX_BODY_BYTES,
    Document,
    load_documents,
    make_postings,
)
from sourcette.search.ranked.segment import MAX_DOCUMENTS, Encoded, Postings
from sourcette.store.run import Run
from sourcette.store.sources import open_regular

STAGE = "ranking"

_BATCH_BYTES = 4_000_000
_BATCH_FILES = 2048
_SEGMENT_POSTINGS = 6_000_000
_MAX_THREADS = 8
_MAX_DEAD_SHARE = 0.15


class Pending(NamedTuple):
    id: int
    stamp: str
    state: str | None
    """None in an imported project, which has no source."""
    location: bytes | None
    size: int


class _Skip(NamedTuple):
    node: int
    path: str
    reason: str
    detail: str | None = None


def update_postings(run: Run, pending: Sequence[Pending], departed: Sequence[int]) -> bool:
    """Index `pending` and drop `departed`. Return whether a file has turned out to be secret."""
    with run.transaction():
        _retire(run, departed)
        # Dead postings normally wait for a merge, but nothing of a secret may stay.
        exposed = _retire(run, [file.id for file in pending if file.state == "secret"])
        for id in exposed:
            _merge(run, [id])
    stamps = {file.id: file.stamp for file in pending}
    parts: list[Postings] = []
    skips: list[_Skip] = []
    done = 0
    for part, skipped in _read_batches(run, pending):
        parts.append(part)
        skips += skipped
        done += len(part.documents)
        if (
            done == len(pending)
            or sum(len(part.packed) for part in parts) >= _SEGMENT_POSTINGS
            or sum(len(part.documents) for part in parts) > MAX_DOCUMENTS - _BATCH_FILES
        ):
            _commit(run, parts, stamps, skips)
            parts, skips = [], []
        run.progress(STAGE, done, len(pending))
    with run.transaction():
        _compact(run)
    return bool(exposed)


def _batches(files: Sequence[Pending]) -> Iterator[Sequence[Pending]]:
    start = size = 0
    for end, file in enumerate(files, 1):
        size += min(file.size, MAX_BODY_BYTES) if file.state == "text" else 0
        if size >= _BATCH_BYTES or end - start == _BATCH_FILES or end == len(files):
            yield files[start:end]
            start, size = end, 0


def _read_batches(run: Run, files: Sequence[Pending]) -> Iterator[tuple[Postings, list[_Skip]]]:
    root = os.fsencode(run.project.root or "")
    threads = min(run.settings.workers, _MAX_THREADS)
    running: deque[Future[tuple[Postings, list[_Skip]]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in _batches(files):
            ids = [file.id for file in batch]
            documents = load_documents(run.db, ids, body=batch[0].state is None)
            running.append(pool.submit(_read_batch, root, batch, documents))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _read_batch(
    root: bytes, files: Sequence[Pending], documents: Sequence[Document]
) -> tuple[Postings, list[_Skip]]:
    skips = []
    for file, document in zip(files, documents, strict=True):
        if file.state == "secret":
            document.definitions.clear()
        if file.state != "text" or file.location is None:
            continue
        try:
            descriptor, status = open_regular(os.path.join(root, file.location))
            with open(descriptor, "rb", buffering=0) as stream:
                document.body = without_bom(stream.read(min(status.st_size, MAX_BODY_BYTES)))
        except OSError as error:
            skips.append(_Skip(file.id, document.path, "unreadable", error.strerror))
        else:
            if status.st_size > MAX_BODY_BYTES:
                detail = f"only the first {MAX_BODY_BYTES:,} bytes are ranked"
                skips.append(_Skip(file.id, document.path, "too large", detail))
    return make_postings(documents), skips


def _commit(run: Run, parts: list[Postings], stamps: dict[int, str], skips: list[_Skip]) -> None:
    whole = segment.combine(parts)
    parts.clear()
    files = whole.documents["file"].tolist()
    encoded = segment.encode(whole)
    with run.transaction():
        _retire(run, files)
        id = _store(run, encoded)
        rows = [(file, id, stamps[file]) for file in files]
        run.db.executemany("INSERT INTO _ranked_files VALUES (?, ?, ?)", rows)
        for skip in skips:
            run.skip(STAGE, *skip)
            if skip.reason == "unreadable":  # Try again when the stage next has work.
                run.db.execute("UPDATE _ranked_files SET stamp = '?' WHERE file = ?", (skip.node,))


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
