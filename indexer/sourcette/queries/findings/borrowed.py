"""Folders that hold a copy of someone else's library, though no path or setting says so.

Such a folder has a licence of its own and is none of the project's packages. Its unused parts and
its want of tests are not the project's to mend, so the lists leave it out.
"""

from sqlite3 import Connection

from sourcette.core.strings.units import counted
from sourcette.queries.findings.published import Published
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

_WITH_A_LICENCE = """
SELECT DISTINCT directory FROM files WHERE id BETWEEN ? AND ? AND directory <> '.'
    AND (role = 'docs' AND (name GLOB '*LICEN[CS]E*' OR name GLOB 'COPYING*') OR name = 'LICENSES')
ORDER BY 1
"""


@cached
def borrowed_folders(db: Connection, project: Project) -> tuple[str, ...]:
    """Return their paths, each ending in a slash. Most of the source is never taken for a copy."""
    published = Published(db, project)
    sql = f"SELECT path FROM files WHERE id BETWEEN ? AND ? AND {IS_SOURCE}"
    folders = [
        f"{folder}/"
        for (folder,) in db.execute(_WITH_A_LICENCE, project.ids)
        if not published.has_package_below(folder)
    ]
    paths = [path for (path,) in db.execute(sql, project.ids)] if folders else []
    return tuple(
        folder
        for folder in folders
        if 0 < sum(path.startswith(folder) for path in paths) < len(paths) / 2
    )


def borrowed_notices(db: Connection, projects: list[Project]) -> list[str]:
    return [
        f"{project.name}: left out {counted(len(folders), 'folder')} with a separate licence,"
        f" such as {folders[0]}"
        for project in projects
        if (folders := borrowed_folders(db, project))
    ]
