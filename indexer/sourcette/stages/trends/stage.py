"""One run of the trends stage: record the present, then fill in what the past lacks."""

from collections.abc import Mapping, Sequence

from sourcette.stages.history.folders import folder_of, main_folders
from sourcette.stages.history.git import GitError, Repository, find_repository
from sourcette.stages.history.recording import clocks_of, iso_time
from sourcette.stages.trends.measures import (
    Scopes,
    Values,
    measure_files,
    measure_graph,
    source_lines,
)
from sourcette.stages.trends.past_owners import past_knowers, present_knowers
from sourcette.stages.trends.points import (
    MOST_POINTS,
    Point,
    affordable,
    choose_points,
    nearest_to_a_year_ago,
)
from sourcette.store.run import Run
from sourcette.store.writer import now

_MOST_MISSING = 0.02
"""The share of a tree's code that git may lack, if the tree is still to be measured."""
_MANY_FILES = 10_000
"""A project with more is not measured again for edits that are not committed."""


def reset(run: Run) -> None:
    """Delete nothing: a snapshot is a record, and its tree may be gone."""


def update(run: Run) -> None:
    head = run.recall("history.head")
    # The past is looked at again when a shallow clone is deepened, or the history has doubled.
    coverage = f"{run.recall('history.scope')} {_count_commits(run).bit_length()}"
    is_filled = head is None or run.recall("trends.filled") == coverage
    is_worth_measuring = _is_worth_measuring(run, head)
    if is_filled and not is_worth_measuring:
        return
    folders = main_folders(source_lines(run.db, run.project))
    if is_worth_measuring:
        _record_present(run, head, _scopes(folders, {}))
    if is_filled:
        return
    try:
        if repository := find_repository(run.project.root):
            _fill_past(run, repository, head, _scopes(folders, _later_names(run)))
            run.remember("trends.filled", coverage)
    except GitError as error:
        run.reporter.notice(f"cannot fill in the past of {run.project.name}: {error}")
        run.postpone()


def _count_commits(run: Run) -> int:
    sql = "SELECT coalesce(sum(commits), 0) FROM authors WHERE project = ?"
    return int(run.db.execute(sql, (run.project.name,)).fetchone()[0])


def _scopes(folders: Sequence[str], later_names: Mapping[str, str]) -> Scopes:
    """A file counts in the main folder that holds it, or that it was later moved to."""

    def scopes_of(path: str) -> tuple[str, ...]:
        folder = folder_of(path, folders) or folder_of(later_names.get(path, ""), folders)
        return (".", folder) if folder else (".",)

    return scopes_of


def _later_names(run: Run) -> dict[str, str]:
    return dict(
        run.db.execute(
            "SELECT DISTINCT path_then, path FROM commit_files"
            " WHERE project = ? AND path_then <> path ORDER BY path",
            (run.project.name,),
        )
    )


def _is_worth_measuring(run: Run, head: str | None) -> bool:
    if run.trigger == "schedule" or run.recall("trends.measured") != _occasion(head):
        return True
    sql = "SELECT total_files FROM files WHERE project = ? AND path = '.'"
    (files,) = run.db.execute(sql, (run.project.name,)).fetchone() or (0,)
    return (files or 0) <= _MANY_FILES


def _occasion(head: str | None) -> str:
    return head or now()[:10]


def _record_present(run: Run, head: str | None, scopes_of: Scopes) -> None:
    """A scheduled run's snapshot stays. Any other is replaced by the next of its commit or day."""
    values = measure_files(run.db, run.project, scopes_of, present_knowers(run))
    values |= measure_graph(run, scopes_of)
    with run.transaction():
        if run.trigger == "schedule":
            _store(run, now(), head, "schedule", values)
        else:
            time = run.recall("history.head_time") if head else now()
            run.db.execute(
                "DELETE FROM snapshots WHERE project = ?1 AND origin <> 'schedule'"
                " AND (sha = ?2 OR origin = 'run' AND substr(time, 1, 10) = substr(?3, 1, 10))",
                (run.project.name, head, time),
            )
            _store(run, time, head, "run", values)
        run.remember("trends.measured", _occasion(head))


def _store(run: Run, time: str, sha: str | None, origin: str, values: Values) -> None:
    run.db.execute(
        "DELETE FROM snapshots WHERE project = ? AND time = ? AND sha IS ?",
        (run.project.name, time, sha),
    )
    run.db.executemany(
        "INSERT INTO snapshots (project, time, sha, scope, measure, value, origin)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(run.project.name, time, sha, *key, values[key], origin) for key in sorted(values)],
    )


def _fill_past(run: Run, repository: Repository, head: str, scopes_of: Scopes) -> None:
    """Measure each point that has no snapshot near it. Each is committed as it is done."""
    points = choose_points(run, repository, head)
    wanted = _unmeasured(run, points, head)
    if not wanted:
        return
    from sourcette.stages.trends.revision_index import RevisionIndex

    knowers = past_knowers(run, (point.clock for point in wanted))
    with RevisionIndex(run.db, run.project, run.settings, repository, stop=run.stop) as past:
        present, *trees = (past.parsed_sizes(sha) for sha in (head, *(each.sha for each in points)))
        anchor = nearest_to_a_year_ago(points, clocks_of(run, [head])[head])
        chosen = affordable(present, trees, _count_commits(run), anchor)
        with_graph = {points[place] for place in chosen}
        lacking = 0
        for done, point in enumerate(wanted):
            run.progress("trends", done, len(wanted))
            past.move_to(point.sha)
            if len(past.missing) > _MOST_MISSING * past.read_count:
                lacking += 1
                continue
            values = measure_files(past.db, past.project, scopes_of, knowers[point.clock])
            if point in with_graph:
                past.build_graph()
                values |= measure_graph(Run(past.db, past.project, run.settings), scopes_of)
            with run.transaction():
                _store(run, iso_time(point.clock), point.sha, "past", values)
    run.remember("trends.lacking", lacking)
    if lacking:
        run.reporter.notice(
            f"git lacks the files of {lacking} of {len(points)} earlier points of "
            f"{run.project.name}, as in a partial clone, so its trends leave those out"
        )


def _unmeasured(run: Run, points: Sequence[Point], head: str) -> list[Point]:
    """Return the points that no snapshot covers, as one does after a rebuild or a stopped run."""
    rows = run.db.execute(
        "SELECT DISTINCT sha, CAST(strftime('%s', time) AS INTEGER) FROM snapshots"
        " WHERE project = ?",
        (run.project.name,),
    ).fetchall()
    measured = {sha for sha, _ in rows}
    planned = {head, *(point.sha for point in points)}
    others = [time for sha, time in rows if sha not in planned]
    step = (points[0].clock - points[-1].clock) / MOST_POINTS if points else 0
    return [
        point
        for point in points
        if point.sha not in measured and all(abs(point.clock - time) > step for time in others)
    ]
