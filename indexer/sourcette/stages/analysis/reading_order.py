"""What a newcomer should read first: the introduction, where programs start, where routes
are declared, and then the most central files, with the communities taking turns.

It depends on the lengths of files, so it is worked out at every sync. That is cheap, because
`reading_candidates` has stored what the graph contributes.
"""

import re
from collections import Counter

from sourcette.core.kinds.entry_points import LIBRARY
from sourcette.core.strings.units import counted
from sourcette.store.run import Run

LENGTH = 50
_INTRODUCTION = re.compile(
    r"(?:readme|architecture)(?:\.(?:md|markdown|rst|rdoc|txt|adoc|org))?", re.IGNORECASE
)
_HALF_WORTH_LINES = 300
"""A file of this length is worth half as much as an endless one that is used alike."""
_REPEAT = 0.75
"""What a file is worth for each one of its community that comes before it."""
_SHORTLIST = 2000
_MOST_ROUTE_FILES = 2
_FEWEST_ROUTES = 3


def store_reading_order(run: Run) -> None:
    reasons: dict[int, str] = {}
    for file, reason in (*_introductions(run), *_starts(run), *_route_files(run), *_cores(run)):
        reasons.setdefault(file, reason)
    rows = [
        (run.project.name, position, file, reason)
        for position, (file, reason) in enumerate(reasons.items(), 1)
    ]
    run.clear("_reading_order")
    run.db.executemany("INSERT INTO _reading_order VALUES (?, ?, ?, ?)", rows[:LENGTH])


def _introductions(run: Run) -> list[tuple[int, str]]:
    at_root = run.db.execute(
        "SELECT id, name FROM files WHERE project = ? AND directory = '.' AND +kind = 'file'"
        " ORDER BY lower(name) DESC, name",
        (run.project.name,),
    )
    return [(id, "introduces the project") for id, name in at_root if _INTRODUCTION.fullmatch(name)]


def _starts(run: Run) -> list[tuple[int, str]]:
    rows = run.db.execute(
        "SELECT file, entry_kind FROM _reading_candidates"
        " WHERE file BETWEEN ? AND ? AND entry_rank IS NOT NULL ORDER BY entry_rank",
        run.project.ids,
    )
    return [
        (file, "a library starts here" if kind == LIBRARY else "a program starts here")
        for file, kind in rows
    ]


def _route_files(run: Run) -> list[tuple[int, str]]:
    counts = run.db.execute(
        "SELECT file, count(*) FROM routes WHERE project = ? GROUP BY file ORDER BY 2 DESC, path",
        (run.project.name,),
    ).fetchall()
    least = max(_FEWEST_ROUTES, counts[0][1] / 2) if counts else 0
    return [
        (file, f"declares {counted(count, 'HTTP route')}")
        for file, count in counts[:_MOST_ROUTE_FILES]
        if count >= least
    ]


def _cores(run: Run) -> list[tuple[int, str]]:
    """Return the files that are worth most, with the communities taking turns."""
    # A file of an imported project may have no count of lines.
    lines = "coalesce(f.lines, 100)"
    shortlist = run.db.execute(
        f"SELECT file, f.community, users, importance * {lines} / ({lines} + {_HALF_WORTH_LINES})"
        " AS worth FROM _reading_candidates CROSS JOIN files f ON f.id = file"
        " WHERE file BETWEEN ? AND ? AND worth > 0 AND entry_rank IS NULL"
        f" ORDER BY worth DESC, path LIMIT {_SHORTLIST}",
        run.project.ids,
    )
    earlier: Counter[str] = Counter()
    ranked = []
    for file, community, users, worth in shortlist:
        reason = f"used by {counted(users, 'source file')}" if users else "one of the longer files"
        ranked.append((worth * _REPEAT ** earlier[community], file, reason))
        earlier[community] += 1
    ranked.sort(key=lambda entry: -entry[0])
    return [(file, reason) for _, file, reason in ranked]
