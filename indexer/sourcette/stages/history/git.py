"""Running git so that it starts no program that a repository's config names.

Only commands that read objects are used. None reads the work tree or git's index, which is
where filters and fsmonitor come in, and every transport is refused, so nothing is fetched.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sourcette.core.errors import SourcetteError

_OVERRIDES = (
    *("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "protocol.allow=never"),
    *("log.showSignature=false", "log.follow=false", "mailmap.file=", "mailmap.blob="),
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_INHERITED = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES", "GIT_EXEC_PATH")
"""Others, such as the GIT_DIR that a hook is given, would point at another repository."""


class GitError(SourcetteError):
    """git is missing, or has refused."""


def in_repository(root: str) -> bool:
    """Tell, without running git, whether it is worth asking."""
    markers = (folder / ".git" for folder in (Path(root), *Path(root).parents))
    return any(os.path.isfile(marker) or os.path.isfile(marker / "HEAD") for marker in markers)


def ask(root: str, *arguments: str) -> str:
    return os.fsdecode(b"".join(stream(root, *arguments))).removesuffix("\n")


def stream(root: str, *arguments: str) -> Iterator[bytes]:
    """Yield the NUL-separated fields that git prints in the folder `root`."""
    if (program := shutil.which("git")) is None:
        raise GitError("git is not installed")
    command = [program, "--no-pager", "-C", root]
    command += [part for setting in _OVERRIDES for part in ("-c", setting)]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [*command, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=inherited | _ENVIRONMENT,
        ) as process,
    ):
        assert process.stdout is not None
        try:
            rest = b""
            while block := os.read(process.stdout.fileno(), 65536):
                *fields, rest = (rest + block).split(b"\0")
                yield from fields
            if process.wait():
                errors.seek(0)
                said = errors.read(2000).decode(errors="replace").splitlines()
                raise GitError(f"git says: {said[0] if said else 'no such object'}")
            if rest:
                yield rest
        finally:
            process.kill()


def resolve(root: str, revision: str) -> str | None:
    """Return the commit that `revision` names, if any. It is never read as an option."""
    if revision.startswith(("-", "^")) or not revision.isprintable():
        return None
    try:
        found = ask(root, "rev-parse", "--quiet", "--verify", revision + "^{commit}")
    except GitError:
        return None
    return found if found.isalnum() else None


def merge_base(root: str, first: str, second: str) -> str | None:
    """Return the latest commit that both have in their history, if any."""
    try:
        return ask(root, "merge-base", first, second)
    except GitError:
        return None
