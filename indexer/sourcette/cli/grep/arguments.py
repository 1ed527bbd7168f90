"""Reading the command line: our own options, and ripgrep's."""

from __future__ import annotations

import os
import sys

from sourcette.core.decoding import without_bom
from sourcette.core.errors import PatternError, SourcetteError
from sourcette.core.record import Record
from sourcette.core.reporter import Reporter
from sourcette.search.regex.flags import Flag, parse_flags
from sourcette.search.regex.request import Request
from sourcette.store.selection import FileFilter

HELP = """\
Usage: sourcette grep [OPTIONS] PATTERN [PATH]...

  Search as ripgrep does, reading only the files that the index cannot rule out.
  Inside a project it searches the working directory; outside any, all projects.
  Exits 0 with a match, 1 with none and 2 on an error.

  ripgrep's flags work as they do there: -i -S -s -F -w -x -U -e -f -g -t -T -A -B
  -C -l -c -m -o -n -N -q --hidden --json --vimgrep --color --heading, and the
  others too, with a scan where the index cannot help. See `rg --help`.

Options:
  --db FILE             The index. Default: SOURCETTE_DB, or the nearest index.db.
  --project NAME        Only this project.
  --language NAME       Only this language, such as python.
  --community NAME      Only files of this community.
  --dependents-of FILE  Only files that use this file or package.
  --registered          Search every index in the registry.
  --compact             One page, with each path once and long lines cut.
  --page-size N         Matches on a compact page. Default: 50.
  --cursor TOKEN        The next compact page; the token carries the search.
  --explain             Show the plan, candidates, bytes and times on stderr.
  --no-sync             Use what is stored; do not look for changed files.
  -h, --help            Show this message and exit."""

_OWN_VALUES = frozenset(
    ("db", "project", "language", "community", "dependents-of", "cursor", "page-size")
)
_OWN = _OWN_VALUES | {"registered", "compact", "explain", "no-sync", "help"}
_NO_PATTERN = ("files", "type-list", "version", "pcre2-version", "generate", "help", "cursor")
_MAX_PATTERN_FILE = 10_000_000


class Arguments(Record):
    request: Request
    paths: list[str]
    own: dict[str, str | None]
    """The options that are sourcette's and not ripgrep's, by their long names."""


def read_arguments(arguments: list[str]) -> Arguments:
    flags, rest = parse_flags(arguments, _OWN_VALUES)
    patterns: list[str] = []
    for name, value in flags:
        if name == "regexp":
            patterns.append(value or "")
        elif name == "file":
            patterns += _pattern_file(value or "")
    if not any(name in ("regexp", "file", *_NO_PATTERN) for name, _ in flags):
        if not rest:
            raise PatternError("give a pattern to search for; see `sourcette grep --help`")
        patterns.append(rest.pop(0))
    own = {name: value for name, value in flags if name in _OWN}
    chosen = FileFilter(
        project=own.get("project"),
        language=own.get("language"),
        community=own.get("community"),
        dependents_of=own.get("dependents-of"),
    )
    handled = _OWN | {"regexp", "file"}
    for_ripgrep = tuple((name, value) for name, value in flags if name not in handled)
    return Arguments(Request(tuple(patterns), for_ripgrep, chosen), rest, own)


def _pattern_file(path: str) -> list[str]:
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(_MAX_PATTERN_FILE + 1)
    except OSError as error:
        raise SourcetteError(f"cannot read patterns from {path}: {error.strerror}") from None
    if len(data) > _MAX_PATTERN_FILE:
        raise PatternError(f"{path} holds over {_MAX_PATTERN_FILE:,} bytes of patterns; split it")
    patterns = []
    for number, line in enumerate(without_bom(data).splitlines(), 1):
        if not line:
            Reporter().notice(
                f"{path}, line {number} is empty, so every line matches, as in ripgrep"
            )
        try:
            patterns.append(line.decode())
        except UnicodeDecodeError:
            raise PatternError(
                f"{path}, line {number}: not UTF-8; save the file as UTF-8"
            ) from None
    return patterns


def with_defaults(request: Request) -> Request:
    """Put first the flags that ripgrep would choose itself if it could see our output."""
    terminal = sys.stdout.isatty()
    colour = terminal and os.environ.get("TERM", "dumb") != "dumb" and "NO_COLOR" not in os.environ
    automatic = ("color", "always" if colour else "never")
    defaults: list[Flag] = [("line-number", None), ("with-filename", None)]
    if terminal:
        defaults.append(("heading", None))
    if colour and not request.last("color", "pretty", "vimgrep", "json"):
        defaults.append(automatic)
    given = [automatic if flag == ("color", "auto") else flag for flag in request.flags]
    return request.replace(flags=(*defaults, *given))
