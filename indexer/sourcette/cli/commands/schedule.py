"""`sourcette schedule`."""

import os
import re
import sys
import zlib

import click

from sourcette.cli.launcher import launcher
from sourcette.cli.options import db_option
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import replace_file
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.queries.installation import own_requirement
from sourcette.queries.readiness import stored_projects
from sourcette.registered import Registered
from sourcette.schedules.cron import cron_files
from sourcette.schedules.github import github_files
from sourcette.schedules.interval import parse_interval
from sourcette.schedules.job import LocalJob, job_environment
from sourcette.schedules.systemd import systemd_files


@click.command()
@click.argument(
    "folders", metavar="[DIR]...", nargs=-1, type=click.Path(exists=True, file_okay=False)
)
@db_option
@click.option("--every", metavar="INTERVAL", default="15m", help="15m (default), 2h, 1d, 1w.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["cron", "systemd", "github"], case_sensitive=False),
    default="cron",
    help="What runs the job. Default: cron.",
)
@click.option("--registered", is_flag=True, help="Refresh every repository in the registry.")
@click.option("--scheduler", metavar="ADDRESS", help="Build on this Dask cluster.")
@click.option("--requirement", help="For github: the git URL or wheel that pip installs us from.")
@click.option("--output", metavar="FOLDER", help="Write the job's files here; do not print them.")
def schedule_command(
    folders: tuple[str, ...],
    db: str | None,
    every: str,
    kind: str,
    registered: bool,
    scheduler: str | None,
    requirement: str | None,
    output: str | None,
) -> None:
    """Print a job that runs `sourcette index` at intervals. Nothing is installed or started."""
    minutes, reporter = parse_interval(every), Reporter()
    if kind != "github":
        job = _local_job(minutes, folders, db, registered, scheduler)
        files = cron_files(job) if kind == "cron" else systemd_files(job)
    elif registered or scheduler:
        raise SourcetteError("a GitHub job indexes its own checkout; use --format cron or systemd")
    else:
        requirement = requirement or own_requirement()
        files = github_files(minutes, folders, requirement)
        if requirement is None:
            reporter.notice(
                "the job needs a git URL or wheel to install sourcette from; give --requirement, "
                "or set the repository variable SOURCETTE_REQUIREMENT"
            )
    if output is None:
        sys.stdout.write("\n".join(files.values()))
        return
    for name, text in files.items():
        path = os.path.join(os.path.expanduser(output), name)
        replace_file(path, text.encode())
        reporter.notice(f"wrote {path}")


def _local_job(
    minutes: int, folders: tuple[str, ...], db: str | None, registered: bool, scheduler: str | None
) -> LocalJob:
    if registered and folders:
        raise SourcetteError("--registered covers the registry; give no folder with it")
    index = Registered(db).location if registered else Index(db).location
    if not registered and not stored_projects(index):
        folders = folders or (".",)  # Left unsaid, it would be the folder that the job starts in.
    targets = ["--registered"] if registered else [os.path.realpath(folder) for folder in folders]
    command = [*launcher(), "index", *targets, "--db", index, "--trigger", "schedule"]
    if scheduler:
        command += ["--scheduler", scheduler]
    place = "registered" if registered else os.path.basename(os.path.dirname(index))
    label = re.sub(r"[^A-Za-z0-9]+", "-", place)[:40].strip("-") or "index"
    name = f"sourcette-{label}-{zlib.crc32(os.fsencode(index)):08x}"
    return LocalJob(name, minutes, tuple(command), job_environment())
