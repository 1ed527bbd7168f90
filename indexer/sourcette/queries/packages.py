"""The packages that projects import, and where their manifests disagree with the code."""

from sqlite3 import Connection

from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.store.projects import Project

NO_MANIFEST = "no manifest"
_PACKAGE = {"package": str, "ecosystem": str}

# Headers and links are not declared anywhere, whatever build files a project has.
_STATUS = f"""
CASE WHEN status = 'declared' THEN status
    WHEN status = 'undeclared' AND ecosystem NOT IN ('c', 'web') AND ecosystem IN
        (SELECT ecosystem FROM packages WHERE id BETWEEN ?1 AND ?2 AND manifest IS NOT NULL)
    THEN status
    ELSE '{NO_MANIFEST}' END
"""
_IS_FROM_OUTSIDE = "status NOT IN ('stdlib', 'published')"


@needs(optional=("graph",))
def imported_packages(db: Connection, projects: list[Project]) -> Table:
    """Return the packages in use, less the standard library, by how many files import each.

    `status` is `declared`, `undeclared`, or `no manifest` if the project has none for it.
    """
    columns = {**_PACKAGE, "status": str, "importers": int, "manifest": str}
    sql = (
        f"SELECT name, ecosystem, {_STATUS}, importers, manifest FROM packages"
        f" WHERE id BETWEEN ?1 AND ?2 AND {_IS_FROM_OUTSIDE} AND importers > 0"
        " ORDER BY importers DESC, name, ecosystem"
    )
    return per_project(projects, columns, lambda project: db.execute(sql, project.ids))


@needs(optional=("graph", "analysis"))
def package_imports(db: Connection, projects: list[Project]) -> Table:
    """Return each import of one of the `imported_packages`."""
    columns = {**_PACKAGE, "path": str, "line": int, "community": str}
    sql = (
        "SELECT p.name, ecosystem, source, line, community FROM packages p"
        " JOIN imports ON target_id = p.id JOIN files ON files.id = source_id"
        f" WHERE p.id BETWEEN ? AND ? AND {_IS_FROM_OUTSIDE} ORDER BY 1, 2, 3"
    )
    return per_project(projects, columns, lambda project: db.execute(sql, project.ids))


@needs(optional=("graph",))
def undeclared_packages(db: Connection, projects: list[Project]) -> Table:
    """Return the packages that are imported and in no manifest, each with one of its imports.

    Those that only tests import come last.
    """
    columns = {**_PACKAGE, "importers": int, "only_in_tests": bool, "path": str, "line": int}

    def undeclared(project: Project) -> list[tuple[object, ...]]:
        rows = []
        for id, *package, importers in db.execute(
            "SELECT id, name, ecosystem, importers FROM packages"
            f" WHERE id BETWEEN ?1 AND ?2 AND {_STATUS} = 'undeclared'"
            " ORDER BY importers DESC, name, ecosystem",
            project.ids,
        ).fetchall():
            first_import = db.execute(
                "SELECT role = 'test', source, line FROM imports JOIN files ON id = source_id"
                " WHERE target_id = ? ORDER BY 1, 2",
                (id,),
            ).fetchone()
            if first_import:
                only_in_tests, path, line = first_import
                rows.append((only_in_tests, (*package, importers, only_in_tests, path, line)))
        return [row for _, row in sorted(rows, key=lambda pair: pair[0])]

    return per_project(projects, columns, undeclared)


@needs(optional=("graph",))
def unimported_packages(db: Connection, projects: list[Project]) -> Table:
    """Return the packages that a manifest declares and no file imports, top manifests first."""

    def unimported(project: Project) -> list[tuple[str, str, str | None]]:
        # An import of a vendored package leads to its copy, and so is not counted as the package's.
        copies = db.execute(
            "SELECT DISTINCT directory || '/' FROM files WHERE id BETWEEN ? AND ? AND is_vendored"
            " AND EXISTS (SELECT 1 FROM imports WHERE target_id = files.id)",
            project.ids,
        ).fetchall()
        rows = db.execute(
            "SELECT name, ecosystem, manifest FROM packages WHERE id BETWEEN ? AND ?"
            " AND status = 'declared' AND importers = 0"
            " ORDER BY length(manifest) - length(replace(manifest, '/', '')), manifest, name",
            project.ids,
        )
        return [
            (name, ecosystem, manifest)
            for name, ecosystem, manifest in rows
            if not any(f"vendor/{name}/" in folder for (folder,) in copies)
        ]

    return per_project(projects, {**_PACKAGE, "manifest": str}, unimported)


@needs(optional=("graph",))
def project_links(db: Connection, projects: list[Project]) -> Table:
    """Return which of these projects import a package that another of them publishes."""
    names = {project.name for project in projects}
    sql = (
        "SELECT target_project, target, count(*) FROM imports"
        " WHERE source_id BETWEEN ? AND ? AND target_project IS NOT NULL GROUP BY 1, 2"
    )
    rows = [
        (project.name, used, package, importers)
        for project in projects
        for used, package, importers in db.execute(sql, project.ids)
        if used in names
    ]
    rows.sort(key=lambda row: (-row[3], row))
    return Table({"user": str, "used": str, "package": str, "importers": int}, rows)
