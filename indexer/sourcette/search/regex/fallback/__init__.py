"""RE2 in ripgrep's place, with ripgrep's common flags and output, where it is not installed."""

import os
import re
from collections.abc import Iterator
from typing import Any

from sourcette.core.errors import PatternError, SourcetteError
from sourcette.core.libraries import MissingLibrary
from sourcette.core.strings.sql_regexp import load_re2
from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.fallback.output import Found, Printer
from sourcette.search.regex.flags import flag_names
from sourcette.search.regex.process import Job
from sourcette.search.regex.request import Request
from sourcette.store.sources import read_text

_SUPPORTED = flag_names("""
    after-context before-context case-sensitive color colors column context count count-matches
    field-match-separator files-with-matches fixed-strings heading hidden ignore-case invert-match
    json line-number line-regexp max-count messages mmap multiline multiline-dotall no-config
    no-filename no-fixed-strings no-heading no-hidden no-line-number no-messages no-mmap null
    only-matching quiet smart-case vimgrep with-filename word-regexp
""")
_MAX_BYTES = 2_000_000_000


def search_with_re2(
    request: Request, names: list[bytes], cwd: str | None, cancel: Cancel | None
) -> Job:
    for name, _ in request.flags:
        if name not in _SUPPORTED:
            raise PatternError(f"--{name} needs ripgrep, which was not found; install it")
    regex = _compile(request)
    job = Job()
    printer = Printer(request, job.output)
    job.status = 1
    for file in names:
        if cancel and cancel.cancelled:
            break
        try:
            data = read_text(os.path.join(os.fsencode(cwd or ""), file), _MAX_BYTES)
        except OSError as error:
            job.errors.write(file + f": {error.strerror} (os error {error.errno})\n".encode())
            continue
        lines = data.removesuffix(b"\n").split(b"\n") if data else []
        if found := _find(regex, request, data, lines):
            printer.file(file, lines, found)
            job.status = 0
    printer.finish()
    return job


def _compile(request: Request) -> Any:
    try:
        re2 = load_re2()
    except MissingLibrary as error:
        raise SourcetteError(f"ripgrep was not found, and {error}; install ripgrep") from None
    patterns = [re2.escape(p) if request.fixed else p for p in request.patterns]
    if not request.last("multiline") and any(re.search(r"\n|(?<!\\)\\n", p) for p in patterns):
        raise PatternError("a pattern cannot match a line break without -U")
    case = request.last("ignore-case", "smart-case", "case-sensitive")
    literals = re.sub(r"\\[pP]\{.*?\}|\\.", "", "".join(patterns))
    folds = case == "ignore-case" or (case == "smart-case" and literals == literals.lower())
    pattern = "|".join(f"(?:{pattern})" for pattern in patterns) or r"[^\x00-\x{10FFFF}]"
    match request.last("word-regexp", "line-regexp"):
        case "word-regexp":
            pattern = rf"(?:^|[^\pL\pN_])({pattern})(?:$|[^\pL\pN_])"
        case "line-regexp":
            pattern = f"^({pattern})$"
        case _:
            pattern = f"({pattern})"
    modes = "mi" if folds else "m"
    if request.last("multiline-dotall"):
        modes += "s"
    try:
        for each in patterns:  # Alone, so that one cannot close a group that was put around it.
            re2.compile(each)
        return re2.compile(f"(?{modes}){pattern}")
    except (re2.error, re.error, UnicodeError) as error:
        raise PatternError(f"regex parse error (RE2): {error}") from None


def _spans(regex: Any, data: bytes) -> Iterator[tuple[int, int]]:
    """Yield where each match starts and ends, in bytes."""
    # RE2 takes bytes for Latin-1, so it is given text; a bad byte becomes one that is one long.
    text = re.sub("[\udc80-\udcff]", "\x1a", data.decode("utf-8", "surrogateescape"))
    at = offset = 0
    for match in regex.finditer(text):
        start, end = match.span(1)
        offset += len(text[at:start].encode())
        at = start
        yield offset, offset + len(text[start:end].encode())


def _find(regex: Any, request: Request, data: bytes, lines: list[bytes]) -> Found:
    found: Found = {}
    if request.last("multiline"):
        number = begin = 0
        for start, end in _spans(regex, data):
            while number < len(lines) and begin + len(lines[number]) < start:
                number, begin = number + 1, begin + len(lines[number]) + 1
            last, at = number, begin
            while last < len(lines) and (last == number or at < end):
                span = max(start - at, 0), min(end - at, len(lines[last]))
                found.setdefault(last, []).append(span)
                last, at = last + 1, at + len(lines[last]) + 1
    else:
        for number, line in enumerate(lines):
            if regex.contains(line.decode("utf-8", "replace")):
                found[number] = list(_spans(regex, line))
    if request.last("invert-match"):
        found = {number: [] for number in range(len(lines)) if number not in found}
    most = request.number("max-count")
    return found if most is None else dict(list(found.items())[:most])
