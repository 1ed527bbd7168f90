"""A GitHub Actions workflow."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import is_within
from sourcette.schedules.interval import DAY, WEEK, cron_times
from sourcette.schedules.job import single_line

SHORTEST_MINUTES = 5
_MIDWEEK = "0 12 * * 3"
_FROM_VARIABLE = "${{ vars.SOURCETTE_REQUIREMENT }}"


def github_files(minutes: int, folders: Sequence[str], requirement: str | None) -> dict[str, str]:
    """With no `requirement` for pip, the workflow takes it from a repository variable."""
    if minutes < SHORTEST_MINUTES:
        raise SourcetteError("GitHub runs a job every 5 minutes at most; use --every 5m")
    template = _template("github.yml")
    quoted_requirement = json.dumps(requirement, ensure_ascii=False)
    values = {
        "times": cron_times(minutes),
        "folders": " ".join(shlex.quote(_in_checkout(folder)) for folder in folders) or ".",
        "requirement": quoted_requirement if requirement else _FROM_VARIABLE,
        # The last index must still be there when a run is late, and when one fails.
        "retention_days": str(max(7, 3 * minutes // DAY)),
        "extra_times": "",
        "condition": "",
    }
    if minutes >= WEEK:
        template += _template("github_midweek.yml")
        values["midweek"] = _MIDWEEK
        values["extra_times"] = f'\n    - cron: "{_MIDWEEK}"'
        values["condition"] = f"\n    if: github.event.schedule != '{_MIDWEEK}'"
    return {"sourcette.yml": re.sub(r"<<(\w+)>>", lambda slot: values[slot[1]], template)}


def _template(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _in_checkout(folder: str) -> str:
    """Return `folder` as a path from the top of the repository that we are in."""
    here = Path.cwd().resolve()
    top = str(next((place for place in (here, *here.parents) if (place / ".git").exists()), here))
    location = os.path.realpath(folder)
    if not is_within(location, top):
        raise SourcetteError(f"{folder} is outside {top}; a GitHub job sees only its repository")
    relative = single_line(os.path.relpath(location, top).replace(os.sep, "/"))
    if "${{" in relative:
        raise SourcetteError(f"GitHub would read part of {folder} as an expression; rename it")
    return relative if relative == "." else f"./{relative}"
