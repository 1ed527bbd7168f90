"""From the working directory and PATH arguments to folders of projects."""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.search.regex.search import Scope
from sourcette.store.locations import Location, locate, projects_below, relative_path
from sourcette.store.projects import list_projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from sourcette.search.regex.request import Request
    from sourcette.store.attachments import Attachments
    from sourcette.store.projects import Project


class Places(Record):
    scopes: list[Scope]
    others: list[str]
    """Arguments that are not folders of the index: files, ignored folders, missing paths."""
    as_asked: bool
    """The scopes are what ripgrep itself would walk, given the same arguments."""
    detached: bool = False
    """Some project among them has no folder here."""


def find_places(
    db: Connection, attachments: Attachments, request: Request, paths: list[str], everywhere: bool
) -> Places:
    """Return what to search: `paths`, or the working directory, or else every project."""
    chosen = list_projects(db, request.files.project)
    attached = [project for project in chosen if not attachments.obstacle(project)]
    if not paths and (everywhere or not locate(attached, ".")):
        on_disk = {project.id for project in attached}
        scopes = [_whole(project, project.id in on_disk, len(chosen) > 1) for project in chosen]
        return Places(scopes, [], as_asked=False, detached=len(attached) < len(chosen))
    scopes, others, as_asked = [], [], True
    for path in paths or [""]:
        if location := locate(attached, path):
            found = _inside(db, attached, request, path, location)
        else:
            # ripgrep would also walk what lies between the projects.
            found = [_scope_below(path, inner) for inner in projects_below(attached, path)]
            as_asked = as_asked and not found
        scopes += found
        if not found:
            others.append(path)
    return Places(scopes, others, as_asked)


def owner_of(db: Connection, path: str) -> Location:
    """Return where an existing path lies, or raise an error that says it is not indexed."""
    location = locate(list_projects(db), path)
    if location is None or not os.path.exists(path or "."):
        raise SourcetteError(f"{path or '.'} is not in an indexed project")
    return location


def with_target_located(db: Connection, request: Request) -> Request:
    """Return `request` with a `--dependents-of` that is on disk spelt as the tables spell it."""
    chosen = request.files
    if not chosen.dependents_of or not os.path.isfile(chosen.dependents_of):
        return request
    target = owner_of(db, chosen.dependents_of)
    if chosen.project not in (None, target.project.name):
        raise SourcetteError(
            f"{chosen.dependents_of} is in {target.project.name}, not in {chosen.project}; "
            "leave --project out"
        )
    located = chosen.replace(project=target.project.name, dependents_of=target.path)
    return request.replace(files=located)


def _prefix(path: str) -> bytes:
    return os.fsencode(os.path.join(path, ""))


def _scope_below(path: str, inner: Location) -> Scope:
    """Return the scope of a project that `projects_below(..., path)` found."""
    return Scope(inner.project, b"", _prefix(path) + inner.raw + b"/")


def _whole(project: Project, attached: bool, several: bool) -> Scope:
    """Return the scope of a whole project, with paths as seen from the working directory."""
    if not attached:
        return Scope(project, b"", os.fsencode(project.name + "/") if several else b"")
    try:
        way_there = relative_path(project.root or "", os.getcwd())
    except ValueError:  # On another drive.
        way_there = os.fsencode(project.root or "")
    return Scope(project, b"", way_there + b"/" if way_there else b"")


def _inside(
    db: Connection, projects: list[Project], request: Request, path: str, location: Location
) -> list[Scope]:
    """Return the scope of an indexed folder, and those of the projects nested in it."""
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ? AND kind = 'directory'"
    if location.raw and not db.execute(sql, (location.project.name, location.path)).fetchone():
        return []
    scopes = [Scope(location.project, location.raw, _prefix(path))]
    for inner in projects_below(projects, path):
        is_hidden = any(name.startswith(b".") for name in inner.raw.split(b"/"))
        if _walk_reaches(db, projects, inner.project) and (request.hidden or not is_hidden):
            scopes.append(_scope_below(path, inner))
    return scopes


def _walk_reaches(db: Connection, projects: list[Project], inner: Project) -> bool:
    """Tell whether the project around `inner` came to its root, and did not ignore that folder."""
    around = locate([project for project in projects if project != inner], inner.root or "")
    sql = "SELECT 1 FROM skipped WHERE project = ? AND path = ? AND reason = 'another project'"
    return bool(around and db.execute(sql, (around.project.name, around.path)).fetchone())
