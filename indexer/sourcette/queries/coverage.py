"""What the code graph could not see, said briefly and only where it bears on an answer.

- `coverage` is the table of what was read, for `status`, the overview and the reports.
- `blind_spots` gives the sentences that go beside an answer: code that was not parsed and that
  could refer to the subject, a cap, a graph that came from another tool.
- `unresolved_notices` tells of the uses of a name that were read but not understood.

Front ends show the sentences as they are. An answer that comes with none has looked everywhere.
`status` imports this module, so it loads nothing slow.
"""

from __future__ import annotations

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.store.projects import Project, outline_notice, partial_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from sqlite3 import Connection

_FAMILIES = (
    {"javascript", "typescript", "vue", "svelte", "astro", "coffeescript", "html"},
    {"css", "scss", "sass", "less", "vue", "svelte", "astro"},
    {"java", "kotlin", "scala", "groovy", "clojure"},
    {"csharp", "razor", "fsharp", "visualbasic"},
    {"c", "cpp", "objective-c", "cuda", "assembly", "yacc", "lex"},
    {"swift", "objective-c"},
    {"python", "jupyter", "cython"},
    {"ruby", "erb"},
    {"php", "twig"},
    {"elixir", "erlang"},
)
"""Languages whose files can name one another's definitions."""

_NOTABLE_SHARE = 0.02
"""Of a project's code files. A language with fewer is not mentioned beside an answer about the
whole project, unless it is akin to one that was parsed."""
_COPIES = "generated or vendored"
_MOST_NAMED = 3
_MOST_PROJECTS = 3

_READ_IN_VAIN = (
    "skipped s CROSS JOIN files f ON f.id = s.node WHERE s.node BETWEEN ? AND ?"
    " AND s.stage IN ('files', 'text', 'graph') AND s.path = f.path AND f.kind = 'file'"
    " AND s.reason <> 'malformed manifest'"
)


@needs("graph")
def coverage(db: Connection, projects: list[Project]) -> Table:
    """Return how much of each programming language was parsed, the commonest first."""
    columns = {"language": str, "files": int, "parsed": int, "refs": int, "unresolved": int}
    return per_project(projects, columns, lambda project: _code_languages(db, project))


def _code_languages(
    db: Connection, project: Project
) -> list[tuple[str, int, int, int, int | None]]:
    from sourcette.store.source_code import IS_CODE

    return db.execute(
        "SELECT language, files, parsed, refs, unresolved FROM coverage"
        f" WHERE project = ? AND {IS_CODE} ORDER BY files DESC, language",
        (project.name,),
    ).fetchall()


def coverage_summary(db: Connection, project: Project) -> str | None:
    """Return one line on what was parsed and resolved, or None if there is no code graph."""
    rows = _code_languages(db, project)
    if not rows or project.origin != "scan":
        return None
    _, *counts = zip(*rows, strict=True)
    files, parsed, resolved = map(sum, counts[:3])
    summary = f"parsed {parsed:,} of {counted(files, 'code file')}"
    if files > parsed:
        missed = {language: all_files - read for language, all_files, read, *_ in rows}
        # Else a few minified libraries would read as a part of the project's own language.
        for language, count in _skipped_copies(db, project):
            if language in missed:
                missed[language] -= count
                missed[_COPIES] = missed.get(_COPIES, 0) + count
        summary += f" (not {_by_language(missed)})"
    if resolved and has_all_references(db, project):
        summary += f"; resolved {resolved:,} of {resolved + sum(counts[3]):,} uses of names"
    return summary


def _skipped_copies(db: Connection, project: Project) -> list[tuple[str, int]]:
    """Return how many generated and vendored files of each language were not parsed."""
    return db.execute(
        f"SELECT language, count(DISTINCT f.id) FROM {_READ_IN_VAIN}"
        " AND (is_generated OR is_vendored) GROUP BY language",
        project.ids,
    ).fetchall()


def has_all_references(db: Connection, project: Project) -> bool:
    """Tell whether `refs` has every use of a name. Format 1 and other tools know only calls."""
    sql = "SELECT count(*), count(unresolved) FROM coverage WHERE project = ?"
    languages, with_counts = db.execute(sql, (project.name,)).fetchone()
    return project.origin == "scan" and bool(languages == with_counts)


def blind_spots(
    db: Connection, projects: Iterable[Project], languages: Collection[str | None] | None = None
) -> list[str]:
    """Return what hides uses of code in these `languages`, or of any code, in these projects."""
    spots = {project.name: _blind_spots(db, project, languages) for project in projects}
    several = len(spots) > 1
    affected = [name for name, found in spots.items() if found]
    notices = [
        f"{name}: {notice}" if several and not notice.startswith(f"{name} ") else notice
        for name in affected[:_MOST_PROJECTS]
        for notice in spots[name]
    ]
    if others := affected[_MOST_PROJECTS:]:
        more = counted(len(others), "more project")
        notices.append(f"some code of {more} was not read either; see `sourcette status`")
    return notices


def blind_spots_near(db: Connection, projects: list[Project], files: Iterable[int]) -> list[str]:
    """Return what hides uses of these files, each in its own project."""
    from sourcette.store.value_lists import AMONG, listed

    sql = f"SELECT DISTINCT project, language FROM files WHERE id {AMONG}"
    found = db.execute(sql, (listed(files),)).fetchall()
    owners = {owner for owner, _ in found}
    chosen = [project for project in projects if project.name in owners]
    return blind_spots(db, chosen, {language for _, language in found})


def import_notices(projects: Iterable[Project]) -> list[str]:
    """Say which of these projects have their graph from another tool."""
    return [
        f"{project.name} was imported ({project.origin}), so it has only that tool's edges"
        for project in projects
        if project.origin != "scan"
    ]


def outline_notices(
    db: Connection, projects: Iterable[Project], languages: Collection[str | None] = ("c",)
) -> list[str]:
    """Say which of these projects have only an outline of their C, if C is among `languages`."""
    notices = (outline_notice(db, project) for project in projects if "c" in languages)
    return [notice for notice in notices if notice]


def akin(languages: Iterable[str | None]) -> set[str]:
    """Return these languages and those whose files can refer to theirs."""
    known = {language for language in languages if language}
    return known.union(*(family for family in _FAMILIES if family & known))


def unparsed_languages(db: Connection, project: Project) -> dict[str, int]:
    """Return how many files there are of each language that is not parsed at all.

    Generated and vendored files are not counted.
    """
    sql = (
        "SELECT count(*) FROM files WHERE language = ? AND id BETWEEN ? AND ?"
        " AND NOT is_generated AND NOT is_vendored"
    )
    skipped = {language for _, language, _ in _skipped_files(db, project)}
    counts = {
        language: db.execute(sql, (language, *project.ids)).fetchone()[0]
        for language, _, parsed, *_ in _code_languages(db, project)
        if not parsed and language not in skipped
    }
    return {language: count for language, count in counts.items() if count}


def _skipped_files(db: Connection, project: Project) -> list[tuple[str, str, str]]:
    """Return the path, language and reason of each code file that could not be parsed."""
    from sourcette.store.source_code import IS_CODE

    return db.execute(
        f"SELECT f.path, language, min(reason) FROM {_READ_IN_VAIN} AND {IS_CODE}"
        " AND NOT is_generated AND NOT is_vendored AND reason <> 'minified' GROUP BY 1 ORDER BY 1",
        project.ids,
    ).fetchall()


def _blind_spots(
    db: Connection, project: Project, languages: Collection[str | None] | None
) -> list[str]:
    if project.origin != "scan":
        return import_notices([project])
    notices = [partial_notice(db, project)] if project.partial else []
    bearing = _main_languages(db, project) if languages is None else akin(languages)
    unparsed = {
        language: count
        for language, count in unparsed_languages(db, project).items()
        if language in bearing
    }
    if unparsed:
        files = "file is" if sum(unparsed.values()) == 1 else "files are"
        notices.append(f"{_by_language(unparsed)} {files} not parsed, so uses there are not seen")
    notices += outline_notices(db, [project], bearing)
    skipped = [
        (path, why) for path, language, why in _skipped_files(db, project) if language in bearing
    ]
    if skipped:
        path, reason = skipped[0]
        others = f" and {counted(len(skipped) - 1, 'more file')}" if len(skipped) > 1 else ""
        notices.append(f"{path} ({reason}){others} could not be parsed; see the table `skipped`")
    return notices


def _main_languages(db: Connection, project: Project) -> set[str]:
    """Return the languages that matter to the project as a whole: not its few build scripts."""
    rows = _code_languages(db, project)
    least = _NOTABLE_SHARE * sum(files for _, files, *_ in rows)
    parsed = akin(language for language, _, parsed, *_ in rows if parsed)
    return parsed | {language for language, files, *_ in rows if files >= max(least, 3)}


def _by_language(files: dict[str, int]) -> str:
    """Return a phrase such as "210 vue, 4 scss and 2 other"."""
    ranked = sorted(files.items(), key=lambda item: (-item[1], item[0]))
    parts = [f"{count:,} {language}" for language, count in ranked[:_MOST_NAMED] if count > 0]
    if rest := sum(count for _, count in ranked[_MOST_NAMED:] if count > 0):
        parts.append(f"{rest:,} other")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def why_unread(db: Connection, file: int) -> str | None:
    """Return why nothing is known of what this file uses, or None if it was parsed."""
    path, language, origin, parsed = db.execute(
        "SELECT path, f.language, origin, parsed FROM files f JOIN projects p ON p.name = f.project"
        " LEFT JOIN coverage c ON c.project = f.project AND c.language = f.language WHERE f.id = ?",
        (file,),
    ).fetchone()
    if origin != "scan":
        return None
    skipped = db.execute(f"SELECT reason FROM {_READ_IN_VAIN} ORDER BY 1", (file, file)).fetchone()
    if skipped:
        return f"{path} could not be parsed ({skipped[0]})"
    if not parsed:
        return f"{path} is not parsed, as {language or 'its language'} is not one that we read"
    return None


def unread_files(db: Connection, project: Project) -> dict[str, str]:
    """Return `why_unread` for each file of the project that was not parsed, by its path."""
    rows = db.execute(
        "SELECT id, path FROM files f WHERE id BETWEEN ? AND ? AND +kind = 'file' AND ("
        " NOT EXISTS (SELECT 1 FROM coverage c"
        "  WHERE c.project = f.project AND c.language = f.language AND parsed)"
        " OR id IN (SELECT node FROM skipped WHERE node BETWEEN ?1 AND ?2))",
        project.ids,
    )
    return {path: why for id, path in rows.fetchall() if (why := why_unread(db, id))}


def unresolved_notices(
    db: Connection,
    projects: Iterable[Project],
    names: Iterable[str],
    languages: Iterable[str | None],
) -> list[str]:
    """Tell of the uses of these names that got no target at all, not even a possible one."""
    bearing = akin(languages)
    notices = []
    for name in sorted(set(names)):
        counts = [
            count
            for project in projects
            for count, language in db.execute(
                "SELECT uses - possible, language FROM _unresolved u CROSS JOIN files ON id = file"
                " WHERE u.name = ? AND file BETWEEN ? AND ? AND uses > possible",
                (name, *project.ids),
            )
            if language in bearing
        ]
        if counts:
            uses, files = counted(sum(counts), "use"), counted(len(counts), "file")
            notices.append(
                f"{uses} of the name {name} in {files} could not be resolved;"
                " `sourcette grep -w` finds every mention"
            )
    return notices[:_MOST_NAMED]
