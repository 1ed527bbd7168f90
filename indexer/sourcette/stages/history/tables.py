"""Bringing the derived tables in line with the recorded commits and the indexed files."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from sourcette.core.batches import batches
from sourcette.stages.history.identities import Activity, Signature, group_people
from sourcette.stages.history.lineages import RecordedChange, Trail, follow_renames
from sourcette.stages.history.linked import leaders
from sourcette.stages.history.ownership import Holdings
from sourcette.stages.history.recording import Recorder
from sourcette.store.run import Run
from sourcette.store.value_lists import AMONG, listed

LARGEST_COMMIT = 30
"""Files. A larger commit is a sweep, and says nothing of what belongs together."""
FEWEST_SHARED = 2

_PATHS_AT_ONCE = 2000
_IS_INDEXED = (
    "EXISTS (SELECT 1 FROM files f"
    " WHERE f.project = _paths.project AND f.path = _paths.path AND +kind = 'file')"
)


def rewrite_authors(run: Run, recorder: Recorder) -> None:
    """Group signatures into people, and pass any change of name on to their commits."""
    db, project = run.db, run.project
    stale = listed(recorder.stale_signatures)
    db.execute(
        "UPDATE _signatures SET (commits, first_commit, last_commit) ="
        " (SELECT count(*), min(time), max(time) FROM _revisions CROSS JOIN commits USING (id)"
        f" WHERE signature = _signatures.id) WHERE id {AMONG}",
        [stale],
    )
    db.execute(f"DELETE FROM _signatures WHERE id {AMONG} AND commits = 0", [stale])
    activity, stored = {}, {}
    for id, author, is_bot, commits, first, last, *fields in db.execute(
        "SELECT id, author, author_is_bot, commits, first_commit, last_commit,"
        f" {', '.join(Signature._fields)} FROM _signatures WHERE id BETWEEN ? AND ?",
        project.ids,
    ):
        signature = Signature(*fields)
        activity[signature] = Activity(commits, first, last)
        stored[signature] = id, (author, is_bot)
    people = group_people(activity)
    run.clear("authors")
    db.executemany(
        "INSERT INTO authors (project, name, is_bot, commits, first_commit, last_commit)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        [(project.name, person.name, person.is_bot, *person.activity) for person in people],
    )
    renamed = []
    for person in people:
        for id, known_as in map(stored.__getitem__, person.signatures):
            if known_as != (person.name, person.is_bot):
                renamed.append((person.name, person.is_bot, id))
    db.executemany("UPDATE _signatures SET author = ?, author_is_bot = ? WHERE id = ?", renamed)
    of_renamed = f"(SELECT id FROM _revisions WHERE signature {AMONG})"
    values = [listed(id for _, _, id in renamed)]
    recorder.touch(f"revision IN {of_renamed}", values)
    author = (
        "(SELECT author FROM _revisions r JOIN _signatures s ON s.id = r.signature"
        " WHERE r.id = commits.id)"
    )
    db.execute(f"UPDATE commits SET author = {author} WHERE id IN {of_renamed}", values)
    db.execute(
        f"UPDATE commits SET author = {author} WHERE project = ? AND author = ''", [project.name]
    )


def come_or_gone(run: Run) -> set[int]:
    """Return the paths that have entered or left the index since their rows were written."""
    sql = f"SELECT id FROM _paths WHERE id BETWEEN ? AND ? AND is_indexed <> {_IS_INDEXED}"
    return {id for (id,) in run.db.execute(sql, run.project.ids)}


def rewrite_files(run: Run, stale: Collection[int]) -> None:
    """Rewrite all rows about these paths, and about any that a rename links to them."""
    families = _rename_families(run, stale)
    paths = [path for family in families for path in family]
    sql = f"UPDATE _paths SET is_indexed = {_IS_INDEXED} WHERE id {AMONG}"
    run.db.execute(sql, [listed(paths)])
    done = 0
    # A change is found by its `today`, which is always a path of its own family.
    for batch in batches(families, max_size=_PATHS_AT_ONCE, size_of=len):
        run.progress("history: files", done, len(paths))
        ids = [path for family in batch for path in family]
        _rewrite_families(run, ids)
        done += len(ids)
    _rewrite_co_changes(run, paths)


def _rename_families(run: Run, stale: Collection[int]) -> list[list[int]]:
    """Group the stale paths with all that renames link them to."""
    renames = run.db.execute(
        "SELECT renamed_from, path FROM _changes WHERE renamed_from BETWEEN ? AND ?",
        run.project.ids,
    )
    # A rename that was forgotten still links the changes that were filed under its new name.
    filed = run.db.execute(
        f"SELECT DISTINCT today, path FROM _changes WHERE today {AMONG} AND today <> path",
        [listed(stale)],
    )
    leader = leaders([*renames, *filed, *((path, path) for path in stale)])
    families: dict[int, list[int]] = {leader[path]: [] for path in stale}
    for path, its_leader in leader.items():
        if its_leader in families:
            families[its_leader].append(path)
    return list(families.values())


def recorded_changes(
    run: Run, condition: str, values: Sequence[object]
) -> Iterator[RecordedChange]:
    """Yield the changes that meet a condition, in an order that depends only on their commits."""
    rows = run.db.execute(
        "SELECT revision, x.path, renamed_from, today, status, x.added, x.deleted,"
        " CASE WHEN author_is_bot THEN NULL ELSE s.author END, time, clock, is_bulk, is_ignored"
        " FROM _changes x CROSS JOIN _revisions r ON r.id = revision"
        " CROSS JOIN commits c ON c.id = revision CROSS JOIN _signatures s ON s.id = r.signature"
        f" CROSS JOIN _paths p ON p.id = x.path WHERE {condition} ORDER BY clock, r.sha, p.path",
        values,
    )
    return map(RecordedChange._make, rows)


def _rewrite_families(run: Run, ids: list[int]) -> None:
    db, project, chosen = run.db, run.project.name, listed(ids)
    sql = f"SELECT id, path FROM _paths WHERE id {AMONG} AND is_indexed"
    indexed = dict(db.execute(sql, [chosen]))
    trails: dict[int, list[Trail]] = defaultdict(list)
    moved = []
    for trail in follow_renames(recorded_changes(run, f"today {AMONG}", [chosen]), indexed):
        trails[trail.today].append(trail)
        elsewhere = [change for change in trail.changes if change.today != trail.today]
        moved += [(trail.today, change.revision, change.path) for change in elsewhere]
    db.executemany("UPDATE _changes SET today = ? WHERE revision = ? AND path = ?", moved)
    for table in ("history", "owners"):
        db.execute(
            f"DELETE FROM {table} WHERE project = ?"
            f" AND path IN (SELECT path FROM _paths WHERE id {AMONG})",
            (project, chosen),
        )
    for id in indexed.keys() & trails.keys():
        _write_file(run, indexed[id], trails[id])


def _write_file(run: Run, path: str, trails: list[Trail]) -> None:
    changes = [change for trail in trails for change in trail.changes]
    times = {change.revision: change.time for change in changes}.values()
    people = {change.author for change in changes} - {None}
    run.db.execute(
        "INSERT INTO history (project, path, first_change, last_change, commits, authors)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (run.project.name, path, min(times), max(times), len(times), len(people)),
    )
    held = Counter[str]()
    for trail in trails:
        if not trail.is_displaced:
            held.update(Holdings(trail.changes).of_people())
    total = held.total()
    run.db.executemany(
        "INSERT INTO owners (project, path, author, share, lines) VALUES (?, ?, ?, ?, ?)",
        [
            (run.project.name, path, author, lines / total, round(lines, 1))
            for author, lines in held.items()
        ],
    )


def _rewrite_co_changes(run: Run, paths: list[int]) -> None:
    values = {"project": run.project.name, "ids": listed(paths)}
    ids = "(SELECT value FROM json_each(:ids))"
    stale = f"project = :project AND path IN (SELECT path FROM _paths WHERE id IN {ids})"
    for sql in (
        "DELETE FROM co_changes WHERE project = :project"
        f" AND (path, other) IN (SELECT other, path FROM co_changes WHERE {stale})",
        f"DELETE FROM co_changes WHERE {stale}",
        "INSERT INTO co_changes (project, path, other, commits)"
        " SELECT :project, a.path, b.path, count(DISTINCT c.id)"
        " FROM _paths a CROSS JOIN _changes mine ON mine.today = a.id"
        " CROSS JOIN commits c ON c.id = mine.revision"
        f" AND c.files <= {LARGEST_COMMIT} AND NOT c.is_bulk"
        " CROSS JOIN _changes theirs ON theirs.revision = c.id AND theirs.today <> a.id"
        " CROSS JOIN _paths b ON b.id = theirs.today AND b.is_indexed"
        f" WHERE a.id IN {ids} AND a.is_indexed"
        f" GROUP BY a.id, b.id HAVING count(DISTINCT c.id) >= {FEWEST_SHARED}",
        "INSERT OR IGNORE INTO co_changes (project, path, other, commits)"
        f" SELECT project, other, path, commits FROM co_changes WHERE {stale}",
    ):
        run.db.execute(sql, values)
