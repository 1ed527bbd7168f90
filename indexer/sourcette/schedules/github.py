"""GitHub Actions workflows: one that runs at intervals, and one for pull requests."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import is_within, top_of_checkout
from sourcette.schedules.follow_ups import FollowUps, report_file
from sourcette.schedules.interval import DAY, WEEK, cron_times
from sourcette.schedules.job import single_line

SHORTEST_MINUTES = 5
_MIDWEEK = "0 12 * * 3"
_INDEX = '--db "$RUNNER_TEMP/sourcette/index.db"'
_UPLOAD_REPORTS = """\
      - uses: actions/upload-artifact@v6
        with:
          name: sourcette-reports
          path: ${{ runner.temp }}/reports
"""
_FROM_VARIABLE = "${{ vars.SOURCETTE_REQUIREMENT }}"


def github_files(
    minutes: int, folders: Sequence[str], requirement: str | None, follow_ups: FollowUps
) -> dict[str, str]:
    """With no `requirement` for pip, the workflow takes it from a repository variable."""
    if minutes < SHORTEST_MINUTES:
        raise SourcetteError("GitHub runs a job every 5 minutes at most; use --every 5m")
    template = _template("github.yml")
    digest = _command(follow_ups.digest_arguments(minutes)) if follow_ups.digest else None
    values = {
        "times": cron_times(minutes),
        # The last index must still be there when a run is late, and when one fails.
        "retention_days": str(max(7, 3 * minutes // DAY)),
        "follow_ups": _steps(follow_ups, digest, "check"),
        "extra_times": "",
        "condition": "",
    }
    if minutes >= WEEK:
        template += _template("github_midweek.yml")
        values["midweek"] = _MIDWEEK
        values["extra_times"] = f'\n    - cron: "{_MIDWEEK}"'
        values["condition"] = f"\n    if: github.event.schedule != '{_MIDWEEK}'"
    return {"sourcette.yml": _filled(template, folders, requirement, values)}


def pull_request_files(
    folders: Sequence[str], requirement: str | None, follow_ups: FollowUps
) -> dict[str, str]:
    """Return a workflow whose digest and check are about what a pull request adds."""
    links = f" {_command(['--url', follow_ups.url])}" if follow_ups.url else ""
    digest = f'digest --since "$BASE"{links}' if follow_ups.digest else None
    values = {"follow_ups": _steps(follow_ups, digest, 'check --since "$BASE"')}
    template = _template("github_pull_request.yml")
    return {"sourcette-pull-request.yml": _filled(template, folders, requirement, values)}


def _steps(follow_ups: FollowUps, digest: str | None, check: str) -> str:
    """Return the steps that follow the refresh. The check is last, since it may fail the job."""
    steps = []
    for report in follow_ups.reports:
        notebook = _in_checkout(report) if report.endswith(".ipynb") else report
        output = f'"$RUNNER_TEMP/reports/{report_file(report)}"'
        script = f"sourcette {_command(['report', notebook])} {_INDEX} --output {output}"
        steps.append(
            _step(f"Write {report_file(report)}", 'mkdir -p "$RUNNER_TEMP/reports"', script)
        )
    if follow_ups.reports:
        steps.append(_UPLOAD_REPORTS)
    if digest:
        script = f'sourcette {digest} --all {_INDEX} >> "$GITHUB_STEP_SUMMARY"'
        steps.append(_step("Put the digest in the summary", script))
    if follow_ups.check:
        steps.append(_step("Check the rules", f"sourcette {check} --all {_INDEX} --format github"))
    return "".join(steps)


def _step(name: str, *script: str) -> str:
    lines = [f"- name: {name}", "  run: |", *(f"    {line}" for line in script)]
    return "".join(f"      {line}\n" for line in lines)


def _command(words: Sequence[str]) -> str:
    return shlex.join(map(_literal, words))


def _literal(word: str) -> str:
    if "${{" in word:
        raise SourcetteError(f"GitHub would read part of {word} as an expression; rename it")
    return single_line(word)


def _filled(
    template: str, folders: Sequence[str], requirement: str | None, values: dict[str, str]
) -> str:
    quoted_requirement = json.dumps(requirement, ensure_ascii=False)
    values = values | {
        "folders": shlex.join(map(_in_checkout, folders)) or ".",
        "requirement": quoted_requirement if requirement else _FROM_VARIABLE,
    }
    template = template.replace("<<setup>>\n", _template("github_setup.yml"))
    template = template.replace("<<follow_ups>>\n", "<<follow_ups>>")
    return re.sub(r"<<(\w+)>>", lambda slot: values[slot[1]], template)


def _template(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _in_checkout(folder: str) -> str:
    """Return `folder` as a path from the top of the repository that we are in."""
    here = os.path.realpath(".")
    top = top_of_checkout(here) or here
    location = os.path.realpath(folder)
    if not is_within(location, top):
        raise SourcetteError(f"{folder} is outside {top}; a GitHub job sees only its repository")
    relative = _literal(os.path.relpath(location, top).replace(os.sep, "/"))
    return relative if relative == "." else f"./{relative}"
