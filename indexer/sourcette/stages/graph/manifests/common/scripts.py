"""Picking literal values out of manifests that are programs, such as Package.swift or a Gemfile."""

import re
from collections.abc import Iterator

from sourcette.stages.graph.manifests.common.formats import Unreadable
from sourcette.stages.graph.manifests.common.requirements import line_at

C_COMMENTS = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
HASH_COMMENTS = r"#[^\n]*"
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_BRACKET = re.compile(rf"{_STRING}|([(\[{{])|([)\]}}])")
_OPENS_BLOCK = re.compile(
    r"(?:^|= *)(?:if|unless|case|begin|def|while|until|for|class|module)\b|\bdo(?:\s*\|[^|]*\|)?$"
)


def uncommented(text: str, comments: str) -> str:
    """Return `text` with spaces for what matches `comments`, so that every line stays."""
    return re.sub(
        rf"({_STRING})|{comments}", lambda found: found[1] or re.sub(r".", " ", found[0]), text
    )


def bracketed(code: str, opening: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each match of `opening`, which ends in a bracket, and all up to the closing one.

    A match inside the brackets of another is left out.
    """
    pattern, position = re.compile(opening), 0
    while found := pattern.search(code, position):
        depth = 1
        for mark in _BRACKET.finditer(code, found.end()):
            depth += bool(mark[1]) - bool(mark[2])
            if not depth:
                break
        else:
            raise Unreadable(f"line {line_at(code, found.end())}: this bracket is never closed")
        yield found, code[found.end() : mark.start()]
        position = mark.end()


def literals(code: str) -> list[str]:
    """Return what stands between the quotes of each string."""
    return [quoted[1:-1] for quoted in re.findall(_STRING, code)]


def option(code: str, key: str) -> str:
    """Return the string in `key: "value"`, `key = "value"` or `:key => "value"`, or ""."""
    found = re.search(rf"\b{key}\s*(?::=|:|=>|=)\s*({_STRING})", code)
    return found[1][1:-1] if found else ""


def listed(code: str, key: str) -> str:
    """Return what stands between the brackets of `key: [...]` or `key = {...}`, or ""."""
    return next((inside for _, inside in bracketed(code, rf"\b{key}\s*[:=]\s*[\[{{]")), "")


def ruby_statements(code: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the line and text of each statement, and the heads of the blocks around it."""
    blocks: list[str] = []
    statement, first_line = "", 0
    for number, line in enumerate(code.split("\n"), 1):
        first_line = first_line if statement else number
        statement = f"{statement} {line.strip()}".strip()
        if statement.endswith((",", "(", "\\")):
            continue
        if re.match(r"end\b", statement):
            blocks = blocks[:-1]
        elif statement:
            yield first_line, statement, blocks
            if _OPENS_BLOCK.search(statement) and not re.search(r"\bend$", statement):
                blocks = [*blocks, statement]
        statement = ""
