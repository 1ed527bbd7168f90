"""Finding what a file says about itself: its opening comment, or a document's first lines.

The comments at the top of a file are cut into paragraphs. The first is taken that is prose, and
neither a licence nor a directive to a tool.
"""

import re
from collections.abc import Iterator
from functools import cache

from sourcette.core.kinds.comment_syntax import SPANS

HEAD = 8000
"""Characters searched; a licence may come first."""

_DOCUMENTS = ("markdown", "restructuredtext", "asciidoc", "text")

_PREAMBLE = re.compile(
    r"(?:\s+|#![^\n]*|<\?php|<\?xml[^>]*>|<!doctype[^>]*>|[\"']use \w+[\"'];?"
    r"|#(?:ifndef \w+\s+#define \w+|pragma once))*+",
    re.IGNORECASE,
)
"""What may stand before the opening comment: a shebang, `use strict`, an include guard."""
_COMMENT_MARKS = re.compile(r"^\s*(?:/{2,}!?|\*+!?|#+|-{2,}|;+|%+|!)*\s*(?:@(?:file\w*|brief)\b)?")
_DIVIDER = re.compile(r"[\W_]*")
_LEGAL = re.compile(
    r"copyright|©|\(c\) \d|all rights reserved|licen[sc]ed? (?:under|to|at)|@license|free software"
    r"|warrant(?:y|ies)|redistribution|permission is hereby|use of this source code|\bMIT licen"
    r"|\bLICENSE (?:file|is)|general public licen|apache\.org/licenses|under the terms of"
    r"|the (?:same )?licen[sc]e"
    r"|^(?:authors?|written by|thanks to|maintainers?|contact)\b|<\S+@\S+>",
    re.IGNORECASE,
)
_CREDIT_OR_TAG = re.compile(r"Copyright|©|\([cC]\) |Authors?:|Written by|@\w|:param ")
_DIRECTIVE = re.compile(
    r"SPDX-|-\*-|(?:en)?coding[:=]|vim?:|go:\w|\+build|eslint|prettier|jshint|@ts-|@flow|@jsx"
    r"|(?:pylint|flake8|ruff|mypy|type|fmt|isort|pyright|rubocop|typed):|noqa|shellcheck"
    r"|frozen_string_literal|syntax=|<reference |clang-format|global \w+,"
    r"|(?i:(?:module )?(?:dependencies|imports))\.?$"
)
_MARKUP = re.compile(r"^(?:\.\. |:[\w-]+:|[<|{]|\[?!\[|```|\[[^\]]*\]:)")


def opening_comment(text: str, language: str | None) -> str:
    """Return the first paragraph at the top of a file that is no licence or directive."""
    text = text[:HEAD].replace("\r\n", "\n") + "\n"
    if language in _DOCUMENTS:
        return _introduction(text)
    for comment in _comments(text, _comment_pattern(language)):
        if found := first_paragraph(comment):
            return found
    return ""


def _comments(text: str, style: re.Pattern[str]) -> Iterator[str]:
    """Yield the comments at the top of `text`, up to its first line of code."""
    position = 0
    while preamble := _PREAMBLE.match(text, position):
        found = style.match(text, preamble.end())
        if found is None:
            return
        position = found.end()
        yield found[found.lastindex or 0]


@cache
def _comment_pattern(language: str | None) -> re.Pattern[str]:
    """Match a block, or a run of line comments. The one group that matches is its text."""
    spans = [s for s in SPANS.get(language or "") or SPANS["c"] if s.is_comment or s.is_docstring]
    blocks = [
        f"{re.escape(span.opening.strip())}(.*?){re.escape(span.closing)}"
        for span in spans
        if not span.ends_with_line
    ]
    runs = [
        rf"((?:[ \t]*{re.escape(span.opening)}[^\n]*\n)+)"
        for span in spans
        if span.ends_with_line and _COMMENT_MARKS.fullmatch(span.opening)
    ]
    return re.compile("|".join([*blocks, *runs]) or "(?!)", re.DOTALL)


def _paragraphs(lines: list[str]) -> list[str]:
    kept = ("" if _DIVIDER.fullmatch(line) or _DIRECTIVE.match(line) else line for line in lines)
    return [" ".join(part.split()) for part in "\n".join(kept).split("\n\n") if part.strip()]


def first_paragraph(comment: str) -> str:
    """Return the first paragraph of prose in a comment, or "" if it has none."""
    lines = [_COMMENT_MARKS.sub("", line).strip() for line in comment[:HEAD].splitlines()]
    # A title often has a copyright line or a tag directly below it.
    lines = ["\n" + line if _CREDIT_OR_TAG.match(line) else line for line in lines]
    for paragraph in _paragraphs(lines):
        if not _LEGAL.search(paragraph):
            if " " in paragraph and not paragraph.startswith("@"):
                return paragraph
        elif len(paragraph) > 120:
            break  # The rest of a licence need not have any of its telling words.
    return ""


def _introduction(text: str) -> str:
    """Return a document's title and first paragraph."""
    text = re.sub(r"\A---\n.*?\n---\n|<!--.*?-->", "", text, flags=re.DOTALL)
    text = re.sub(r"^[#=]+ +(.*)$", r"\n\1\n", text, flags=re.MULTILINE)
    paragraphs = _paragraphs([line.strip() for line in text.splitlines()])
    prose = [paragraph for paragraph in paragraphs if not _MARKUP.match(paragraph)][:2]
    if prose and len(prose[0]) > 80:
        del prose[1:]
    linked = " ".join(map(sentence, prose))
    return re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", linked)


def sentence(text: str) -> str:
    """Return `text` with a full stop, unless it ends a sentence already."""
    return text if not text or text.endswith((".", "!", "?", "…")) else text.rstrip(":") + "."


def shortened(text: str, limit: int) -> str:
    """Return `text` on one line, cut after a sentence or else a word if it is over `limit`."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    end = max(text.rfind(mark, 0, limit + 1) for mark in (". ", "! ", "? "))
    return text[: end + 1] if end > limit // 4 else text[: limit - 1].rsplit(" ", 1)[0] + "…"
