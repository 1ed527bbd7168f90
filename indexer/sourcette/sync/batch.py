"""Syncing the projects of one index, and choosing which those are."""

import os
import sqlite3
from collections.abc import Sequence
from threading import Event

from sourcette.core.decoding import printable
from sourcette.core.errors import Cancelled, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.attachments import Attachments
from sourcette.store.connection import Reading, is_index
from sourcette.store.locations import real_path
from sourcette.store.membership import (
    KEPT_BY_REBUILD,
    add_project,
    empty_project,
    name_of_folder,
)
from sourcette.store.projects import (
    Project,
    list_projects,
    outline_notice,
    partial_notice,
    roots_below,
    select_projects,
    stored_root,
)
from sourcette.store.stamps import let_clock_tick
from sourcette.store.writer import now, transaction, writing
from sourcette.sync.options import SyncOptions, SyncSummary
from sourcette.sync.project import record_run, sync_project
from sourcette.sync.stages import chosen_stages

Target = tuple[str, str | None]
"""A folder, and the name for its project if the user gave one."""


def sync_index(
    index: str,
    targets: Sequence[Target],
    options: SyncOptions,
    reporter: Reporter,
    *,
    wait: bool = False,
    stop: Event | None = None,
) -> list[SyncSummary]:
    """Sync the folders given; with none, every project; with no project either, `.`.

    A project that fails has an `error` in its summary, and the others are still done.
    """

    def on_wait(holder: str) -> None:
        reporter.notice(f"{holder}; waiting")
        if stop and stop.is_set():
            raise Cancelled

    if targets and not os.path.exists(index) and all(_problem(folder) for folder, _ in targets):
        return [_failure(name or folder, options, _problem(folder)) for folder, name in targets]
    purpose = f"a {options.trigger} sync"
    with writing(index, purpose, on_wait if wait else None, reporter, mend=options.rebuild) as db:
        if not targets and not list_projects(db):
            targets = [(".", None)]
        projects, summaries = choose_projects(db, index, targets, options, reporter)
        let_clock_tick()
        for project in projects:
            summaries.append(sync_project(db, index, project, options, reporter, stop))
            if summaries[-1].partial:
                reporter.notice(partial_notice(db, project))
            if "graph" in summaries[-1].stage_ms and (outlined := outline_notice(db, project)):
                reporter.notice(outlined)
    return summaries


def choose_projects(
    db: sqlite3.Connection,
    index: str,
    targets: Sequence[Target],
    options: SyncOptions,
    reporter: Reporter,
) -> tuple[list[Project], list[SyncSummary]]:
    """Return the projects to sync, and a summary for each that cannot be."""
    attachments = Attachments(index)
    projects: dict[int, Project] = {}
    failures = []
    for folder, name in targets:
        try:
            project = enrol(db, attachments, folder, name)
            projects[project.id] = project
        except SourcetteError as error:
            failures.append(_failure(name or folder, options, str(error)))
    for project in [] if targets else list_projects(db):
        if (obstacle := attachments.obstacle(project)) is None:
            if project.origin != "scan" and _needs_own_graph(options):
                project = enrol(db, attachments, project.root or "", project.name)
            projects[project.id] = project
        elif project.root is None:
            reporter.notice(obstacle)
        else:
            failures.append(_failure(project.name, options, obstacle))
            record_run(db, failures[-1])
    if targets:
        # A project that holds a new one gives that subtree up.
        roots = {project.root for project in projects.values()}
        for outer in list_projects(db):
            holds = outer.root and not roots.isdisjoint(roots_below(db, outer.root))
            if outer.id not in projects and holds and not attachments.obstacle(outer):
                sync_project(db, index, outer, SyncOptions(only=("files",)), reporter)
    return list(projects.values()), failures


def _needs_own_graph(options: SyncOptions) -> bool:
    """Tell whether a run replaces an imported graph, which then makes way for a scanned one."""
    return options.rebuild or "graph" in chosen_stages(
        options.only, options.flags.get("skip", ("graph",))
    )


def enrol_folders(index: str, folders: Sequence[str], reporter: Reporter) -> None:
    """Make sure that the index exists and has these folders; with none and no project, `.`."""
    if problems := list(filter(None, map(_problem, folders))):
        raise SourcetteError(problems[0])
    if is_index(index):
        attachments = Attachments(index)
        with Reading(index) as db:
            known = {p.root for p in list_projects(db) if not attachments.obstacle(p)}
            if list_projects(db) and known.issuperset(map(real_path, folders)):
                return

    def on_wait(holder: str) -> None:
        reporter.notice(f"{holder}; waiting")

    with writing(index, "adding a project", on_wait, reporter) as db:
        for folder in folders or ["."]:
            enrol(db, Attachments(index), folder, None)


def enrol(
    db: sqlite3.Connection, attachments: Attachments, folder: str, name: str | None
) -> Project:
    """Return the project for `folder`, adding it if it is new, and attach the two."""
    if problem := _problem(folder):
        raise SourcetteError(problem)
    root = real_path(folder)
    project = next(iter(select_projects(db, "root = ?", stored_root(root))), None)
    if project and name not in (None, project.name):
        raise SourcetteError(
            f"{root} is indexed as {project.name!r}; to rename it, first run "
            f"`sourcette forget {project.name}`"
        )
    title = name or name_of_folder(root)
    namesake = None if project else next(iter(select_projects(db, "name = ?", title)), None)
    # A namesake with no folder here is this project, moved or copied from another machine.
    if namesake and not attachments.obstacle(namesake):
        raise SourcetteError(
            f"the name {title!r} is taken by {namesake.root}; choose another with --name"
        )
    project = project or namesake
    if project and (problem := attachments.emptied(project, root)):
        raise SourcetteError(problem)
    attachments.attach(root)
    with transaction(db):
        if project is None:
            return add_project(db, title, root)
        if project.origin != "scan":
            empty_project(db, project, keep=KEPT_BY_REBUILD)
        sql = "UPDATE projects SET root = ?, origin = 'scan' WHERE id = ?"
        db.execute(sql, (stored_root(root), project.id))
    return project.replace(root=root, origin="scan")


def _problem(folder: str) -> str | None:
    try:
        os.scandir(folder).close()
    except OSError as error:
        return f"cannot index {folder}: {error.strerror}; name a folder that you can read"
    return None


def _failure(name: str, options: SyncOptions, error: str | None) -> SyncSummary:
    return SyncSummary(printable(name), options.trigger, now(), error=error)
