"""Where knowledge lies: who wrote what, whom to ask, and what rests on few or on those who left.

Figures about folders, communities and projects count the project's source, not its tests.
Bots are left out. Nothing here ranks people by how much they do.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import clean_path, needs, per_project
from sourcette.queries.past.history import at_or_below, history_notices, projects_with
from sourcette.queries.past.periods import days_before, last_days
from sourcette.stages.history.folders import folder_of, main_folders
from sourcette.stages.history.knowledge import ACTIVE_DAYS, KNOWING_SHARE, key_people, who_knows
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

GROUPINGS = ("project", "folder", "community", "file")
_PEOPLE_TO_ASK = 3
_WORTH_ASKING = 0.2
"""Of the standing of the first person to ask."""
_FEWEST_COMMITS = 10
"""A share of recent commits is one of at least so many, or one patch to quiet code would count
for as much as writing it."""


class RecentCommit(NamedTuple):
    sha: str
    author: str
    is_fix: bool


@dataclass(frozen=True)
class FileKnowledge:
    path: str
    community: str | None
    is_source: bool
    """Own code that is not a test."""
    lines: int
    held: dict[str, float]
    """The lines that each person wrote."""
    recent: set[RecentCommit]
    """By people, in the last year, bulk changes aside."""
    is_orphaned: bool
    """Those who wrote nearly all of it have left, and nobody has worked on it in the last year."""

    @property
    def knowers(self) -> frozenset[str]:
        return who_knows(self.held)

    @property
    def main_owner(self) -> str:
        return min(self.held, key=lambda author: (-self.held[author], author))


@cached
def active_people(db: Connection, project: Project, since: str | None = None) -> frozenset[str]:
    """Return the people who count as active today, or did at any time from `since` on."""
    sql = "SELECT name FROM authors WHERE project = ? AND NOT is_bot AND last_commit >= ?"
    start = days_before(since, ACTIVE_DAYS) if since else last_days(db, project, ACTIVE_DAYS).start
    return frozenset(name for (name,) in db.execute(sql, (project.name, start)))


@cached
def file_knowledge(db: Connection, project: Project, path: str = ".") -> list[FileKnowledge]:
    """Return each file at or below `path` that people wrote, in order of path."""
    inside, values = at_or_below("path", path)
    held: dict[str, dict[str, float]] = defaultdict(dict)
    sql = f"SELECT path, author, lines FROM owners WHERE project = ? AND {inside}"
    for name, author, lines in db.execute(sql, (project.name, *values)):
        held[name][author] = lines
    recent = _recent_by_file(db, project, path)
    active, found = active_people(db, project), []
    for name, community, is_source, lines in db.execute(
        f"SELECT path, community, {IS_SOURCE}, lines FROM files"
        f" WHERE project = ? AND {inside} ORDER BY path",
        (project.name, *values),
    ):
        if name in held:
            by_active = sum(count for author, count in held[name].items() if author in active)
            is_orphaned = by_active < KNOWING_SHARE * sum(held[name].values()) and not recent[name]
            about = name, community, bool(is_source), lines or 0
            found.append(FileKnowledge(*about, held[name], recent[name], is_orphaned))
    return found


def _recent_by_file(db: Connection, project: Project, path: str) -> dict[str, set[RecentCommit]]:
    inside, values = at_or_below("f.path", path)
    recent = defaultdict(set)
    for name, *commit in db.execute(
        "SELECT f.path, c.sha, c.author, is_fix FROM commits c"
        " JOIN commit_files f ON f.commit_id = c.id"
        " CROSS JOIN authors a ON a.project = c.project AND a.name = c.author"
        f" WHERE c.project = ?1 AND f.project = ?1 AND c.time >= ?2 AND {inside}"
        " AND NOT is_bulk AND NOT is_bot AND f.added + f.deleted IS NOT 0",
        (project.name, last_days(db, project, ACTIVE_DAYS).start, *values),
    ):
        recent[name].add(RecentCommit(*commit))
    return recent


def _what_counts(files: Sequence[FileKnowledge]) -> Sequence[FileKnowledge]:
    """Return the source among these files; or all, if it is a folder of tests or documents."""
    return [file for file in files if file.is_source] or files


@needs("history")
def authors(db: Connection, projects: list[Project]) -> Table:
    """Return everyone who has committed, the most recently active first, and bots last."""

    def rows_of(project: Project) -> Iterable[tuple[Any, ...]]:
        rows = db.execute(
            "SELECT name, is_bot, commits, first_commit, last_commit FROM authors"
            " WHERE project = ? ORDER BY is_bot, last_commit DESC, name",
            (project.name,),
        )
        active = active_people(db, project)
        return ((*row, row[0] in active) for row in rows)

    columns = {"name": str, "is_bot": bool, "commits": int, "first_commit": str}
    columns |= {"last_commit": str, "is_active": bool}
    return per_project(projects, columns, rows_of, history_notices(db, projects, people=True))


@needs("history", optional=("analysis",))
def owners(
    db: Connection, projects: list[Project], path: str | None = None, community: str | None = None
) -> Table:
    """Return who wrote a file, a folder, a community or the whole project; the largest share first.

    `files` counts those of which they are the main owner. `ask` is 1 for the first person to ask,
    up to 3, and else null: it weighs share and recent commits alike, among those still active.
    """
    path = clean_path(path or ".")
    chosen = _projects_with(db, projects, path, community)

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        files = [f for f in file_knowledge(db, project, path) if community in (None, f.community)]
        return [(path, *row) for row in _owner_rows(db, project, _what_counts(files))]

    columns = {"path": str, "author": str, "share": float, "lines": int, "files": int}
    columns |= {"recent_commits": int, "last_commit": str, "is_active": bool, "ask": int}
    return per_project(chosen, columns, rows_of, history_notices(db, chosen, people=True))


def _projects_with(
    db: Connection, projects: list[Project], path: str, community: str | None
) -> list[Project]:
    chosen = projects_with(db, projects, path)
    if community is None:
        return chosen
    sql = "SELECT 1 FROM files WHERE project = ? AND community = ?"
    chosen = [each for each in chosen if db.execute(sql, (each.name, community)).fetchone()]
    if not chosen:
        raise SourcetteError(
            f"no community is called {community!r}; the table communities has them"
        )
    return chosen


def whom_to_ask(
    db: Connection, project: Project, paths: Iterable[str], but_not: Collection[str] = ()
) -> list[str]:
    """Return up to three active people who know these files best, as for a review."""
    wanted = set(paths)
    files = [file for file in file_knowledge(db, project) if file.path in wanted]
    return _people_to_ask(files, active_people(db, project).difference(but_not))


def _people_to_ask(files: Sequence[FileKnowledge], active: frozenset[str]) -> list[str]:
    lines, commits = _lines_of(files), _recent_commits_of(files)
    all_lines, all_commits = sum(lines.values()), max(commits.total(), _FEWEST_COMMITS)
    standing = {
        author: lines.get(author, 0) / all_lines + commits[author] / all_commits
        for author in active.intersection([*lines, *commits])
    }
    best = sorted(standing, key=lambda author: (-standing[author], author))[:_PEOPLE_TO_ASK]
    return [author for author in best if standing[author] >= _WORTH_ASKING * standing[best[0]]]


def _owner_rows(
    db: Connection, project: Project, files: Sequence[FileKnowledge]
) -> list[tuple[Any, ...]]:
    lines, recent = _lines_of(files), _recent_commits_of(files)
    main = Counter(file.main_owner for file in files)
    total = sum(lines.values())
    share = {author: lines.get(author, 0) / total for author in {*lines, *recent}}
    active = active_people(db, project)
    asked = _people_to_ask(files, active)
    sql = "SELECT name, last_commit FROM authors WHERE project = ?"
    last_commit = dict(db.execute(sql, (project.name,)))
    return [
        (
            *(author, share[author], round(lines.get(author, 0)), main[author], recent[author]),
            *(last_commit[author], author in active),
            asked.index(author) + 1 if author in asked else None,
        )
        for author in sorted(share, key=lambda author: (-share[author], author))
    ]


def recent_commits(files: Iterable[FileKnowledge]) -> set[RecentCommit]:
    """Return the last year's commits to any of these files."""
    return {commit for file in files for commit in file.recent}


def _recent_commits_of(files: Iterable[FileKnowledge]) -> Counter[str]:
    return Counter(commit.author for commit in recent_commits(files))


def _lines_of(files: Iterable[FileKnowledge]) -> dict[str, float]:
    lines: dict[str, float] = defaultdict(float)
    for file in files:
        for author, held in file.held.items():
            lines[author] += held
    return lines


@needs("history", optional=("analysis",))
def knowledge(
    db: Connection,
    projects: list[Project],
    by: str = "project",
    path: str | None = None,
    community: str | None = None,
) -> Table:
    """Return how the knowledge of each `project`, `folder`, `community` or `file` is spread.

    Folders are those just below `path`, or by default the project's main ones. `key_people` are
    those without whom nobody would know most of the files, and `truck_factor` is their number.
    `orphaned` is the share of the lines that lie in files whose owners have left.
    """
    if by not in GROUPINGS:
        raise SourcetteError(f"cannot group by {by!r}; choose from {', '.join(GROUPINGS)}")
    below = clean_path(path or ".")
    chosen = _projects_with(db, projects, below, community)

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        files = [f for f in file_knowledge(db, project, below) if community in (None, f.community)]
        files = files if by == "file" else list(_what_counts(files))
        scope_of, groups = _grouping(by, files, path and below), defaultdict(list)
        for file in files:
            if (scope := scope_of(file)) is not None:
                groups[scope].append(file)
        active = active_people(db, project)
        rows = [(scope, *_spread(members, active)) for scope, members in groups.items()]
        return sorted(rows, key=lambda row: (-row[2], row[0]))

    columns: dict[str, Any] = {"scope": str, "files": int, "lines": int, "main_owner": str}
    columns |= {"share": float, "is_active": bool, "truck_factor": int, "key_people": list[str]}
    columns |= {"active_share": float, "orphaned": float, "recent_commits": int, "ask": list[str]}
    return per_project(chosen, columns, rows_of, history_notices(db, chosen, people=True))


@needs("history", optional=("analysis",))
def source_knowledge(db: Connection, projects: list[Project]) -> Table:
    """Return each source file with its main owner, and the active people who know it.

    Someone also counts as knowing it here if they have changed it in the last year.
    """

    def rows_of(project: Project) -> Iterable[tuple[Any, ...]]:
        active = active_people(db, project)
        for file in file_knowledge(db, project):
            if file.is_source:
                known_to = sorted(file.knowers & active | {each.author for each in file.recent})
                about = file.path, file.lines, file.community, file.main_owner
                yield *about, known_to, len(file.recent), file.is_orphaned

    columns: dict[str, Any] = {"path": str, "lines": int, "community": str, "main_owner": str}
    columns |= {"known_to": list[str], "recent_commits": int, "is_orphaned": bool}
    return per_project(projects, columns, rows_of)


@needs("history")
def recent_work(
    db: Connection, projects: list[Project], paths: Collection[str] | None = None
) -> Table:
    """Return the last year's commits and fixes by people to any of `paths`, or to any source."""

    def rows_of(project: Project) -> list[tuple[int, int]]:
        files = [file for file in file_knowledge(db, project) if file.is_source]
        commits = recent_commits(file for file in files if paths is None or file.path in paths)
        return [(len(commits), sum(commit.is_fix for commit in commits))]

    return per_project(projects, {"commits": int, "fixes": int}, rows_of)


def _grouping(
    by: str, files: Sequence[FileKnowledge], below: str | None
) -> Callable[[FileKnowledge], str | None]:
    if by == "project":
        return lambda file: below or "."
    if by == "community":
        return lambda file: file.community
    if by == "file":
        return lambda file: file.path
    if below is None:
        folders = main_folders({file.path: file.lines for file in files})
        return lambda file: folder_of(file.path, folders)
    depth = 0 if below == "." else below.count("/") + 1
    return lambda file: "/".join(file.path.split("/")[:-1][: depth + 1]) or "."


def _spread(files: Sequence[FileKnowledge], active: frozenset[str]) -> tuple[Any, ...]:
    held = _lines_of(files)
    owner, written = min(held, key=lambda author: (-held[author], author)), sum(held.values())
    key = key_people(file.knowers for file in files)
    lines = sum(file.lines for file in files)
    return (
        *(len(files), lines, owner, held[owner] / written, owner in active, len(key), key),
        sum(count for author, count in held.items() if author in active) / written,
        sum(file.lines for file in files if file.is_orphaned) / max(lines, 1),
        len(recent_commits(files)),
        _people_to_ask(files, active),
    )
