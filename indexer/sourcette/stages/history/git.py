"""Running git so that it starts no program of the project's, and never hangs.

`find_repository` is the way in. It gives a `Repository`, whose commands run inside the `.git`
folder with no work tree and no index. That is where filters, attributes and fsmonitor come in,
so what git says of a commit depends on the commit alone. Every transport is refused, so nothing
is fetched. A git that stays silent for too long is stopped; one that keeps printing never is.
"""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import monotonic

from sourcette.core.errors import SourcetteError
from sourcette.core.programs import find_program, program_folders
from sourcette.core.record import Record

ANSWER_SECONDS = 20.0
"""How long git may take over a question that needs no work."""
SILENCE_SECONDS = 300.0
"""How long git may work, as on one huge commit, without printing anything."""

_OVERRIDES = (
    *("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "protocol.allow=never"),
    *("log.showSignature=false", "log.follow=false", "mailmap.file=", "mailmap.blob="),
    f"core.attributesFile={os.devnull}",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_INHERITED = ("GIT_CONFIG", "GIT_CEILING_DIRECTORIES")
"""Others, such as the GIT_DIR that a hook is given, would point at another repository."""


class GitError(SourcetteError):
    """git is missing, or has refused."""


class GitTimeout(GitError):
    """git was stopped, because it had been silent for too long."""


class Repository(Record):
    """The repository that a project lies in."""

    root: str
    """The project's folder."""
    git_folder: str
    common_folder: str
    """Where the objects are: for a linked work tree, the main one's `.git`."""
    top: str
    """The top of the work tree."""
    prefix: str
    """The way from `top` to `root`, with a closing slash; empty if they are the same."""
    head: str | None
    """None before the first commit, and if git cannot read the commit that HEAD names."""

    def output(
        self,
        *arguments: str,
        given: Iterable[str] = (),
        config: Sequence[str] = (),
        patience: float | None = None,
    ) -> Iterator[bytes]:
        """Yield what git prints, block by block. `given` are the lines of its input."""
        options = [part for setting in config for part in ("-c", setting)]
        options += ["-C", self.git_folder, "--git-dir=.", "--work-tree=."]
        no_index = {"GIT_INDEX_FILE": os.path.join(self.git_folder, "no index")}
        return _run(self.root, [*options, *arguments], patience or SILENCE_SECONDS, given, no_index)

    def fields(
        self, *arguments: str, given: Iterable[str] = (), config: Sequence[str] = ()
    ) -> Iterator[bytes]:
        """Yield the NUL-separated fields that git prints."""
        return _fields(self.output(*arguments, given=given, config=config))

    def ask(self, *arguments: str, given: Iterable[str] = ()) -> str:
        return os.fsdecode(b"".join(self.output(*arguments, given=given))).removesuffix("\n")

    def resolve(self, revision: str) -> str | None:
        """Return the commit that `revision` names, if any. It is never read as an option."""
        if revision.startswith(("-", "^")) or not revision.isprintable():
            return None
        found = self._ask_or_none("rev-parse", "--quiet", "--verify", revision + "^{commit}")
        return found if found and found.isalnum() else None

    def merge_base(self, first: str, second: str) -> str | None:
        """Return the latest commit that both have in their history, if any."""
        return self._ask_or_none("merge-base", first, second)

    def _ask_or_none(self, *arguments: str) -> str | None:
        try:
            return self.ask(*arguments)
        except GitTimeout:
            raise
        except GitError:
            return None

    def staged_entries(self) -> Iterator[bytes]:
        """Yield each entry of git's index below `root`, as `ls-files -t --stage` prints it."""
        arguments = ["-C", self.root, "ls-files", "-z", "-t", "--stage"]
        return _fields(_run(self.root, arguments, SILENCE_SECONDS))


def find_repository(root: str | None) -> Repository | None:
    """Return the repository that `root` lies in, if any. One that git refuses is a `GitError`."""
    if root is None or not in_repository(root):
        return None
    arguments = ["-C", root, "rev-parse", "--absolute-git-dir", "--git-common-dir"]
    arguments += ["--show-cdup", "--show-prefix", "--revs-only", "HEAD^{commit}"]
    answer = os.fsdecode(b"".join(_run(root, arguments, ANSWER_SECONDS)))
    git_folder, common, up, prefix, head = [*answer.split("\n"), "", "", ""][:5]
    real_root = os.path.realpath(root)
    return Repository(
        root=root,
        git_folder=git_folder,
        common_folder=os.path.normpath(os.path.join(real_root, common)),
        top=os.path.normpath(os.path.join(real_root, up)),
        prefix=prefix,
        head=head if head.isalnum() else None,
    )


def in_repository(root: str) -> bool:
    """Tell, without running git, whether it is worth asking."""
    marker, parent = os.path.join(root, ".git"), os.path.dirname(root)
    if os.path.isfile(marker) or os.path.lexists(os.path.join(marker, "HEAD")):
        return True
    return parent != root and in_repository(parent)


def _fields(blocks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        *fields, rest = (rest + block).split(b"\0")
        yield from fields
    if rest:
        yield rest


def _run(
    root: str,
    arguments: Sequence[str],
    patience: float,
    given: Iterable[str] = (),
    variables: Mapping[str, str] | None = None,
) -> Iterator[bytes]:
    settings = [part for setting in _OVERRIDES for part in ("-c", setting)]
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    environment |= _ENVIRONMENT | dict(variables or {})
    return run_git(root, [*settings, *arguments], environment, patience, given)


def run_git(
    root: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    patience: float,
    given: Iterable[str] = (),
) -> Iterator[bytes]:
    """Yield the output of a git from outside `root`, which finds no program inside it either.

    git is stopped after `patience` seconds in which it prints nothing, not even its progress.
    """
    if (program := find_program("git", outside=root)) is None:
        raise GitError("git is not installed (one inside the project is never run)")
    search = {
        "PATH": os.pathsep.join(program_folders(outside=root)),
        "NoDefaultCurrentDirectoryInExePath": "1",  # Windows would look in the current folder.
    }
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
        source.writelines(os.fsencode(line) + b"\n" for line in given)
        source.seek(0)
        try:
            process = subprocess.Popen(
                [program, "--no-pager", *arguments],
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**environment, **search},
            )
        except OSError as error:
            raise GitError(f"cannot start {program}: {error.strerror}") from None
        with process:
            yield from _watched_output(process, errors.fileno(), patience)
        if process.returncode:
            errors.seek(0)
            raise GitError(f"git says: {_complaint(errors.read().decode(errors='replace'))}")


def _complaint(said: str) -> str:
    """Pick the line that names the cause from what git printed, progress and all."""
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    causes = [line for line in lines if line.startswith(("fatal:", "error:", "ssh:"))]
    return (causes or lines or ["no such object"])[0].removeprefix("fatal: ")[:500]


def _watched_output(
    process: subprocess.Popen[bytes], errors: int, patience: float
) -> Iterator[bytes]:
    """Yield a process's output to its end. Only the time spent waiting for it counts."""
    assert process.stdout is not None
    waiting_since: float | None = None
    finished, timed_out = threading.Event(), threading.Event()

    def watch() -> None:
        said, said_at = 0, monotonic()
        while not finished.wait(patience / 10):
            now, since = monotonic(), waiting_since
            if (size := os.fstat(errors).st_size) > said:
                said, said_at = size, now
            if since is not None and now - max(since, said_at) > patience:
                timed_out.set()
                process.kill()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        waiting_since = monotonic()
        while block := os.read(process.stdout.fileno(), 1 << 20):
            waiting_since = None
            yield block
            waiting_since = monotonic()
        process.wait()
    finally:
        finished.set()
        process.kill()
        watcher.join()
    if timed_out.is_set():
        raise GitTimeout(
            f"git was stopped after {patience:g} seconds of silence; "
            "it may be waiting for a pipe, a lost network drive or a server"
        )
