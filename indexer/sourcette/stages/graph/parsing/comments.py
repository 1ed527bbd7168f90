"""Doc comments, read from the text above a definition."""

import re

MAX_DOC = 2000
_MARKERS = re.compile(r"\n[ \t]*+(?:/\*+!?|\*+|//[/!]*|#+)?[ \t]?")
_ATTRIBUTES = (b"@", b"#[", b"template", b"//go:")
_LEADING = re.compile(rb"\s*(/\*.*?\*/|(?:(?://|# |#(?=\r?\n))[^\n]*\n[ \t]*)+)", re.S)
_PREAMBLE = re.compile(rb"(?:#![^\n]*\n|<\?php)?")
_BOILERPLATE = re.compile(
    r"copyright|licen[sc]e|^(?:go:|\+)build|frozen_string|coding[:=]|eslint|@ts-|<reference", re.I
)


def comment_above(source: bytes, start: int, marker: bytes) -> str | None:
    """Return the comment that ends on the line before offset `start`, past any attributes."""
    end = source.rfind(b"\n", max(0, start - 200), start)
    lines: list[bytes] = []
    while end > 0 and len(lines) < 200:
        begin = source.rfind(b"\n", 0, end) + 1
        line = source[begin:end].strip()
        if line.startswith(_ATTRIBUTES) and not line.endswith((b";", b"}")):
            pass
        elif line.startswith(marker):
            lines.append(line)
        elif not lines and line.endswith(b"*/"):
            opening = source.rfind(b"/*", 0, end)
            if opening < 0 or source[source.rfind(b"\n", 0, opening) + 1 : opening].strip():
                return None  # It trails the code before it.
            return _prose(source[opening:end].rstrip())
        else:
            break
        end = begin - 1
    return _prose(b"\n".join(reversed(lines))) if lines else None


def leading_comment(source: bytes) -> str | None:
    """Return the first comment at the top of a file that is not a licence or a directive."""
    found = _PREAMBLE.match(source)
    while found and (found := _LEADING.match(source, found.end())):
        if (prose := _prose(found[1])) and not _BOILERPLATE.search(prose):
            return prose
    return None


def _prose(comment: bytes) -> str | None:
    if comment.endswith(b"*/"):
        comment = comment[:-1].rstrip(b"*")
    text = _MARKERS.sub("\n", "\n" + comment[: 2 * MAX_DOC].decode("utf-8", "replace"))
    return text.strip()[:MAX_DOC] or None
