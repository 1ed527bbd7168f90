"""A GitHub Actions workflow."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import is_within
from sourcette.schedules.interval import cron_times
from sourcette.schedules.job import single_line
from sourcette.sync.registry.clones import remote_url, without_credentials

SHORTEST_MINUTES = 5
_FROM_VARIABLE = "${{ vars.SOURCETTE_REQUIREMENT }}"


def github_files(minutes: int, folders: Sequence[str], requirement: str | None) -> dict[str, str]:
    """With no `requirement` for pip, the workflow takes it from a repository variable."""
    if minutes < SHORTEST_MINUTES:
        raise SourcetteError("GitHub runs a job every 5 minutes at most; use --every 5m")
    values = {
        "times": cron_times(minutes),
        "folders": " ".join(shlex.quote(_in_checkout(folder)) for folder in folders) or ".",
        "requirement": json.dumps(requirement, ensure_ascii=False)
        if requirement
        else _FROM_VARIABLE,
    }
    template = Path(__file__).with_name("github.yml").read_text(encoding="utf-8")
    return {"sourcette.yml": re.sub(r"<<(\w+)>>", lambda slot: values[slot[1]], template)}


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


def own_requirement() -> str | None:
    """Return where this installation came from, if pip on another machine could get it there.

    Never the bare name: no package index has this project, so anyone could publish under it.
    """
    try:
        origin = json.loads(metadata.distribution("sourcette").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url, vcs = origin.get("url", ""), origin.get("vcs_info")
    if url.startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
        is_checkout = os.path.exists(os.path.join(folder, ".git"))
        url = (remote_url(folder) if is_checkout else None) or ""
        url = "git+" + re.sub(r"^(?:ssh://git@([^/:]+)/|git@([^/:]+):)", r"https://\1\2/", url)
    elif vcs:
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return without_credentials(url) if re.match(r"(\w+\+)?https://", url) else None
