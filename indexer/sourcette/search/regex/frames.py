"""ripgrep's output as polars frames."""

import io
import os
from contextlib import closing

import polars as pl

from sourcette.core.decoding import path_text
from sourcette.search.regex.search import Search

_LINES = (
    *((name, None) for name in ("with-filename", "null", "no-heading", "line-number")),
    ("field-match-separator", r"\x00"),
)
_LITTLE_OUTPUT = 30_000
_RAW = {"name": pl.String, "line": pl.Int64, "text": pl.String, "end": pl.String}
_MATCHES = {"project": pl.String, "path": pl.String, "line": pl.Int64, "text": pl.String}


def match_frame(search: Search, limit: int | None) -> pl.DataFrame:
    """Return the matching lines in order of project, path and line."""
    request = search.request.adding(*_LINES)
    if limit is not None and not request.last("multiline"):
        request = request.adding(("max-count", str(max(limit, 1))))
    odd = _odd_names(search.names)
    frames, unread, rows = [], b"", 0
    with closing(search.batches(request, hurry=limit is not None)) as batches:
        for batch in batches:
            search.notices += os.fsdecode(batch.errors).splitlines()
            unread += batch.output.read()
            if len(unread) > _LITTLE_OUTPUT or (odd and unread):
                frames.append(_read_lines(unread, odd))
                unread, rows = b"", rows + len(frames[-1])
            if limit is not None and rows + unread.count(b"\n") >= limit:
                break
    if not frames:
        return _few_matches(search, unread, limit)
    lines = pl.concat([*frames, *([_read_lines(unread, odd)] if unread else [])]).slice(0, limit)
    scope = search.scopes[0][1]
    if len(search.scopes) == 1 and not scope.prefix and not odd:
        project = pl.lit(scope.project.name).alias("project")
        return lines.select(project, pl.col("name").alias("path"), "line", "text")
    names = [odd.get(name, name).decode() for name in search.names]
    owners = [(project, path_text(path)) for project, path in search.owners()]
    table = pl.DataFrame(owners, ["project", "path"], orient="row").with_columns(
        name=pl.Series(names)
    )
    return lines.join(table, on="name", maintain_order="left").select(*_MATCHES)


def _few_matches(search: Search, output: bytes, limit: int | None) -> pl.DataFrame:
    """Read a little output in less time than the CSV reader takes to start."""
    owners = dict(zip(search.names, search.owners(), strict=True)) if output else {}
    rows = []
    for line in output.split(b"\n"):
        fields = line.split(b"\0", 2)
        if len(fields) == 3:  # Else it is ripgrep's note on a file that has turned binary.
            name, number, text = fields
            project, path = owners[name]
            rows.append((project, path.decode(), int(number), text.decode("utf-8", "replace")))
    return pl.DataFrame(rows[:limit], _MATCHES, orient="row")


def _odd_names(names: list[bytes]) -> dict[bytes, bytes]:
    """Return a stand-in for each name that would not come through the CSV reader as it is."""

    def is_odd(text: bytes) -> bool:
        return b"\n" in text or b"./-" in text or text.decode("utf-8", "ignore").encode() != text

    if not is_odd(b"\0".join(names)):
        return {}
    return {name: b"//%d" % n for n, name in enumerate(names) if is_odd(name)}


def _read_lines(output: bytes, odd: dict[bytes, bytes]) -> pl.DataFrame:
    # The header keeps the reader from taking a name's first bytes for a BOM or compression.
    data = b"name\0line\0text\0end\n" + output
    for name, stand_in in odd.items():
        data = data.replace(b"\n" + name + b"\0", b"\n" + stand_in + b"\0")
    text = pl.col("text").fill_null("")
    if b"\r" in data:
        # ripgrep keeps a final carriage return in its line; the reader drops it.
        data = data.replace(b"\r\n", b"\r\0r\n")
        text = pl.when(pl.col("end") == "r").then(text + "\r").otherwise(text).alias("text")
    lines = pl.read_csv(
        io.BytesIO(data),
        separator="\0",
        quote_char=None,
        schema=_RAW,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        ignore_errors=True,
    )
    if lines["line"].has_nulls():  # ripgrep's note on a file that has turned binary.
        lines = lines.drop_nulls("line")
    return lines.select("name", "line", text)
