"""Path arguments: from what a user types to a project and a path within it."""

import os
from collections.abc import Sequence

from sourcette.core.decoding import path_text
from sourcette.core.errors import SourcetteError
from sourcette.index import Index
from sourcette.queries.asking import list_projects
from sourcette.queries.paths import locate


def locate_path(index: Index, path: str, project: str | None) -> tuple[str, str | None]:
    """Return a path argument as the tables spell it, with its project if that is now known.

    A path that exists from the working directory, inside a project, means that file. So does an
    absolute one. Any other is taken as relative to a project's root, or as a package's name.
    """
    if os.path.exists(path) or os.path.isabs(path):
        with index.connect() as db:
            found = locate(list_projects(db, project), path)
        if found:
            return found.path, found.project.name
    return path_text(os.fsencode(path)), project


def locate_definition(index: Index, name: str, project: str | None) -> tuple[str, str | None]:
    """Do as `locate_path` for the path in `path::name` or `path:line`. Other names stay."""
    from sourcette.queries.graph.definitions import split_path

    path, rest = split_path(name)
    if not rest or not os.path.isfile(path):
        return path_text(os.fsencode(name)), project
    path, project = locate_path(index, path, project)
    return path + path_text(os.fsencode(rest)), project


def locate_paths(
    index: Index, paths: Sequence[str], project: str | None
) -> tuple[tuple[str, ...], str | None]:
    """Locate several paths, or definitions in them, which must all be in one project."""
    located = [
        (locate_path if os.path.exists(path) else locate_definition)(index, path, project)
        for path in paths
    ]
    owners = sorted({owner for _, owner in located if owner})
    if len(owners) > 1:
        raise SourcetteError(f"these paths are in {' and '.join(owners)}; ask about one project")
    return tuple(path for path, _ in located), owners[0] if owners else project


def project_here(index: Index) -> str | None:
    """Return the name of the project that holds the working directory, if one does."""
    with index.connect() as db:
        found = locate(list_projects(db), ".")
    return found.project.name if found else None
