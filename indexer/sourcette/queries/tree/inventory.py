"""Lists with a row for every file, from which reports add up their figures."""

from collections.abc import Iterator
from sqlite3 import Connection

from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.graph import subsystems
from sourcette.stages.history import folders
from sourcette.stages.trends.measures import source_lines
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_CODE, IS_SOURCE, IS_TEST_CODE

_ROLE = f"""
CASE WHEN {IS_SOURCE} THEN 'code'
    WHEN {IS_TEST_CODE} THEN 'test'
    WHEN role IN ('generated', 'vendored') AND {IS_CODE}
        AND path NOT GLOB 'doc/*' AND path NOT GLOB 'docs/*' THEN role
    ELSE 'other' END
"""


@needs("files")
def inventory(db: Connection, projects: list[Project]) -> Table:
    """Return every file, in order of path.

    `role` is coarser than in the table `files`: `code` for the program itself; `test`,
    `generated` or `vendored` for other code; and `other` for everything else, which includes a
    generated documentation site.
    """
    columns = {
        "path": str, "folder": str, "language": str, "role": str, "lines": int, "bytes": int,
        "community": str, "pagerank": float,
    }  # fmt: skip
    sql = (
        f"SELECT path, directory, language, {_ROLE}, coalesce(lines, 0), size, community, pagerank"
        " FROM files WHERE id BETWEEN ? AND ? AND +kind = 'file' ORDER BY path"
    )
    return per_project(projects, columns, lambda project: db.execute(sql, project.ids))


@needs("files")
def main_folders(db: Connection, projects: list[Project]) -> Table:
    """Return the few folders by which each project's source is told, the largest first."""
    return per_project(
        projects, {"folder": str}, lambda each: zip(folders.main_folders(source_lines(db, each)))
    )


@needs(optional=("analysis",))
def central_files(db: Connection, projects: list[Project]) -> Table:
    """Return the first of each top-level community's key files."""

    def firsts(project: Project) -> Iterator[tuple[str, str]]:
        for listed in subsystems.within(db, project):
            if community := subsystems.named(db, project, listed["name"]):
                for file in subsystems.key_files(db, community, 1):
                    yield listed["name"], file["path"]

    return per_project(projects, {"community": str, "central_file": str}, firsts)


@needs("files")
def digests(db: Connection, projects: list[Project]) -> Table:
    """Return the digest of each file's content. Secrets and imported files have none."""
    sql = (
        "SELECT f.path, nullif(hex(digest), '') FROM files f JOIN _entries USING (id)"
        " WHERE id BETWEEN ? AND ? AND +kind = 'file'"
    )
    return per_project(projects, {"path": str, "digest": str}, lambda p: db.execute(sql, p.ids))


@needs(optional=("history",))
def commit_counts(db: Connection, projects: list[Project]) -> Table:
    """Return how many commits and authors each file that git knows has had."""
    sql = "SELECT path, commits, authors FROM history WHERE project = ?"
    columns = {"path": str, "commits": int, "authors": int}
    return per_project(projects, columns, lambda project: db.execute(sql, (project.name,)))


@needs()
def summaries(db: Connection, projects: list[Project], kind: str) -> Table:
    """Return the summary of each `file`, or of each `community`, that has one."""
    sql = "SELECT subject, semantic_summary, model FROM summaries WHERE project = ? AND kind = ?"
    columns = {"subject": str, "summary": str, "model": str}
    return per_project(projects, columns, lambda project: db.execute(sql, (project.name, kind)))
