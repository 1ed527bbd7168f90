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
from sourcette.report.running.catalog import locate_notebook
from sourcette.rules.digest.message import checked_address
from sourcette.schedules.cron import cron_files
from sourcette.schedules.follow_ups import FollowUps, report_file
from sourcette.schedules.github import github_files, pull_request_files
from sourcette.schedules.interval import parse_interval
from sourcette.schedules.job import LocalJob, job_environment
from sourcette.schedules.systemd import systemd_files


@click.command()
@click.argument(
    "folders", metavar="[DIR]...", nargs=-1, type=click.Path(exists=True, file_okay=False)
)
@db_option
@click.option(
    "--every", metavar="INTERVAL", help="15m, 2h, 1d, 1w. Default: 15m, or 1w with --digest."
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(["cron", "systemd", "github", "pull-request"], case_sensitive=False),
    default="cron",
    help="What runs the job. Default: cron.",
)
@click.option("--digest", is_flag=True, help="Also print what has changed since the run before.")
@click.option("--url", metavar="ADDRESS", help="Where the index is served, for the digest's links.")
@click.option("--check", is_flag=True, help="Also apply the rules in sourcette.toml.")
@click.option("--report", "reports", metavar="NAME", multiple=True, help="Also write this report.")
@click.option("--registered", is_flag=True, help="Refresh every repository in the registry.")
@click.option("--scheduler", metavar="ADDRESS", help="Build on this Dask cluster.")
@click.option("--requirement", help="For github: the git URL or wheel that pip installs us from.")
@click.option("--output", metavar="FOLDER", help="Write the job's files here; do not print them.")
def schedule_command(
    folders: tuple[str, ...],
    db: str | None,
    every: str | None,
    kind: str,
    digest: bool,
    url: str | None,
    check: bool,
    reports: tuple[str, ...],
    registered: bool,
    scheduler: str | None,
    requirement: str | None,
    output: str | None,
) -> None:
    """Print a job that runs `sourcette index` at intervals. Nothing is installed or started.

    --format pull-request prints a GitHub workflow that has the digest and the check of each pull
    request, or only the one of them that you name.
    """
    minutes, reporter = parse_interval(every or ("1w" if digest else "15m")), Reporter()
    if kind == "pull-request" and not (digest or check):
        digest = check = True
    if url and not digest:
        raise click.UsageError("--url is for the links of --digest")
    for name in reports:
        locate_notebook(name)
    follow_ups = FollowUps(reports, digest, checked_address(url), check)
    if kind in ("cron", "systemd"):
        job = _local_job(minutes, folders, db, registered, scheduler, follow_ups)
        files = cron_files(job) if kind == "cron" else systemd_files(job)
    elif registered or scheduler:
        raise SourcetteError("a GitHub job indexes its own checkout; use --format cron or systemd")
    else:
        requirement = requirement or own_requirement()
        if kind == "github":
            files = github_files(minutes, folders, requirement, follow_ups)
        else:
            files = pull_request_files(folders, requirement, follow_ups)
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
    minutes: int,
    folders: tuple[str, ...],
    db: str | None,
    registered: bool,
    scheduler: str | None,
    follow_ups: FollowUps,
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
    label = "-".join(filter(None, [label, follow_ups.label]))
    name = f"sourcette-{label}-{zlib.crc32(os.fsencode(index)):08x}"
    later = _later_commands(follow_ups, minutes, index, registered)
    return LocalJob(name, minutes, tuple(command), job_environment(), later)


def _later_commands(
    follow_ups: FollowUps, minutes: int, index: str, registered: bool
) -> tuple[tuple[str, ...], ...]:
    """Reports are written beside the index. The check is last, since systemd stops at a failure."""
    commands = []
    for report in follow_ups.reports:
        notebook = os.path.realpath(report) if report.endswith(".ipynb") else report
        output = os.path.join(os.path.dirname(index), report_file(report))
        commands.append(["report", notebook, "--output", output])
    everything = "--registered" if registered else "--all"
    if follow_ups.digest:
        commands.append([*follow_ups.digest_arguments(minutes), everything])
    if follow_ups.check:
        commands.append(["check", everything])
    return tuple((*launcher(), *command, "--db", index) for command in commands)
