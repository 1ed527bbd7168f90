"""`sourcette status`, without click, so that it is quick enough for a shell prompt."""

from __future__ import annotations

import time

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.units import counted, readable_age, readable_size
from sourcette.index import Index
from sourcette.queries.status import IndexStatus
from sourcette.search.regex.flags import parse_flags

HELP = """\
Usage: sourcette status [OPTIONS]

  Show the index's place and size, and each project's age, stages and problems.

Options:
  --db FILE   The index. Default: SOURCETTE_DB, or the nearest index.db.
  --json      Print JSON lines, one for each project.
  --csv       Print CSV.
  -h, --help  Show this message and exit."""


def run(arguments: list[str]) -> int:
    flags, rest = parse_flags(arguments, frozenset(["db"]))
    options = dict(flags)
    if "help" in options:
        print(HELP)
        return 0
    if wrong := rest + [f"--{n}" for n in options if n not in ("db", "json", "csv", "no-sync")]:
        raise SourcetteError(f"status does not take {wrong[0]}; see `sourcette status --help`")
    status = Index(options.get("db")).status()
    if style := next((name for name in options if name in ("json", "csv")), None):
        _print_rows(status, style)
    else:
        print("\n".join(map(printable, _lines(status))))
    return 0


def _lines(status: IndexStatus) -> list[str]:
    lines = [f"{status.location}  {readable_size(status.size)}"]
    lines.append(f"watcher: {status.watcher or 'none'}")
    if status.writer:
        lines.append(f"writing: {status.writer}")
    if now := status.progress:
        of_total = f" of {now.total:,}" if now.total else ""
        lines.append(f"         {now.project}: {now.task}, {now.done:,}{of_total}")
    for project in status.projects:
        size = f"{counted(project.files, 'file')}, {readable_size(project.size)}"
        lines += [
            "",
            f"{project.name}  {project.root or ''}",
            f"  {size}, {_age(project.indexed_at)}",
        ]
        for state in ("current", "behind", "not built"):
            if stages := [stage for stage, word in project.stages.items() if word == state]:
                lines.append(f"  {state}: {', '.join(stages)}")
        lines += [f"  ! {notice}" for notice in project.notices]
    return lines


def _age(indexed_at: str | None) -> str:
    if indexed_at is None:
        return "no run has finished"
    from datetime import datetime

    return f"indexed {readable_age(time.time() - datetime.fromisoformat(indexed_at).timestamp())}"


def _print_rows(status: IndexStatus, style: str) -> None:
    from sourcette.cli.output import print_rows

    shared = {"location": status.location, "index_size": status.size}
    shared |= {"writer": status.writer, "watcher": status.watcher}
    rows = [
        {"project" if key == "name" else key: value for key, value in project.as_dict().items()}
        | shared
        for project in status.projects
    ]
    print_rows(rows, list(rows[0]) if rows else [], style)
