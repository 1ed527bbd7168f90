"""A line for `crontab`."""

import shlex

from sourcette.core.errors import SourcetteError
from sourcette.schedules.interval import cron_times
from sourcette.schedules.job import LocalJob, single_line

MAX_COMMAND_BYTES = 998
"""Debian's cron refuses a longer command, and others cut it off."""


def cron_files(job: LocalJob) -> dict[str, str]:
    variables = [f"{name}={_quoted(value)}" for name, value in job.environment.items()]
    if job.follow_ups:
        command = _script(job, variables)
    else:  # No --wait: behind a slow run, one more process would queue at every interval.
        command = " ".join([*variables, *map(_quoted, job.command)])
    if len(command.encode()) > MAX_COMMAND_BYTES:
        raise SourcetteError(
            "the command is too long for cron; index the folders once and leave them out here, "
            "or use --format systemd"
        )
    return {f"{job.name}.cron": f"{cron_times(job.minutes)} {command}\n"}


def _script(job: LocalJob, variables: list[str]) -> str:
    """Run every command, so that one project's failure does not cost the news of the others.

    What any of them prints, errors included, is in cron's mail, and the last failure is the status.
    """
    steps = [f"export {' '.join(variables)}"] if variables else []
    for command in [(*job.command, "--wait"), *job.follow_ups]:
        steps.append(f"{' '.join(map(_quoted, command))} || s=$?")
    return "; ".join([*steps, "exit ${s:-0}"])


def _quoted(word: str) -> str:
    """Quote so that a shell reads the same word with or without cron in front of it.

    cron ends the command at a bare `%`, and some versions make one backslash of two.
    """
    parts = single_line(word).split("%")
    return "\\%".join(shlex.quote(part).replace("\\", "\\''") for part in parts)
