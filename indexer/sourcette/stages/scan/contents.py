"""Reading a file once for its digest, line count and kind, and recording them."""

import codecs
import json
import os
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xxhash import xxh3_128, xxh3_128_digest

from sourcette.core.decoding import UTF16_BOMS, path_text, without_bom
from sourcette.core.roles import is_generated
from sourcette.core.settings import Settings
from sourcette.stages.scan.listing import UNREADABLE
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
    digest: bytes | None = None
    lines: int | None = None
    generated: bool = False
    skip: tuple[str, str, str | None] | None = None
    """The stage that leaves the file out, the reason and the detail."""
    compressed: bytes | None = None


def read_file(
    root: bytes, file: Unread, settings: Settings, index: Callable[[int, bytes], None] | None
) -> Facts:
    """Return the facts about a file. If `index` takes its text, `lines` leaves out the newlines.

    The kernel counts those in passing, and without holding the interpreter.
    """
    try:
        descriptor, status = open_regular(root + b"/" + file.path)
        try:
            if status.st_size > settings.max_text_bytes:
                return _read_oversize(file, descriptor, settings)
            data = os.read(descriptor, status.st_size + 1)
            while len(data) < status.st_size and (more := os.read(descriptor, _CHUNK)):
                data += more
        finally:
            os.close(descriptor)
    except OSError as error:
        return Facts(file, "error", skip=("files", UNREADABLE, error.strerror))
    text, digest = without_bom(data), xxh3_128_digest(data)
    if b"\0" in text:
        return Facts(file, "binary", digest, skip=("text", "binary", None))
    lines = int(text[-1:] not in b"\n")
    if index:
        index(file.id, text)
    else:
        lines += text.count(b"\n")
    generated = is_generated(path_text(file.path.rpartition(b"/")[2]), text)
    compressed = zlib.compress(text, 4) if settings.store_source else None
    return Facts(file, "text", digest, lines, generated, None, compressed)


def _read_oversize(file: Unread, descriptor: int, settings: Settings) -> Facts:
    chunk = os.read(descriptor, _CHUNK)
    encoding = "utf-16" if chunk.startswith(UTF16_BOMS) else "latin-1"
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    digest, lines, text = xxh3_128(), 0, ""
    while chunk:
        digest.update(chunk)
        text = decoder.decode(chunk)
        if "\0" in text:
            return Facts(file, "binary", digest.digest(), skip=("text", "binary", None))
        lines += text.count("\n")
        chunk = os.read(descriptor, _CHUNK)
    detail = f"over {settings.max_text_bytes:,} bytes: not stored, and scanned by every search"
    lines += text[-1:] not in "\n"
    return Facts(file, "text", digest.digest(), lines, skip=("text", "too large", detail))


def record_facts(run: Run, batch: Sequence[Facts]) -> list[Facts]:
    """Store what was read, and return the part of it that is news."""
    db = run.db
    if not batch:
        return []
    changed = [facts for facts in batch if facts.digest != facts.file.digest or not facts.digest]
    # One statement for the batch: each step of executemany would wait for the reading threads
    # to hand the interpreter back.
    rows = [(f.file.id, f.state, f.lines, f.generated) for f in batch]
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
        " is_generated = json_extract(value, '$[3]')"
        " FROM json_each(:rows) WHERE files.id = json_extract(value, '$[0]')",
        given,
    )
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
