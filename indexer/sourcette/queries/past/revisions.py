"""What only the repository can tell: who last changed each line, and what a commit did.

These run git, so the project must be attached. A file that holds secrets is withheld under every
name that it has had. Authors and subjects come from the index, never from git, so no address is
shown and pseudonyms hold.
"""

import os
import re
import tempfile
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from sqlite3 import Connection
from typing import Any

from sourcette.core.decoding import decode, path_text
from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.secrets import secret_test
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.files import entry
from sourcette.queries.past.history import commit_files, find_commit, history_notices
from sourcette.stages.history.changes import attached_repository
from sourcette.stages.history.git import GitError, Repository
from sourcette.stages.history.log import Change, pathspec, read_diffs, read_headers
from sourcette.stages.history.objects import blob_sizes
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project, project_secrets, recall
from sourcette.store.sources import Sources

_PATIENCE_SECONDS = 30.0
_MOST_FILES = 100
_MOST_CHANGED_LINES = 3000
_LARGEST_FILE = 2_000_000
_LARGEST_PATCH = 300_000
_BLAMED_RUN = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_PATCHED_BLOBS = re.compile(rb"^index (\w+)\.\.(\w+)", re.MULTILINE)


@needs("history")
def blame(db: Connection, projects: list[Project], path: str, location: str) -> Table:
    """Return the runs of a file's lines, as it is on disk, with the commit that last changed each.

    `sha` is null for lines that are not committed. The rest is null for those too, and for lines
    that a merge wrote. The commits of `.git-blame-ignore-revs` are looked through.
    """
    file = entry(db, projects, path)
    project = next(each for each in projects if each.name == file["project"])
    rows, line, about = [], 1, dict[str | None, tuple[Any, ...]]()
    sql = "SELECT author, time, subject FROM commits WHERE project = ? AND sha = ?"
    for sha, run in groupby(commit_of_each_line(db, project, file["path"], location)):
        if sha not in about:
            about[sha] = db.execute(sql, (project.name, sha)).fetchone() or (None, None, None)
        count = len(list(run))
        rows.append((project.name, line, count, sha, *about[sha]))
        line += count
    columns = {"project": str, "line": int, "count": int}
    columns |= dict.fromkeys(("sha", "author", "time", "subject"), str)
    return Table(columns, rows, history_notices(db, [project], people=True))


def commit_of_each_line(
    db: Connection, project: Project, path: str, location: str, start: str = ""
) -> list[str | None]:
    """Return the commit of each line. With a `start` time, git looks no further back."""
    repository = attached_repository(project, Attachments(location), "blame")
    source = Sources(db, location).read(project, path, _LARGEST_FILE)
    if source.content is None:
        raise SourcetteError(f"cannot blame {path}: {source.missing}")
    on_disk = _lines(source.content)
    sql = "SELECT e.path FROM files f JOIN _entries e USING (id) WHERE project = ? AND f.path = ?"
    name = repository.prefix + os.fsdecode(db.execute(sql, (project.name, path)).fetchone()[0])
    head = repository.resolve(recall(db, project, "history.head") or "HEAD") or "HEAD"
    if not repository.ask("--literal-pathspecs", "ls-tree", head, "--", name):
        return [None] * len(on_disk)
    committed = _lines(b"".join(repository.output("cat-file", "blob", f"{head}:{name}")))
    shas: list[str | None] = [None] * len(committed)
    ignored = recall(db, project, "history.ignored") or ""
    for sha, line, count in _BLAMED_RUN.findall(_blame(repository, head, name, ignored, start)):
        shas[int(line) - 1 : int(line) - 1 + int(count)] = [sha.decode()] * int(count)
    if committed == on_disk:
        return shas[: len(on_disk)]
    # git could compare with the disk itself, but would pass the file through the config's filters.
    moved: list[str | None] = [None] * len(on_disk)
    for old, new, count in SequenceMatcher(None, committed, on_disk).get_matching_blocks():
        moved[new : new + count] = shas[old : old + count]
    return moved


def _lines(content: bytes) -> list[str]:
    text = decode(content).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _blame(repository: Repository, head: str, name: str, ignored: str, start: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with open(listing := os.path.join(folder, "ignored"), "w", encoding="ascii") as file:
            file.writelines(f"{sha}\n" for sha in ignored.split())
        output = repository.output(
            *("blame", "--incremental", "--no-textconv", "--no-progress"),
            *("--no-ignore-revs-file", "--ignore-revs-file", listing),
            *([f"--since={start}"] if start else []),
            *(head, "--", name),
            patience=_PATIENCE_SECONDS,
        )
        return b"".join(output)


@needs("history")
def diff(db: Connection, projects: list[Project], sha: str, location: str) -> Table:
    """Return `commit_files`, each with its `patch` (from the first `@@`) or why `withheld`."""
    commit = find_commit(db, projects, sha)
    project = next(each for each in projects if each.name == commit["project"])
    repository = attached_repository(project, Attachments(location), "a commit's diff")
    if repository.resolve(commit["sha"]) is None:
        raise GitError(f"git no longer has {commit['sha'][:12]}; run `sourcette index`")
    headers = read_headers(repository, ["-1", commit["sha"]], b"")
    changes = read_diffs(repository, headers)[commit["sha"]].changes
    by_path = {path_text(change.path): change for change in changes}
    files = commit_files(db, [project], commit["sha"])
    withheld = {
        file["path_then"]: _reason_to_withhold(db, project, file, by_path.get(file["path_then"]))
        for file in files
    }
    shown = [by_path[path] for path, reason in withheld.items() if reason is None]
    patches = dict(_patches(repository, commit["sha"], shown[:_MOST_FILES]))
    rows = []
    for values, (path, reason) in zip(files.rows, withheld.items(), strict=True):
        patch = None if reason else patches.get(by_path[path].blobs)
        if patch is None and reason is None:
            reason = (
                "too large to show" if by_path[path] in shown[:_MOST_FILES] else "too many files"
            )
        rows.append((*values, patch, reason))
    return Table({**files.columns, "patch": str, "withheld": str}, rows)


def _reason_to_withhold(
    db: Connection, project: Project, file: dict[str, Any], change: Change | None
) -> str | None:
    names = db.execute(
        "SELECT DISTINCT named.path FROM _paths now CROSS JOIN _changes x ON x.today = now.id"
        " CROSS JOIN _paths named ON named.id IN (x.path, x.renamed_from)"
        " WHERE now.project = ? AND now.path = ?",
        (project.name, file["path"]),
    )
    is_secret = secret_test(project_secrets(db, project, attached=True))
    if any(is_secret(name.rpartition("/")[2]) for (name,) in names):
        return "files with this name usually hold secrets"
    if not file["is_indexed"] and os.path.lexists(os.path.join(project.root or "", file["path"])):
        return "this file is left out of the index"
    if change is None or change.added is None or change.deleted is None:
        return "binary, or git lacks its content"
    return "too large to show" if change.added + change.deleted > _MOST_CHANGED_LINES else None


def _patches(
    repository: Repository, sha: str, changes: list[Change]
) -> Iterator[tuple[tuple[bytes, bytes], str]]:
    """Yield the blobs before and after each change that is small enough, with its hunks."""
    blobs = [blob.decode() for change in changes for blob in change.blobs if blob.strip(b"0")]
    large = {blob for blob, size in blob_sizes(repository, blobs).items() if size > _LARGEST_FILE}
    small = [each for each in changes if large.isdisjoint(blob.decode() for blob in each.blobs)]
    names = [name for change in small for name in (change.path, change.renamed_from) if name]
    if not names:
        return
    output = repository.output(
        *("diff-tree", "-r", "-p", "-M", "--root", "--no-commit-id", "--full-index", "--no-color"),
        *("--no-ext-diff", "--no-textconv", "--submodule=short", sha, "--"),
        *(pathspec(repository, name) for name in names),
        patience=_PATIENCE_SECONDS,
    )
    yield from ((change.blobs, "") for change in small if change.added == change.deleted == 0)
    for section in b"".join(output).split(b"\ndiff --git "):
        header, mark, hunks = section.partition(b"\n@@ ")
        found = _PATCHED_BLOBS.search(header)
        if found and len(hunks) <= _LARGEST_PATCH:
            yield (found[1], found[2]), decode(mark[1:] + hunks).removesuffix("\n")
