"""What a map of a project is drawn from: how large each file and folder is, and what colours it.

A *measure* sizes things: `lines` of the project's own source, the `size` of all files, or their
`churn` in commits. A *trait* colours them. A folder has the sum of its files' measures, and of a
trait their commonest value or, if it is a number, their mean; each file weighs by its measure.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from sqlite3 import Connection
from typing import Any, NamedTuple

from sourcette.queries.past.hotspots import churn
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

_FILES = "FROM files WHERE id BETWEEN :first AND :last AND +kind = 'file'"
_MEASURES = {
    "lines": f"SELECT path, lines {_FILES} AND {IS_SOURCE} AND lines > 0",
    "size": f"SELECT path, size {_FILES} AND size > 0",
    "churn": "SELECT path, commits FROM history JOIN files USING (project, path)"
    " WHERE project = :name",
}
_TRAITS = {
    "community": f"SELECT path, community {_FILES} AND community IS NOT NULL",
    "complexity": f"SELECT path, complexity {_FILES} AND complexity IS NOT NULL",
    # Of each file's rows, the last one counts.
    "owner": "SELECT path, author FROM owners WHERE project = :name ORDER BY share, author DESC",
}


class Entry(NamedTuple):
    path: str
    is_folder: bool
    amount: int


def _by_path(db: Connection, project: Project, sql: str) -> dict[str, Any]:
    first, last = project.ids
    return dict(db.execute(sql, {"first": first, "last": last, "name": project.name}))


def _folders_above(path: str) -> Iterator[str]:
    """Yield the folder that holds `path`, then the one that holds that, up to `.`."""
    while path != ".":
        path = _parent(path)
        yield path


def _parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


@cached
def file_amounts(db: Connection, project: Project, measure: str) -> dict[str, int]:
    return _by_path(db, project, _MEASURES[measure])


@cached
def folder_contents(db: Connection, project: Project, measure: str) -> dict[str, list[Entry]]:
    """Return what is directly in each folder, for all that have some of the measure."""
    contents: defaultdict[str, list[Entry]] = defaultdict(list)
    for path, amount in sorted(file_amounts(db, project, measure).items()):
        contents[_parent(path)].append(Entry(path, False, amount))
    totals: Counter[str] = Counter()
    for folder, files in contents.items():
        amount = sum(file.amount for file in files)
        totals.update(dict.fromkeys([folder, *_folders_above(folder)], amount))
    for folder, amount in sorted(totals.items()):
        if folder != ".":
            contents[_parent(folder)].append(Entry(folder, True, amount))
    return dict(contents)


@cached
def traits(db: Connection, project: Project, measure: str, trait: str) -> Mapping[str, Any]:
    """Return the `community`, `owner`, `complexity` or recent `change` of files and folders."""
    amounts = file_amounts(db, project, measure)
    if trait == "change":
        changed = churn(db, project)
        known = {path: changed[path].recent_commits if path in changed else 0 for path in amounts}
        known = known if changed else {}
    else:
        known = _by_path(db, project, _TRAITS[trait])
    of_files = {path: known[path] for path in sorted(amounts) if path in known}
    directly: defaultdict[str, Counter[Any]] = defaultdict(Counter)
    for path, value in of_files.items():
        directly[_parent(path)][value] += amounts[path]
    weights: defaultdict[str, Counter[Any]] = defaultdict(Counter)
    for folder, values in directly.items():
        for holder in (folder, *_folders_above(folder)):
            weights[holder].update(values)
    return of_files | {folder: _typical(values) for folder, values in weights.items()}


@cached
def commonest(db: Connection, project: Project, measure: str, trait: str) -> list[str]:
    """Return the values of a trait that is a name, by how much of the measure their files have."""
    values, totals = traits(db, project, measure, trait), Counter[str]()
    for path, amount in file_amounts(db, project, measure).items():
        if path in values:
            totals[values[path]] += amount
    return [name for name, _ in totals.most_common()]


@cached
def last_changes(db: Connection, project: Project) -> Mapping[str, str]:
    """Return for each folder the time of the last commit to a file that it holds now."""
    sql = (
        "SELECT directory, max(last_change) FROM history JOIN files USING (project, path)"
        " WHERE project = :name GROUP BY directory"
    )
    latest: dict[str, str] = {}
    for folder, time in _by_path(db, project, sql).items():
        for holder in (folder, *_folders_above(folder)):
            latest[holder] = max(time, latest.get(holder, time))
    return latest


def _typical(weights: Counter[Any]) -> Any:
    [(commonest, _)] = weights.most_common(1)
    if isinstance(commonest, str):
        return commonest
    return sum(value * weight for value, weight in weights.items()) / weights.total()
