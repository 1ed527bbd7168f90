"""Windows of time, for `--since`. They count back from the newest commit, not from the clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection

from sourcette.core.errors import SourcetteError
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project, recall
from sourcette.store.value_lists import AMONG, listed

_AGE = re.compile(r"(\d{1,5}) ?(h|hours?|d|days?|w|weeks?|m|months?|y|years?)(?: ago)?")
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 365 / 12, "y": 365}
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].*)?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


@dataclass(frozen=True)
class Period:
    """The commits from a time on, or those that came after a revision."""

    start: str = ""
    shas: tuple[str, ...] | None = None

    def where(self) -> tuple[str, list[object]]:
        """Return a condition on `commits c`, and its values."""
        if self.shas is None:
            return "c.time >= ?", [self.start]
        return f"c.sha {AMONG}", [listed(self.shas)]


def newest_time(db: Connection, project: Project) -> str | None:
    """Return when the newest commit was written, passing over dates that lie after HEAD's."""
    sql = "SELECT max(time) FROM commits WHERE project = ? AND time <= ?"
    for latest in (recall(db, project, "history.head_time"), "9999-13"):
        (newest,) = db.execute(sql, (project.name, latest)).fetchone()
        if newest:
            return str(newest)
    return None


def days_before(time: str, days: float) -> str:
    moment = datetime.fromisoformat(time)
    return (moment - min(timedelta(days), moment - _EPOCH)).strftime(_FORMAT)


def last_days(db: Connection, project: Project, days: float) -> Period:
    newest = newest_time(db, project)
    return Period(days_before(newest, days)) if newest else Period()


def start_time(
    db: Connection, project: Project, since: str, clock: datetime | None = None
) -> str | None:
    """Return the time that an age or a date means, or None if `since` is neither.

    Given a `clock`, an age counts back from that, and not from the newest commit.
    """
    if age := _AGE.fullmatch(since.strip().lower()):
        days = int(age[1]) * _DAYS[age[2][0]]
        if clock is None:
            return last_days(db, project, days).start
        return days_before(clock.strftime(_FORMAT), days)
    return _utc(since) if _DATE.fullmatch(since) else None


def period_since(db: Connection, project: Project, since: str | None, location: str) -> Period:
    """Read an age such as `90d`, `6m` or `2y`, a date, or a git revision. None is all time."""
    if since is None:
        return Period()
    if (start := start_time(db, project, since)) is not None:
        return Period(start)
    from sourcette.stages.history.changes import attached_repository

    remedy = "--since takes an age such as 90d, 6m or 2y, a date such as 2024-01-31, or a revision"
    try:
        repository = attached_repository(project, Attachments(location), f"the revision {since!r}")
    except SourcetteError as error:
        raise SourcetteError(f"{error}; {remedy}") from None
    if (commit := repository.resolve(since)) is None:
        raise SourcetteError(f"{project.name} has no revision {since!r}; {remedy}")
    return Period(shas=tuple(repository.ask("rev-list", f"{commit}..HEAD", "--").split()))


def _utc(date: str) -> str:
    try:
        moment = datetime.fromisoformat(date)
        return (
            max(moment.replace(tzinfo=moment.tzinfo or UTC), _EPOCH)
            .astimezone(UTC)
            .strftime(_FORMAT)
        )
    except (ValueError, OverflowError):
        raise SourcetteError(f"{date!r} is not a date; write one as 2024-01-31") from None


def periods_since(
    db: Connection, projects: list[Project], since: str | None, location: str
) -> tuple[dict[Project, Period], list[str]]:
    """Return the period of each project that knows `since`, and a notice for each other one."""
    periods, failures = {}, []
    for project in projects:
        try:
            periods[project] = period_since(db, project, since, location)
        except SourcetteError as error:
            failures.append(str(error))
    if failures and not periods:
        raise SourcetteError(failures[0])
    return periods, failures
