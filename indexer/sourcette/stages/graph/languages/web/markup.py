"""Finding the tags of a template, and the code in braces between and inside them.

A parser of HTML cannot do this: it takes `a < b` in braces for a tag, and `<Link>` for `<link>`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_NEXT = re.compile(rb"<!--|</?[A-Za-z][^\s/>{<]*|\{")
_ATTRIBUTE = re.compile(rb"""\s*(?:(?P<end>/?>)|(?P<name>[^\s=/>{<]+)(?P<equals>\s*=\s*)?|\{|/)""")
_VALUE = re.compile(rb""""([^"]*)"|'([^']*)'|([^\s>]*?)(?=/?>|\s|\Z)""")
_IN_BRACES = re.compile(
    rb"""[{}]|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
    rb"|(?<![\w/*])/\*.*?\*/|(?<=\s)//[^\n]*",
    re.S,
)
"""A brace, or what hides braces. An apostrophe after a letter is in JSX's text."""
_RAW = ("script", "style")
_VOID = "area base br col embed hr img input link meta source track wbr"


class Span(NamedTuple):
    start: int
    end: int


class Attribute(NamedTuple):
    name: str
    start: int
    value: Span | None
    """Without its quotes."""


@dataclass
class Tag:
    name: str
    start: int
    """Of its name."""
    closes: bool
    is_empty: bool = False
    """No closing tag follows, or none that is yielded."""
    attributes: dict[str, Attribute] = field(default_factory=dict)
    code: list[Span] = field(default_factory=list)
    """What stands in braces among its attributes."""
    content: Span | None = None
    """Of a script or a style sheet."""


class Markup:
    def __init__(
        self,
        source: bytes,
        braces: bytes = b"",
        *,
        code_in_quotes: bool = False,
        any_case: bool = False,
    ) -> None:
        """`braces` is what opens code: `{`, `{{` or nothing."""
        self.source, self._braces, self._code_in_quotes = source, braces, code_in_quotes
        self._folded = source.lower() if any_case else source
        """Where the names of tags and attributes are read."""

    def value(self, tag: Tag, name: str) -> str:
        span = tag.attributes[name].value if name in tag.attributes else None
        return self.source[span.start : span.end].decode("utf-8", "replace") if span else ""

    def scan(self, at: int = 0) -> Iterator[Tag | Span]:
        """Yield each tag, and each piece of code between tags."""
        while found := _NEXT.search(self._folded, at):
            at = found.end()
            if found[0] == b"<!--":
                at = self._find(b"-->", at)
            elif found[0] != b"{":
                tag, at = self._tag(found)
                yield tag
            elif self._braces == b"{":
                yield (code := self._in_braces(at))
                at = code.end
            elif self._braces and self.source.startswith(b"{", at):
                yield (code := Span(at + 1, self._find(b"}}", at)))
                at = code.end

    def _find(self, text: bytes, start: int) -> int:
        found = self._folded.find(text, start)
        return len(self.source) if found < 0 else found

    def _in_braces(self, start: int) -> Span:
        depth = 1
        for found in _IN_BRACES.finditer(self.source, start):
            depth += (found[0] == b"{") - (found[0] == b"}")
            if not depth:
                return Span(start, found.start())
        return Span(start, self._find(b"\n", start))

    def _tag(self, opening: re.Match[bytes]) -> tuple[Tag, int]:
        name, at = opening[0].lstrip(b"</"), opening.end()
        tag = Tag(name.decode("utf-8", "replace"), at - len(name), opening[0].startswith(b"</"))
        while found := _ATTRIBUTE.match(self._folded, at):
            at = found.end()
            if found["end"]:
                tag.is_empty = found["end"] == b"/>" or tag.name in _VOID.split()
                break
            if found["name"]:
                value, at = self._value(tag, at) if found["equals"] else (None, at)
                key = found["name"].decode("utf-8", "replace")
                tag.attributes[key] = Attribute(key, found.start("name"), value)
            elif found[0].endswith(b"{") and self._braces == b"{":
                at = self._add_code(tag, at)
        if tag.name in _RAW and not tag.closes and not tag.is_empty:
            tag.content = Span(at, self._find(b"</" + name, at))
            tag.is_empty, at = True, tag.content.end + 1
        return tag, at

    def _add_code(self, tag: Tag, start: int) -> int:
        tag.code.append(self._in_braces(start))
        return tag.code[-1].end + 1

    def _value(self, tag: Tag, start: int) -> tuple[Span | None, int]:
        """Return an attribute's value, and where it ends."""
        first = self.source[start : start + 1]
        if first == b"{" and self._braces == b"{":
            end = self._add_code(tag, start + 1)
            return tag.code[-1], end
        if self._code_in_quotes and first in (b'"', b"'") and tag.name not in _RAW:
            at = start + 1
            while (brace := self.source.find(b"{", at, end := self._find(first, at))) >= 0:
                at = self._add_code(tag, brace + 1)
            return Span(start + 1, end), end + 1
        found = _VALUE.match(self.source, start)
        return (Span(*found.span(found.lastindex or 0)), found.end()) if found else (None, start)
