"""Git URLs, cloned into the user's cache."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import cache_folder
from sourcette.stages.history.git import SILENCE_SECONDS, run_git
from sourcette.store.lock import Lock

_URL = re.compile(r"(?:https?|ssh|git|file)://.|(?:\w[\w.-]*@)?\w[\w.-]+:[^:\\]", re.IGNORECASE)
_CONFIGURATION = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.autocrlf=false",  # The same bytes on every machine of a cluster.
    "gc.autoDetach=false",
    "http.lowSpeedLimit=1",  # A server that stalls must not hang a scheduled job.
    "http.lowSpeedTime=60",
)
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
"""Set inside a git hook, where they would turn our commands on that hook's repository."""


def is_git_url(source: str) -> bool:
    return bool(_URL.match(source))


def without_credentials(text: str) -> str:
    return re.sub(r"(?i)(https?://)[^/\s]*@", r"\1", text)


def repository_name(url: str) -> str:
    name = re.split(r"[/:\\]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"[^\w.+-]", "_", name).strip(".") or "repository"


def clone_folder(url: str) -> str:
    """Return where `url` is checked out. The folder above it belongs to this URL alone."""
    key = hashlib.sha256(os.fsencode(without_credentials(url))).hexdigest()[:16]
    return os.path.join(os.path.realpath(cache_folder()), "clones", key, repository_name(url))


def clone_url(folder: str) -> str | None:
    """Return the URL that `folder` is our clone of, if it is one."""
    if os.path.basename(os.path.dirname(os.path.dirname(folder))) != "clones":
        return None
    url = remote_url(folder)
    return url if url and clone_folder(url) == folder else None


def remote_url(folder: str) -> str | None:
    try:
        return _git(folder, "config", "remote.origin.url")
    except SourcetteError:
        return None


def head_commit(folder: str) -> str | None:
    try:
        return _git(folder, "rev-parse", "--verify", "HEAD")
    except SourcetteError:
        return None


@contextmanager
def checkout(url: str, commit: str | None = None) -> Iterator[str]:
    """Fetch `url`, and yield its clone at `commit` or the default branch, held against others."""
    folder = clone_folder(url)
    lock = Lock(folder + ".lock")
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        while not lock.acquire("fetching"):
            time.sleep(0.1)
    except OSError as error:
        raise SourcetteError(
            f"cannot clone into {folder}: {error.strerror}; "
            "set XDG_CACHE_HOME to a folder that you can write to"
        ) from None
    try:
        _update(url, folder, commit)
        yield folder
    finally:
        lock.release()


def _update(url: str, folder: str, commit: str | None) -> None:
    home, git_folder = os.path.dirname(folder), os.path.join(folder, ".git")
    try:
        if os.path.isdir(git_folder) and head_commit(folder):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(git_folder, "index.lock"))  # Left by a killed run.
            _git(folder, "config", "remote.origin.url", url)
            _git(
                folder,
                "fetch",
                "--progress",
                "--no-tags",
                "--no-recurse-submodules",
                "origin",
                "HEAD",
            )
            latest = "FETCH_HEAD"
        else:
            shutil.rmtree(folder, ignore_errors=True)
            options = ("--progress", "--no-tags", "--single-branch", "--no-checkout", "--template=")
            _git(home, "clone", *options, "--origin=origin", "--", url, folder)
            latest = "HEAD"
            if not head_commit(folder):
                raise SourcetteError("its default branch has no commits")
        _git(folder, "reset", "--quiet", "--hard", commit or latest, "--")
    except SourcetteError as error:
        raise SourcetteError(
            without_credentials(f"cannot fetch {url}: {error}; check that `git clone` can reach it")
        ) from None


def _git(folder: str, *arguments: str) -> str:
    environment = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
    environment |= {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
        # A damaged clone must not pass for a folder of a repository that holds the cache.
        "GIT_CEILING_DIRECTORIES": os.path.realpath(cache_folder()),
    }
    settings = [word for setting in _CONFIGURATION for word in ("-c", setting)]
    output = run_git(folder, ["-C", folder, *settings, *arguments], environment, SILENCE_SECONDS)
    return os.fsdecode(b"".join(output)).strip()


def remove_clone(url: str) -> None:
    shutil.rmtree(os.path.dirname(clone_folder(url)), ignore_errors=True)
