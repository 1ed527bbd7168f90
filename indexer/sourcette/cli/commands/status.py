"""`sourcette status`."""

import time
from datetime import datetime

import click

from sourcette.cli.options import db_option, lists_rows
from sourcette.cli.output import print_rows
from sourcette.core.decoding import printable
from sourcette.core.strings.units import counted, readable_age, readable_size
from sourcette.index import Index
from sourcette.queries.status import IndexStatus


@click.command()
@db_option
@lists_rows
# It never syncs, but takes the flag as every other command that reads does.
@click.option("--no-sync", is_flag=True, hidden=True, expose_value=False)
def status_command(db: str | None, style: str | None) -> None:
    """Show the index's place and size, and each project's age, stages and problems.

    --json and --csv print one row for each project.
    """
    status = Index(db).status()
    if style:
        _print_rows(status, style)
    else:
        print("\n".join(map(printable, _lines(status))))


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
        if project.coverage:
            lines.append(f"  {project.coverage}")
        lines += [f"  ! {notice}" for notice in project.notices]
    return lines


def _age(indexed_at: str | None) -> str:
    if indexed_at is None:
        return "no run has finished"
    return f"indexed {readable_age(time.time() - datetime.fromisoformat(indexed_at).timestamp())}"


def _print_rows(status: IndexStatus, style: str) -> None:
    shared = {"location": status.location, "index_size": status.size}
    shared |= {"writer": status.writer, "watcher": status.watcher}
    rows = []
    for project in status.projects:
        fields = project.as_dict()
        rows.append({"project": fields.pop("name"), **fields, **shared})
    print_rows(rows, list(rows[0]) if rows else [], style)
