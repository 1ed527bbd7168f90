"""Reading commits from git: first their headers, which is quick, then what each changed.

Nearly all the time goes into git's comparing of contents, so that is done for batches of
commits, several at once. What is read of a commit depends on no other commit.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sourcette.core.decoding import path_text
from sourcette.stages.history.git import GitError, GitTimeout, Repository

LAST_SECOND = 253_402_300_799
"""Of the year 9999: a commit may claim any date."""
_HEADER_FIELDS = ("%H", "%P", "%ct", "%at", "%aN", "%aE", "%s")
_WITH_LINES = ("--numstat", "-M", "-l1000")
_WITHOUT_CONTENTS = ("-M100%",)
_MOST_EXCLUDED = 100
"""Paths, which must fit on a command line."""


class Header(NamedTuple):
    sha: str
    parents: list[str]
    committed: int
    authored: int
    name: str
    address: str
    subject: str


@dataclass(slots=True)
class Change:
    status: str
    path: bytes
    renamed_from: bytes | None
    blobs: tuple[bytes, bytes]
    """Before and after; all zeros where the file was not there."""
    added: int | None = None
    deleted: int | None = None


@dataclass
class Diff:
    """What one commit changed."""

    changes: list[Change] = field(default_factory=list)
    incomplete: bool = False
    """git lacks some of the contents, so lines and inexact renames may be unknown."""


def read_headers(repository: Repository, revisions: Sequence[str], mailmap: bytes) -> list[Header]:
    """Return the commits that `git log REVISIONS` lists, each after its parents."""
    with tempfile.TemporaryDirectory() as folder:
        # A copy, so that git opens nothing in the project, and sees no BOM.
        with open(copy := os.path.join(folder, "mailmap"), "wb") as file:
            file.write(mailmap)
        fields = repository.fields(
            *("log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--no-notes"),
            *("--no-color", "--encoding=UTF-8", "--format=" + "%x00".join(_HEADER_FIELDS)),
            *(*revisions, "--"),
            config=[f"mailmap.file={copy}"],
        )
        texts = (value.decode(errors="replace") for value in fields)
        records = zip(*[texts] * len(_HEADER_FIELDS), strict=False)
        return [
            Header(sha, parents.split(), _seconds(committed), _seconds(authored), *rest)
            for sha, parents, committed, authored, *rest in records
        ]


def _seconds(text: str) -> int:
    return min(int(text), LAST_SECOND) if text.isdigit() else 0


def read_diffs(repository: Repository, headers: Sequence[Header]) -> dict[str, Diff]:
    """Return what each of these commits changed in the project's folder. A merge has nothing."""
    commits = [header for header in headers if len(header.parents) < 2]
    try:
        return _diff_tree(repository, [commit.sha for commit in commits], _WITH_LINES)
    except GitTimeout:
        raise
    except GitError:
        return _read_around_gaps(repository, commits)


def _read_around_gaps(repository: Repository, commits: Sequence[Header]) -> dict[str, Diff]:
    """Read commits of which git lacks some contents, as in a partial clone."""
    diffs = _diff_tree(repository, [commit.sha for commit in commits], _WITHOUT_CONTENTS)
    revisions = {sha for commit in commits for sha in (commit.sha, *commit.parents)}
    missing = missing_objects(repository, sorted(revisions))
    whole = []
    for sha, diff in diffs.items():
        if all(missing.isdisjoint(change.blobs) for change in diff.changes):
            whole.append(sha)
        else:
            diffs[sha] = _read_what_is_there(repository, sha, diff, missing)
    return diffs | _diff_tree(repository, whole, _WITH_LINES)


def _read_what_is_there(repository: Repository, sha: str, bare: Diff, missing: set[bytes]) -> Diff:
    lacking = [change for change in bare.changes if not missing.isdisjoint(change.blobs)]
    if len(lacking) == len(bare.changes) or len(lacking) > _MOST_EXCLUDED:
        return Diff(bare.changes, incomplete=True)
    paths = [path for change in lacking for path in (change.path, change.renamed_from) if path]
    rest = _diff_tree(repository, [sha], _WITH_LINES, excluded=paths)[sha]
    return Diff(rest.changes + lacking, incomplete=True)


def missing_objects(repository: Repository, commits: Sequence[str]) -> set[bytes]:
    """Return the contents that these commits' trees name and git does not have."""
    listing = repository.ask(
        *("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", "--stdin"),
        given=commits,
    )
    return {line[1:].encode() for line in listing.split("\n") if line.startswith("?")}


def pathspec(repository: Repository, path: bytes = b"", *, exclude: bool = False) -> str:
    """Return how git is told of exactly this path of the project, or of its whole folder."""
    magic = "top,literal,exclude" if exclude else "top,literal"
    return f":({magic}){repository.prefix}{os.fsdecode(path)}"


def _diff_tree(
    repository: Repository,
    shas: Sequence[str],
    options: Sequence[str],
    excluded: Sequence[bytes] = (),
) -> dict[str, Diff]:
    if not shas:
        return {}
    paths = [pathspec(repository, path, exclude=True) for path in excluded]
    if repository.prefix:
        options = [*options, f"--relative={repository.prefix}"]
        paths.append(pathspec(repository))
    fields = repository.fields(
        *("diff-tree", "--stdin", "-r", "--root", "-z", "--raw", "--no-abbrev", *options),
        *("--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "--", *paths),
        given=shas,
    )
    return {sha: Diff() for sha in shas} | _parse_diffs(fields)


def _parse_diffs(fields: Iterator[bytes]) -> dict[str, Diff]:
    """Read, for each commit, its id, a raw record for each file, and each file's line counts."""
    diffs: dict[str, Diff] = {}
    by_path: dict[bytes, Change] = {}
    diff = Diff()
    for item in fields:
        if item.startswith(b":"):
            _, _, before, after, status = item.split()
            renamed_from = next(fields) if status.startswith(b"R") else None
            change = Change(chr(status[0]), next(fields), renamed_from, (before, after))
            diff.changes.append(change)
            by_path[change.path] = change
        elif b"\t" in item:
            added, deleted, path = item.split(b"\t", 2)
            if not path:  # A rename, whose two names follow.
                next(fields)
                path = next(fields)
            if added != b"-":
                by_path[path].added, by_path[path].deleted = int(added), int(deleted)
        else:
            diff = diffs[path_text(item)] = Diff()
            by_path.clear()
    return diffs
