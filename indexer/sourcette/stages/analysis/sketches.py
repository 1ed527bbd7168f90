"""Small samples of files' lines, from which near-duplicates are found without the source.

A sketch holds the `SIZE` smallest CRC-32s of a file's distinct lines, as little-endian integers.
Files that share most lines share about that part of their sketches. Comments, imports and white
space are left out, as files that have nothing else in common would otherwise look alike.
"""

import re
import struct
import zlib
from functools import cache

from sourcette.core.kinds.comment_syntax import SPANS
from sourcette.store.run import Run, SourceFile
from sourcette.store.source_code import CODE
from sourcette.store.sources import read_source

SIZE = 64
FEWEST_LINES = 10

_PUNCTUATION = {
    zlib.crc32(line) for line in b' { } }; }, ) ); ), ] ], ]; }); }) ( [ end """'.split(b" ")
}
"""The hashes of lines that say nothing, starting with the empty one."""
_IMPORT = re.compile(
    rb"\n[ \t]*(?:(?:import|from|using|use|package|require|#[ \t]*include) |\[assembly:)[^\n]*"
)
_BATCH = 2000


def sketch(content: bytes, language: str) -> bytes:
    """Return the sketch of a file, which is empty if the file is too short to compare."""
    code = _IMPORT.sub(b"", _without_comments(b"\n" + content, language))
    lines = code.translate(None, b" \t\r").split(b"\n")
    # Most hashes are too large to matter, and dropping them early is quicker than sorting.
    for bound in ((3 * SIZE << 32) // len(lines), 1 << 32):
        small = {value for value in map(zlib.crc32, lines) if value < bound} - _PUNCTUATION
        if len(small) >= SIZE or bound >= 1 << 32:
            break
    hashes = sorted(small)[:SIZE]
    return struct.pack(f"<{len(hashes)}I", *hashes) if len(hashes) >= FEWEST_LINES else b""


def _without_comments(text: bytes, language: str) -> bytes:
    """Drop the comments that follow white space, and docstrings.

    Strings are not followed, which would take many times as long. A rare mistake costs little,
    since a copy of the file has it too.
    """
    for pattern in _comment_patterns(language):
        text = pattern.sub(b"", text)
    for quotes in {span.closing.encode() for span in SPANS.get(language, ()) if span.is_docstring}:
        parts = text.split(quotes)  # Every second part is inside the quotes.
        for inside in range(1, len(parts), 2):
            if parts[inside - 1].rstrip(b" \tr").endswith(b"\n"):
                parts[inside] = b""
        text = b"".join(parts)
    return text


@cache
def _comment_patterns(language: str) -> list[re.Pattern[bytes]]:
    """Each starts with its opening, for which `re` can search quickly. Blocks come first."""
    comments = [span for span in SPANS.get(language, ()) if span.is_comment]
    patterns = []
    for span in sorted(comments, key=lambda span: span.ends_with_line):
        opening = re.escape(span.opening)
        after_space = "" if span.opening.startswith("\n") else rf"(?<!\S{opening})"
        # An unclosed block runs to the end, or each later opening would be searched from again.
        rest = r"[^\n]*" if span.ends_with_line else rf"(?s:.*?)(?:{re.escape(span.closing)}|\Z)"
        patterns.append(re.compile((opening + after_space + rest).encode()))
    return patterns


def update_sketches(run: Run) -> None:
    pending = run.pending("analysis")
    for start in range(0, len(pending), _BATCH):
        run.progress("analysis", start, len(pending))
        batch = pending[start : start + _BATCH]
        with run.transaction():
            _forget(run, [file.id for file in batch])
            run.mark_seen("analysis", [_store(run, file) for file in batch])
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
    run.db.executemany("DELETE FROM _sketches WHERE file = ?", zip(files))


def _store(run: Run, file: SourceFile) -> SourceFile:
    """Sketch a file if it is code, and return it with the digest of what was read."""
    if file.language is None or file.language not in CODE:
        return file
    try:
        content, digest = read_source(file.location, run.settings.max_text_bytes)
    except OSError as error:
        run.skip("analysis", file.id, file.path, "not compared with others", error.strerror)
        return file._replace(digest=b"")
    if hashes := sketch(content, file.language):
        run.db.execute("INSERT INTO _sketches VALUES (?, ?)", (file.id, hashes))
    return file._replace(digest=digest)
