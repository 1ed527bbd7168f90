"""Reading a file once for its digest, its line counts and what it is, and recording them."""

import codecs
import json
import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from xxhash import xxh3_128, xxh3_128_digest

from sourcette.core.decoding import UTF16_BOMS, path_text, without_bom
from sourcette.core.settings import Settings
from sourcette.stages.scan.classifying import (
    Classification,
    classify_binary,
    classify_path,
    classify_text,
)
from sourcette.stages.scan.declarations import Declarations
from sourcette.stages.scan.line_counts import LineCounter
from sourcette.stages.scan.listing import UNREADABLE
from sourcette.stages.scan.tree import record_classifications
from sourcette.store.run import Run
from sourcette.store.stamps import open_regular

_CHUNK = 4_000_000


class Unread(NamedTuple):
    id: int
    path: bytes
    size: int
    digest: bytes | None
    """Of the content when it was last read."""


class Facts(NamedTuple):
    file: Unread
    state: str
    classification: Classification
    digest: bytes | None = None
    lines: int | None = None
    code_and_comments: tuple[int, int] | tuple[None, None] = (None, None)
    skip: tuple[str, str, str | None] | None = None
    """The stage that leaves the file out, the reason and the detail."""
    compressed: bytes | None = None


class Reader(NamedTuple):
    """All that reading one project's files needs."""

    root: bytes
    settings: Settings
    declarations: Declarations
    count_lines: LineCounter
    by_path: Mapping[bytes, Classification]
    """What the paths of new files have told already."""


def read_file(reader: Reader, file: Unread, index: Callable[[int, bytes], None] | None) -> Facts:
    """Return the facts about a file. If `index` takes its text, `lines` leaves out the newlines.

    The kernel counts those in passing, and without holding the interpreter.
    """
    path = path_text(file.path)
    try:
        descriptor, status = open_regular(reader.root + b"/" + file.path)
        try:
            if status.st_size > reader.settings.max_text_bytes:
                return _read_oversize(reader, file, descriptor)
            data = os.read(descriptor, status.st_size + 1)
            while len(data) < status.st_size and (more := os.read(descriptor, _CHUNK)):
                data += more
        finally:
            os.close(descriptor)
    except OSError as error:
        classification = classify_path(path, reader.declarations)
        return Facts(file, "error", classification, skip=("files", UNREADABLE, error.strerror))
    text, digest = without_bom(data), xxh3_128_digest(data)
    if b"\0" in text:
        return _binary(reader, file, digest)
    lines = 1 if text and not text.endswith(b"\n") else 0  # A last line without its newline.
    if index:
        index(file.id, text)
    else:
        lines += text.count(b"\n")
    classification = classify_text(path, text, reader.declarations, reader.by_path.get(file.path))
    language = classification.language
    counts = reader.count_lines(text, language) if language else (None, None)
    compressed = zlib.compress(text, 4) if reader.settings.store_source else None
    return Facts(file, "text", classification, digest, lines, counts, None, compressed)


def _binary(reader: Reader, file: Unread, digest: bytes) -> Facts:
    classification = classify_binary(path_text(file.path), reader.declarations)
    return Facts(file, "binary", classification, digest, skip=("text", "binary", None))


def _read_oversize(reader: Reader, file: Unread, descriptor: int) -> Facts:
    """Read a file in chunks. A binary one is read, and hashed, only as far as its first NUL."""
    chunk = first_chunk = os.read(descriptor, _CHUNK)
    encoding = "utf-16" if chunk.startswith(UTF16_BOMS) else "latin-1"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    digest, lines, text = xxh3_128(), 0, ""
    while chunk:
        digest.update(chunk)
        text = decoder.decode(chunk)
        if "\0" in text:
            return _binary(reader, file, digest.digest())
        lines += text.count("\n")
        chunk = os.read(descriptor, _CHUNK)
    limit = reader.settings.max_text_bytes
    skip = "text", "too large", f"over {limit:,} bytes: not stored, and scanned by every search"
    if text and not text.endswith("\n"):
        lines += 1
    head = without_bom(first_chunk)
    classification = classify_text(path_text(file.path), head, reader.declarations)
    return Facts(file, "text", classification, digest.digest(), lines, skip=skip)


def record_facts(run: Run, batch: Sequence[Facts]) -> list[Facts]:
    """Store what was read, and return the part of it that is news."""
    db = run.db
    if not batch:
        return []
    changed = [facts for facts in batch if facts.digest != facts.file.digest or not facts.digest]
    # One statement for the batch: each step of executemany would wait for the reading threads
    # to hand the interpreter back.
    rows = [(f.file.id, f.state, f.lines, *f.code_and_comments) for f in batch]
    given = {"rows": json.dumps(rows), "digests": b"".join(f.digest or bytes(16) for f in batch)}
    db.execute(
        "UPDATE _entries SET state = new_state, digest = new_digest,"
        " segment = iif(digest IS new_digest, segment, NULL)"
        " FROM (SELECT json_extract(value, '$[0]') AS file,"
        "  json_extract(value, '$[1]') AS new_state,"
        "  nullif(substr(:digests, 16 * key + 1, 16), zeroblob(16)) AS new_digest"
        "  FROM json_each(:rows)) WHERE id = file",
        given,
    )
    db.execute(
        "UPDATE files SET lines = json_extract(value, '$[2]'),"
        " code_lines = json_extract(value, '$[3]'), comment_lines = json_extract(value, '$[4]')"
        " FROM json_each(:rows) WHERE files.id = json_extract(value, '$[0]')",
        given,
    )
    record_classifications(run, {facts.file.id: facts.classification for facts in batch})
    listed = (str([facts.file.id for facts in changed]),)
    db.execute("DELETE FROM skipped WHERE node IN (SELECT value FROM json_each(?))", listed)
    db.execute("DELETE FROM _sources WHERE file IN (SELECT value FROM json_each(?))", listed)
    db.executemany(
        "INSERT OR IGNORE INTO _sources VALUES (?, ?)",
        [(facts.file.id, facts.compressed) for facts in batch if facts.compressed],
    )
    for facts in changed:
        if facts.skip:
            stage, reason, detail = facts.skip
            run.skip(stage, facts.file.id, path_text(facts.file.path), reason, detail)
    if any(facts.digest != facts.file.digest for facts in changed):
        run.bump("revision")
    return changed
