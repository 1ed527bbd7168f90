"""Making each project's digest: finding where the period starts, and collecting its changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import Project, list_projects
from sourcette.queries.coverage import blind_spots
from sourcette.queries.past.history import history_notices
from sourcette.queries.past.periods import Period, start_time
from sourcette.rules.checking import attached_projects, current_version, judge
from sourcette.rules.digest import activity, code
from sourcette.rules.digest.changes import KINDS, Change
from sourcette.rules.earlier import branch_point, earlier_version, repository_of
from sourcette.rules.reading import read_rules
from sourcette.rules.version import Version
from sourcette.stages.history.git import Repository
from sourcette.stages.history.recording import iso_time

if TYPE_CHECKING:
    from sourcette.queries.asking import Readable

_STAGES = ("graph", "history")
_COLUMNS = {
    "project": str, "section": str, "kind": str, "path": str, "line": int, "message": str,
}  # fmt: skip


@dataclass(frozen=True)
class Digest:
    project: str
    since: str = ""
    """The day on which the period starts, or the revision as it was given."""
    commits: int = 0
    changes: Sequence[Change] = ()
    """Those that matter most first."""
    notices: Sequence[str] = field(default_factory=list)
    error: str | None = None


def digest(
    indexes: Sequence[Readable], since: str, project: str | None = None, *, by_clock: bool = False
) -> list[Digest]:
    """Return a digest of each project. One that fails has an `error`, unless all of them do.

    `since` is an age, a date or a revision. An age counts back from the project's newest commit,
    or with `by_clock` from now.
    """
    digests = []
    for index in indexes:
        with index.connect() as db:
            projects = [each for each in list_projects(db, project) if project or each.root]
        for each in projects:
            try:
                digests.append(_digest_of(index, each, since, by_clock))
            except SourcetteError as error:
                digests.append(Digest(each.name, error=str(error)))
    if all(each.error for each in digests):
        raise SourcetteError(digests[0].error if digests else "no project has a folder to compare")
    return digests


def changes_table(digests: Sequence[Digest]) -> Table:
    rows = [
        (each.project, KINDS[change.kind], change.kind, change.path, change.line, change.sentence())
        for each in digests
        for change in each.changes
    ]
    return Table(_COLUMNS, rows, notices_of(digests))


def notices_of(digests: Sequence[Digest]) -> list[str]:
    """Return which projects have no digest, and then what the others could not see."""
    failures = [f"no digest of {each.project}: {each.error}" for each in digests if each.error]
    return [*failures, *dict.fromkeys(notice for each in digests for notice in each.notices)]


def _digest_of(index: Readable, project: Project, since: str, by_clock: bool) -> Digest:
    attached_projects(index, project.name)
    with current_version(index, project, _STAGES) as now:
        repository = repository_of(now)
        clock = datetime.now(UTC) if by_clock else None
        start = start_time(now.db, now.project, since, clock)
        notices = [*history_notices(now.db, [now.project]), *blind_spots(now.db, [now.project])]
        if start is None:
            base = branch_point(repository, since)
        elif not (base := _last_commit_before(repository, start)):
            base = repository.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
            notices.append(
                f"{project.name} has no commit before {start[:10]}; this is since its first"
            )
        shas = repository.ask("rev-list", "--no-merges", f"{base}..HEAD", "--").split()
        period = Period(shas=tuple(shas))
        changes = list(_code_changes(now, repository, base, notices))
        if start is None:
            changes += activity.review(now, period, base)
        begun = start or _time_of(repository, base)
        # When HEAD was committed: after a rebase, that can be long after it was written.
        ended = _time_of(repository, "HEAD")
        changes += [
            *activity.heated_hotspots(now, period, begun, ended),
            *activity.lost_owners(now, begun),
        ]
        condition, values = period.where()
        sql = f"SELECT count(*) FROM commits c WHERE project = ? AND {condition}"
        (commits,) = now.db.execute(sql, (project.name, *values)).fetchone()
    return Digest(project.name, start[:10] if start else since, commits, in_order(changes), notices)


def importance(change: Change) -> tuple[int, float]:
    return list(KINDS).index(change.kind), -change.weight


def in_order(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (importance(change), change.sentence()))


def _code_changes(
    now: Version, repository: Repository, base: str, notices: list[str]
) -> Iterator[Change]:
    with earlier_version(now, repository, base, _STAGES) as earlier:
        try:
            rules = read_rules(now.project.root or "")
            verdict = judge(now, rules, earlier) if rules else None
        except SourcetteError as error:  # A broken rule must not cost the rest of the news.
            notices.append(f"the rules were not checked: {error}")
            rules, verdict = [], None
        if verdict:
            yield from code.violations(rules, verdict)
        yield from code.cycles(now, earlier, rules, verdict)
        for compare in (code.tests, code.functions, code.packages, code.folder_dependencies):
            yield from compare(now, earlier)


def _last_commit_before(repository: Repository, time: str) -> str:
    """Along first parents, where a branch counts from the day on which it was merged."""
    return repository.ask("rev-list", "-1", "--first-parent", f"--before={time}", "HEAD", "--")


def _time_of(repository: Repository, commit: str) -> str:
    seconds = repository.ask("rev-list", "-1", "--timestamp", commit, "--").split()[0]
    return iso_time(int(seconds))
