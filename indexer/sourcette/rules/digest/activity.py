"""What the commits of a period say: where work gathers, who has left, and how to review it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from sourcette.core.strings.units import counted
from sourcette.queries.impact import impact
from sourcette.queries.past.hotspots import RECENT_DAYS, churn, hotspots
from sourcette.queries.past.people import active_people, file_knowledge, whom_to_ask
from sourcette.queries.past.periods import Period
from sourcette.rules.digest.changes import Change, Name, some
from sourcette.rules.version import Version

_HOTSPOTS = 20
_LEAST_COMMITS = 3
_TIMES_THE_USUAL_PACE = 2


def heated_hotspots(now: Version, period: Period, start: str, end: str) -> Iterator[Change]:
    """Tell of the top hotspots that changed at twice their pace in the rest of the year."""
    db, project = now.db, now.project
    span = datetime.fromisoformat(end) - datetime.fromisoformat(start)
    days = max(span.days, 1)
    if days >= RECENT_DAYS:
        return
    lately, this_year = churn(db, project, period), churn(db, project)
    for rank, path in enumerate(hotspots(db, [project]).column("path")[:_HOTSPOTS], 1):
        if path not in lately or path not in this_year:
            continue
        commits, fixes = lately[path].commits, lately[path].fixes
        others = max(this_year[path].recent_commits - commits, 0)
        usual = others * days / (RECENT_DAYS - days)
        if commits >= max(_LEAST_COMMITS, _TIMES_THE_USUAL_PACE * usual):
            mending = f" ({counted(fixes, 'fix', 'fixes')})" if fixes else ""
            words = [Name(path), f", hotspot number {rank}, had {commits:,} commits{mending}"]
            if others:
                words.append(f", {commits / usual:.0f} times its pace in the rest of the year")
            else:
                words.append(", and none in the rest of the year")
            yield Change("hotspot", words, path, weight=commits + fixes - usual)


def lost_owners(now: Version, start: str) -> Iterator[Change]:
    """Tell of the source that only people knew who counted as active then, and do not now."""
    db, project = now.db, now.project
    active_then, active = active_people(db, project, start), active_people(db, project)
    if not active_then - active:
        return
    left_behind = defaultdict(list)
    for file in file_knowledge(db, project):
        knowers = file.knowers
        if file.is_source and not knowers & active and knowers & active_then:
            left_behind[min(knowers & active_then)].append(file)
    for person, files in sorted(left_behind.items()):
        paths = [file.path for file in sorted(files, key=lambda file: -file.lines)]
        lines = sum(file.lines for file in files)
        words = [Name(person), " has not committed for a year, and was the last active owner of "]
        words += [*some(paths), f" ({counted(lines, 'line')})"]
        yield Change("owner left", words, paths[0], weight=lines)


def review(now: Version, period: Period, base: str) -> Iterator[Change]:
    """For a branch: the tests that its changes can reach, and who else knows the changed files."""
    db, project = now.db, now.project
    reached = impact(db, [project], (), base, location=now.index.location)
    for notice in reached.notices:
        now.index.reporter.notice(notice)
    own = [row for row in reached if row["project"] == project.name]
    for row in own:
        if row["is_test"]:
            yield Change("test to run", [Name(row["path"])], row["path"], weight=row["score"])
    condition, values = period.where()
    sql = f"SELECT DISTINCT author FROM commits c WHERE project = ? AND {condition}"
    authors = {author for (author,) in db.execute(sql, (project.name, *values))}
    changed = [row["path"] for row in own if row["distance"] == 0]
    for position, person in enumerate(whom_to_ask(db, project, changed, but_not=authors)):
        yield Change("reviewer", [Name(person)], weight=-position)
