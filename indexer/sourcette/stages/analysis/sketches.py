"""Small samples of files' lines, from which near-duplicates are found without the source.

A sketch holds the `SIZE` smallest CRC-32s of a file's distinct lines, without white space, as
little-endian integers. Files that share most lines share about that part of their sketches.
"""

import struct
import zlib

from sourcette.store.run import Run, SourceFile
from sourcette.store.source_code import CODE
from sourcette.store.sources import read_source

SIZE = 64
FEWEST_LINES = 10

_PUNCTUATION = {
    zlib.crc32(line) for line in b' { } }; }, ) ); ), ] ], ]; }); /* */ * """'.split(b" ")
}
"""The hashes of lines that say nothing, starting with the empty one."""
_BATCH = 2000


def sketch(content: bytes) -> bytes:
    """Return the sketch of a file, which is empty if the file is too short to compare."""
    lines = content.translate(None, b" \t\r").split(b"\n")
    # Most hashes are too large to matter, and dropping them early is quicker than sorting.
    for bound in ((3 * SIZE << 32) // len(lines), 1 << 32):
        small = {value for value in map(zlib.crc32, lines) if value < bound} - _PUNCTUATION
        if len(small) >= SIZE or bound >= 1 << 32:
            break
    hashes = sorted(small)[:SIZE]
    return struct.pack(f"<{len(hashes)}I", *hashes) if len(hashes) >= FEWEST_LINES else b""


def update_sketches(run: Run) -> None:
    pending = run.pending("analysis")
    for start in range(0, len(pending), _BATCH):
        run.progress("analysis", start, len(pending))
        batch = pending[start : start + _BATCH]
        with run.transaction():
            _forget(run, [file.id for file in batch])
            read = [_store(run, file) if file.language in CODE else file for file in batch]
            run.mark_seen("analysis", read)
    # Every text file has now been seen, so counting tells whether any has left.
    (surplus,) = run.db.execute(
        "SELECT (SELECT count(*) FROM _seen WHERE stage = 'analysis' AND file BETWEEN ?1 AND ?2)"
        " - (SELECT count(*) FROM _entries WHERE state = 'text' AND id BETWEEN ?1 AND ?2)",
        run.project.ids,
    ).fetchone()
    if surplus:
        with run.transaction():
            _forget(run, run.departed("analysis"))


def _forget(run: Run, files: list[int]) -> None:
    run.unsee("analysis", files)
    run.db.executemany("DELETE FROM _sketches WHERE file = ?", [(file,) for file in files])


def _store(run: Run, file: SourceFile) -> SourceFile:
    """Sketch a file, and return it with the digest of what was read."""
    try:
        content, digest = read_source(file.location, run.settings.max_text_bytes)
    except OSError as error:
        run.skip("analysis", file.id, file.path, "not compared with others", error.strerror)
        return file._replace(digest=b"")
    if hashes := sketch(content):
        run.db.execute("INSERT INTO _sketches VALUES (?, ?)", (file.id, hashes))
    return file._replace(digest=digest)
