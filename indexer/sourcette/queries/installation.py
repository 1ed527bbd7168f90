"""Where this installation of sourcette came from."""

import json
import os
import re
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sourcette.sync.registry.clones import remote_url, without_credentials

_SSH_ADDRESS = re.compile(r"^(?:ssh://git@([^/:]+)/|git@([^/:]+):)")


def own_requirement() -> str | None:
    """Return what pip on another machine could install this from, if there is such an address.

    Never the bare name: no package index has this project, so anyone could publish under it.
    """
    try:
        origin = json.loads(metadata.distribution("sourcette").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url, vcs = origin.get("url", ""), origin.get("vcs_info")
    if url.startswith("file:"):
        url = _origin_of(url2pathname(urlsplit(url).path))
    elif vcs:
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return without_credentials(url) if re.match(r"(\w+\+)?https://", url) else None


def _origin_of(folder: str) -> str:
    """Return a checkout's `origin` as pip spells it, over HTTPS; or nothing."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return ""
    return "git+" + _SSH_ADDRESS.sub(r"https://\1\2/", remote_url(folder) or "")
