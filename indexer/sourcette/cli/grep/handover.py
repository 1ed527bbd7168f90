"""Letting ripgrep walk the tree itself, where the index cannot rule any file out."""

from __future__ import annotations

import os
import sys

from sourcette.core.errors import PatternError
from sourcette.core.folders import VERSION_CONTROL
from sourcette.search.regex.confirm import command_line
from sourcette.search.regex.flags import spell
from sourcette.search.regex.process import input_file
from sourcette.store.connection import OWN_SUFFIXES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.search.regex.request import Request


def exclusions(index: str, ignore: tuple[str, ...], left_out: list[str]) -> list[str]:
    """Return globs that keep ripgrep's walk to the indexed files.

    `left_out` has the folders, as ripgrep would name them, that a name alone does not describe.
    """
    folders = [*map(os.fsdecode, sorted(VERSION_CONTROL)), *(r for r in ignore if ":" not in r)]
    own = [os.path.relpath(index) + suffix for suffix in OWN_SUFFIXES]
    exact = [_literal(path) for path in (*own, *left_out)]
    return [f"!{glob.rstrip('/')}/" for glob in folders] + [f"!{glob}" for glob in exact]


def _literal(path: str) -> str:
    escaped = "".join(f"[{c}]" if c in "*?[]{} " else c for c in path.replace(os.sep, "/"))
    # ripgrep matches globs against a path as it was given, unless it is below where it runs.
    return "**" + escaped if escaped.startswith("/") else "/" + escaped


def hand_over(program: str | None, request: Request, paths: list[str]) -> int:
    """Run ripgrep in this process's place."""
    if program is None:
        raise PatternError("this search needs ripgrep, which was not found; install it")
    if request.last("files", "type-list", "version", "pcre2-version", "generate"):
        arguments = [program, "--no-config", *spell(request.flags), "--"]
        command, feed = [os.fsencode(argument) for argument in arguments], b""
    else:
        command, feed = command_line(program, request)
    command += [os.fsencode(path) for path in paths if path]
    sys.stderr.flush()
    # Given a pipe and no path, ripgrep would search the pipe.
    with input_file(feed) as stdin:
        if "-" not in paths:
            os.dup2(stdin.fileno(), 0)
    if os.name == "posix":
        os.execv(program, command)
    from subprocess import call

    return call(command)
