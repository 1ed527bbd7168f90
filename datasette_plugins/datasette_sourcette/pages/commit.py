"""One commit: its files and, where the repository is attached, what it did to them."""

from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.permissions import SOURCE
from sourcette import SourcetteError
from sourcette.queries.past import history, revisions
from sourcette.queries.rows import Row

TABLES = (SOURCE, "history", "commits", "commit_files")
_FILES_PER_PAGE = 300


def build(request: PageRequest) -> Row:
    request.require("history", "commits", "commit_files")
    if "sha" not in request.arguments:
        raise PageError(400, "name a commit with ?sha=; the history lists them")
    paging = request.paging(_FILES_PER_PAGE)
    with request.index.connect() as db:
        projects = request.projects(db)
        try:
            commit = history.find_commit(db, projects, request.arguments["sha"])
        except SourcetteError as error:
            raise PageError(404, str(error)) from None
        own = [project for project in projects if project.name == commit["project"]]
        missing = None
        try:
            request.require(SOURCE)
            changes = list(revisions.diff(db, own, commit["sha"], request.location))
        except SourcetteError as error:
            missing = str(error)
            files = history.commit_files(db, own, commit["sha"])
            changes = [file | {"patch": None, "withheld": None} for file in files]
    return commit | {
        "changes": paging.of(changes),
        "missing": missing,
        **paging.neighbours(len(changes)),
    }
