"""From the working directory and PATH arguments to folders of projects."""

from __future__ import annotations

import os

from sourcette.core.decoding import path_text
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import is_within
from sourcette.core.record import Record
from sourcette.search.regex.search import Scope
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
    chosen = list_projects(db, request.files.project)
    attached = [project for project in chosen if not attachments.obstacle(project)]
    if not paths and not everywhere and (here := _inside(db, attached, request, "")):
        return Places(here, [], True)
    if not paths and (everywhere or not _holder(attached, os.getcwd())):
        on_disk = {project.id for project in attached}
        scopes = [_whole(p, p.id in on_disk, len(chosen) > 1) for p in chosen]
        return Places(scopes, [], False, len(attached) < len(chosen))
    places = Places([], [], True)
    for path in paths or [""]:
        if os.path.isdir(path) and not _holder(attached, os.path.realpath(path)):
            scopes = [_below(p, path) for p in attached if _is_below(p, os.path.realpath(path))]
            places = places.replace(as_asked=places.as_asked and not scopes)
        else:
            scopes = _inside(db, attached, request, path)
        places.scopes.extend(scopes)
        places.others.extend([] if scopes else [path])
    return places


def owner_of(db: Connection, path: str) -> tuple[Project, bytes]:
    """Return the project that holds a path on disk, and the path within it."""
    location = os.path.realpath(path)
    project = _holder(list_projects(db), location)
    if project is None or not os.path.exists(location):
        raise SourcetteError(f"{path or '.'} is not in an indexed project")
    return project, _relative(location, project.root or "")


def _holder(projects: list[Project], location: str) -> Project | None:
    holders = [p for p in projects if p.root and is_within(location, p.root)]
    return max(holders, key=lambda project: len(project.root or ""), default=None)


def _is_below(project: Project, location: str) -> bool:
    return project.root != location and is_within(project.root or "", location)


def _relative(location: str, start: str) -> bytes:
    return (
        b""
        if location == start
        else os.fsencode(os.path.relpath(location, start).replace(os.sep, "/"))
    )


def _prefix(path: str) -> bytes:
    return os.fsencode(os.path.join(path, ""))


def _below(project: Project, path: str) -> Scope:
    between = _relative(project.root or "", os.path.realpath(path))
    return Scope(project, b"", _prefix(path) + between + b"/")


def _whole(project: Project, attached: bool, several: bool) -> Scope:
    if not attached:
        return Scope(project, b"", os.fsencode(project.name + "/") if several else b"")
    try:
        between = _relative(project.root or "", os.getcwd())
    except ValueError:  # On another drive.
        between = os.fsencode(project.root or "")
    return Scope(project, b"", between and between + b"/")


def _inside(db: Connection, projects: list[Project], request: Request, path: str) -> list[Scope]:
    """Return the scope of an indexed folder, and those of the projects nested in it."""
    location = os.path.realpath(path)
    project = _holder(projects, location)
    if project is None:
        return []
    root = project.root or ""
    folder = _relative(location, root)
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ? AND kind = 'directory'"
    if folder and not db.execute(sql, (project.name, path_text(folder))).fetchone():
        return []
    scopes = [Scope(project, folder, _prefix(path))]
    nested = [inner for inner in projects if _is_below(inner, location)]
    sql = "SELECT 1 FROM skipped WHERE path = ? AND reason = 'another project' AND project = ?"
    for inner in nested:
        outer = _holder([p for p in projects if p is not inner], inner.root or "") or project
        listed = path_text(_relative(inner.root or "", outer.root or ""))
        hidden = b"/." in b"/" + _relative(inner.root or "", location)
        if db.execute(sql, (listed, outer.name)).fetchone() and (request.hidden or not hidden):
            scopes.append(_below(inner, path))
    return scopes
