"""The packages that projects import, and where their manifests disagree with the code.

The graph stage has judged every import and declaration (see `stages/graph/dependencies`). These
queries keep to the project's own code, and tell in their notices what could not be judged.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.coverage import blind_spots, unparsed_languages
from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.manifests.common.requirements import BUILD, DEVELOPMENT, DIRECT
from sourcette.stages.graph.table import LANGUAGES
from sourcette.store.projects import Project, built_stages, recall

NO_MANIFEST = "no manifest"
PARTLY_DECLARED = "partly declared"
NOT_CHECKED = "not checked"
_PACKAGE = {"package": str, "ecosystem": str}
_IS_FROM_OUTSIDE = "status NOT IN ('stdlib', 'published')"
_OWN_ROLES = ("source", "test", "config")
_SAMPLE_FOLDER = re.compile(
    r"(?:^|/)(?:_*(?:test[-_]?)?fixtures?_*|test[-_]?data|\{\{[^/]*)/"
    r"|(?:^|/)tests?/(?:.*/)?(?:cases|resources|samples|projects|apps|templates?)/"
    r"|(?:^|/)generators/(?:.*/)?templates/",
    re.IGNORECASE,
)
"""What lies in one is input for tests or for a generator, and is never installed."""
_MOST_NAMED = 3


class UndeclaredImport(NamedTuple):
    """An import of a package that none of the file's manifests supplies."""

    package: str
    ecosystem: str
    manifest: str | None
    path: str
    line: int | None
    is_test: bool
    deferred: bool
    doubt: str | None
    """Why it is no finding, if it is not."""

    @property
    def lack(self) -> tuple[str, str, str]:
        """What is missing from where. Imports with the same make one finding."""
        return self.package, self.ecosystem, self.manifest or ""


def unsupplied_imports(db: Connection, project: Project) -> list[UndeclaredImport]:
    """Return those of the project's own code, by path. The findings are those without a doubt."""
    rows = db.execute(
        "SELECT p.name, ecosystem, u.manifest, source, line, role = 'test', deferred,"
        " coalesce(doubt, alias, excuse) FROM _unsupplied u"
        " JOIN _imports USING (source_id, target_id) JOIN packages p ON p.id = target_id"
        " JOIN files f ON f.id = source_id"
        f" WHERE source_id BETWEEN ? AND ? AND role IN {_OWN_ROLES} ORDER BY source, line, p.name",
        project.ids,
    )
    found = [each for each in map(UndeclaredImport._make, rows) if not _is_sample(each.path)]
    # Once one file has made sure of an optional package, others import it when they need it.
    optional = {each.lack for each in found if each.doubt == doubts.GUARDED and not each.is_test}
    return [
        each._replace(doubt=each.doubt or doubts.GUARDED)
        if each.lack in optional and each.deferred
        else each
        for each in found
    ]


@needs("graph")
def undeclared_packages(db: Connection, projects: list[Project]) -> Table:
    """Return each package that is imported without a declaration, for each manifest that lacks it.

    `path` and `line` are of one import. Packages that only tests import come last.
    """
    columns = {
        **_PACKAGE,
        "importers": int,
        "only_in_tests": bool,
        "path": str,
        "line": int,
        "manifest": str,
    }
    imports = {project.name: unsupplied_imports(db, project) for project in projects}

    def undeclared(project: Project) -> list[tuple[object, ...]]:
        groups = defaultdict(list)
        for each in imports[project.name]:
            if not each.doubt:
                groups[each.lack].append(each)
        counts = {min(group, key=lambda e: e.is_test): len(group) for group in groups.values()}
        examples = sorted(counts, key=lambda e: (e.is_test, -counts[e], e.lack))
        return [
            (e.package, e.ecosystem, counts[e], bool(e.is_test), e.path, e.line, e.manifest)
            for e in examples
        ]

    notices = [
        _about(project, projects, notice)
        for project in projects
        for notice in undeclared_notices(db, project, imports[project.name])
    ]
    unseen = blind_spots(db, projects, _languages_with_manifests(db, projects))
    return per_project(projects, columns, undeclared, [*notices, *unseen])


def _languages_with_manifests(db: Connection, projects: list[Project]) -> set[str]:
    sql = "SELECT DISTINCT ecosystem FROM declarations WHERE project = ?"
    found = {name for project in projects for (name,) in db.execute(sql, (project.name,))}
    parsed = {language for language, (_, ecosystem) in LANGUAGES.items() if ecosystem in found}
    return parsed | found  # An ecosystem with no parsed language is named after its own.


def undeclared_notices(
    db: Connection, project: Project, imports: list[UndeclaredImport]
) -> list[str]:
    """Tell of the `unsupplied_imports` that were not judged."""
    listed = {each.package for each in imports if not each.doubt}
    doubtful = [
        (each.doubt, each.package)
        for each in imports
        if each.doubt not in (None, doubts.HOSTED, doubts.ONLY_TYPES) and each.package not in listed
    ]
    return _unjudged(db, project) or _by_reason(doubtful, "imported package", "not listed")


class _Declaration(NamedTuple):
    package: str
    ecosystem: str
    manifest: str
    line: int | None
    version: str | None
    scope: str
    importers: int
    usage: str
    reason: str | None


def _declarations(db: Connection, project: Project) -> list[_Declaration]:
    """Return what the project's own manifests ask for directly, the top manifests first."""
    rows = db.execute(
        f"SELECT {', '.join(_Declaration._fields)} FROM declarations d"
        " JOIN files f ON f.project = d.project AND f.path = manifest"
        f" WHERE d.project = ? AND scope IN {DIRECT}"
        " AND role NOT IN ('vendored', 'example', 'docs')",
        (project.name,),
    )
    found = [each for each in map(_Declaration._make, rows) if not _is_sample(each.manifest)]
    return sorted(found, key=lambda each: (each.manifest.count("/"), each.manifest, each.package))


@needs("graph")
def declared_packages(db: Connection, projects: list[Project]) -> Table:
    """Return what each manifest asks for, with its version and what is known of its use."""
    columns = {
        **_PACKAGE,
        "manifest": str,
        "line": int,
        "version": str,
        "scope": str,
        "importers": int,
        "usage": str,
        "reason": str,
    }
    notices = [_about(p, projects, notice) for p in projects for notice in _unjudged(db, p)]
    return per_project(projects, columns, lambda project: _declarations(db, project), notices)


@needs("graph")
def unimported_packages(db: Connection, projects: list[Project]) -> Table:
    """Return the packages that a manifest declares and nothing uses, top manifests first."""
    columns = {**_PACKAGE, "manifest": str, "line": int, "version": str, "development": bool}
    declared = {project.name: _declarations(db, project) for project in projects}

    def unimported(project: Project) -> list[tuple[object, ...]]:
        unused = (each for each in declared[project.name] if each.usage == "unused")
        return [
            (e.package, e.ecosystem, e.manifest, e.line, e.version, e.scope in (DEVELOPMENT, BUILD))
            for e in unused
        ]

    notices = [
        _about(project, projects, notice)
        for project in projects
        for notice in _unjudged(db, project) or _unused_notices(db, project, declared[project.name])
    ]
    return per_project(projects, columns, unimported, notices)


def _unused_notices(db: Connection, project: Project, declared: list[_Declaration]) -> list[str]:
    unchecked = [(e.reason or "", e.package) for e in declared if e.usage == "unchecked"]
    unparsed = unparsed_languages(db, project)
    sql = "SELECT language FROM files WHERE project = ? AND path = ? AND role != 'config'"
    for each in declared:
        if each.usage == "named" and unparsed and each.reason:
            place = (project.name, each.reason.rpartition(":")[0])
            row = db.execute(sql, place).fetchone()
            if row and row[0] in unparsed:
                unchecked.append((f"named in {row[0]} code, which is not parsed", each.package))
    sql = (
        "SELECT f.path, detail FROM skipped JOIN files f ON f.id = node WHERE node BETWEEN ? AND ?"
        " AND reason = 'malformed manifest' AND NOT is_test AND NOT is_vendored ORDER BY 1"
    )
    malformed = [row for row in db.execute(sql, project.ids) if not _is_sample(row[0])]
    notices = [f"{path} could not be read ({detail})" for path, detail in malformed[:_MOST_NAMED]]
    return notices + _by_reason(unchecked, "declared package", "not checked")


def _unjudged(db: Connection, project: Project) -> list[str]:
    if project.origin != "scan":
        return [f"{project.name} was imported ({project.origin}), so its manifests are not known"]
    if recall(db, project, "graph.suspects") is None and "graph" in built_stages(db, project):
        return ["an earlier release built this index, and did not check packages; index it again"]
    return []


def _by_reason(packages: Iterable[tuple[str, str]], noun: str, verdict: str) -> list[str]:
    """Return lines such as "2 declared packages not checked (a, b): the reason"."""
    names = defaultdict(set)
    for reason, package in packages:
        names[reason].add(package)
    notices = []
    for reason, some in sorted(names.items(), key=lambda item: (-len(item[1]), item[0])):
        shown = ", ".join(sorted(some)[:_MOST_NAMED]) + (", ..." if len(some) > _MOST_NAMED else "")
        notices.append(f"{counted(len(some), noun)} {verdict} ({shown}): {reason}")
    return notices


def _about(project: Project, projects: list[Project], notice: str) -> str:
    is_clear = len(projects) == 1 or notice.startswith(f"{project.name} ")
    return notice if is_clear else f"{project.name}: {notice}"


def _is_sample(path: str) -> bool:
    return bool(_SAMPLE_FOLDER.search(path))


@needs(optional=("graph",))
def imported_packages(db: Connection, projects: list[Project]) -> Table:
    """Return the packages in use, less the standard library, by how many files import each.

    `status` is `declared`; for one of the `undeclared_packages`, `undeclared`, or `partly declared`
    if another manifest has it; `optional` if its imports are guarded; `no manifest` if none
    governs them; or else `not checked`.
    """
    columns = {
        **_PACKAGE,
        "status": str,
        "importers": int,
        "manifest": str,
        "version": str,
        "development": bool,
    }
    sql = (
        "SELECT name, ecosystem, status, importers, manifest, version, development FROM packages"
        f" WHERE id BETWEEN ? AND ? AND {_IS_FROM_OUTSIDE} AND importers > 0"
        " ORDER BY importers DESC, name, ecosystem"
    )

    def imported(project: Project) -> list[tuple[object, ...]]:
        reasons = defaultdict(set)
        for each in unsupplied_imports(db, project):
            reasons[each.package, each.ecosystem].add(each.doubt)
        return [
            (
                *(name, ecosystem, _status(stored, ecosystem, reasons[name, ecosystem]), *rest),
                None if development is None else bool(development),
            )
            for name, ecosystem, stored, *rest, development in db.execute(sql, project.ids)
        ]

    return per_project(projects, columns, imported)


def _status(stored: str, ecosystem: str, reasons: set[str | None]) -> str:
    if None in reasons:
        return PARTLY_DECLARED if stored == "declared" else "undeclared"
    if stored == "declared":
        return stored
    if doubts.GUARDED in reasons:
        return "optional"
    # Headers and links are not declared anywhere, whatever build files a project has.
    has_none = doubts.NO_MANIFEST in reasons or ecosystem in ("c", "web")
    return NO_MANIFEST if has_none else NOT_CHECKED


@needs(optional=("graph", "analysis"))
def package_imports(db: Connection, projects: list[Project]) -> Table:
    """Return each import of one of the `imported_packages`."""
    columns = {**_PACKAGE, "path": str, "line": int, "community": str}
    sql = (
        "SELECT p.name, ecosystem, source, line, community FROM packages p"
        " JOIN _imports ON target_id = p.id JOIN files ON files.id = source_id"
        f" WHERE p.id BETWEEN ? AND ? AND {_IS_FROM_OUTSIDE} ORDER BY 1, 2, 3"
    )
    return per_project(projects, columns, lambda project: db.execute(sql, project.ids))


@needs(optional=("graph",))
def project_links(db: Connection, projects: list[Project]) -> Table:
    """Return which of these projects import a package that another of them publishes."""
    names = {project.name for project in projects}
    sql = (
        "SELECT target_project, target, count(*) FROM _imports"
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
