"""The history stage: dates, churn and co-change from git."""

import hashlib
import os
import sqlite3
from contextlib import suppress
from typing import NamedTuple

from sourcette.stages.history.git import GitError, ask, in_repository, merge_base, resolve
from sourcette.stages.history.lineages import record_commits
from sourcette.stages.history.log import read_log
from sourcette.stages.history.tables import come_or_gone, rewrite_rows
from sourcette.store.membership import project_rows
from sourcette.store.projects import Project, recall
from sourcette.store.run import Run
from sourcette.store.sources import read_text

_TABLES = ("history", "co_changes", "_commits", "_lineages", "_touches")


class _Position(NamedTuple):
    head: str = ""
    basis: str = ""
    """What else the log depends on: the project's folder, a shallow clone's edge, the mailmap."""


def has_news(db: sqlite3.Connection, project: Project) -> bool:
    """Tell whether an attached project's history has moved since it was read."""
    try:
        return _position(project) != _stored_position(db, project)
    except GitError:
        return False


def update(run: Run) -> None:
    stale: set[str] = set()
    with run.transaction():
        try:
            stale = _catch_up(run)
        except GitError as error:
            run.reporter.notice(f"cannot read the history of {run.project.name}: {error}")
        if run.recall("history.paths") != (revision := run.recall("paths_revision", 0)):
            stale |= come_or_gone(run)
            run.remember("history.paths", revision)
        if stale:
            rewrite_rows(run, stale)


def _stored_position(db: sqlite3.Connection, project: Project) -> _Position:
    return _Position(*(recall(db, project, f"history.{key}", "") for key in _Position._fields))


def _position(project: Project) -> _Position:
    if (root := project.root) is None or not in_repository(root):
        return _Position()
    answer = ask(root, "rev-parse", "--show-prefix", "--show-cdup", "--git-path", "shallow")
    prefix, top, shallow = [*answer.split("\n"), "", ""][:3]
    if (head := resolve(root, "HEAD")) is None:
        return _Position()
    basis = hashlib.sha256(os.fsencode(prefix))
    for name in (shallow, top + ".mailmap"):
        with suppress(OSError):
            basis.update(read_text(os.path.join(root, name), 10_000_000))
    return _Position(head, basis.hexdigest())


def _catch_up(run: Run) -> set[str]:
    """Read the new commits, or all if history was rewritten, and return the paths touched."""
    now, before = _position(run.project), _stored_position(run.db, run.project)
    if now == before:
        return set()
    root = run.project.root or ""
    grown = now.basis == before.basis and merge_base(root, before.head, now.head) == before.head
    try:
        touched = _read(run, now.head, before.head if grown else None, exact_renames=False)
    except GitError:  # A partial clone lacks the contents that would show a file was edited too.
        touched = _read(run, now.head, before.head if grown else None, exact_renames=True)
    for key, value in now._asdict().items():
        run.remember(f"history.{key}", value)
    if now.head and not grown and ask(root, "rev-parse", "--is-shallow-repository") == "true":
        run.reporter.notice(
            f"{run.project.name} is a shallow clone, so its history is partial; "
            "`git fetch --unshallow` completes it"
        )
    return touched


def _read(run: Run, head: str, known: str | None, exact_renames: bool) -> set[str]:
    """Record commits. If git fails midway, what was stored before stays."""
    run.db.execute("SAVEPOINT history")
    try:
        if known is None:
            conditions = project_rows(run.project)
            for table in _TABLES:
                run.db.execute(
                    f"DELETE FROM {table} WHERE {conditions[table][0]}", conditions[table][1]
                )
        commits = read_log(run.project.root or "", head, known, exact_renames) if head else ()
        return record_commits(run, commits)
    except GitError:
        run.db.execute("ROLLBACK TO history")
        raise
