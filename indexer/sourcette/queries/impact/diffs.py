"""The definitions that differ from a git revision, and who still uses those that are gone."""

import difflib
import re
from collections.abc import Iterator
from sqlite3 import Connection

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.languages import language_of
from sourcette.queries.coverage import akin
from sourcette.queries.impact.change import Change
from sourcette.queries.lookup import file_id
from sourcette.stages.history.changes import changes_since
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project
from sourcette.store.sources import Sources
from sourcette.store.value_lists import AMONG, listed

_MOST_FILES_COMPARED = 300
"""In a larger diff, every definition of a changed file counts as changed."""
_MOST_LINES_COMPARED = 5_000
"""Between a file's first and last difference. Beyond that, all those lines count as changed."""


def add_diffs(
    db: Connection, projects: list[Project], revision: str, location: str, change: Change
) -> None:
    """Add the changes of each project that knows `revision`; it is an error if none does."""
    attachments, sources = Attachments(location), Sources(db, location)
    failures = []
    for project in projects:
        try:
            diff = changes_since(db, project, revision, attachments)
        except SourcetteError as error:
            failures.append(str(error))
            continue
        change.deleted += [(project, path) for path in diff.deleted]
        if len(diff.edited) > _MOST_FILES_COMPARED:
            change.add_files(db, diff.edited)
            continue
        for path in diff.deleted[:_MOST_FILES_COMPARED]:
            _add_deleted_names(db, sources, project, path, diff.old_content(path) or b"", change)
        sql = f"SELECT id, path, language FROM files WHERE id {AMONG}"
        for file, path, language in db.execute(sql, (listed(diff.edited),)).fetchall():
            new = sources.read(project, path)
            # A notebook's lines are those of its cells, not of its JSON.
            comparable = new.content is not None and not new.changed and language != "jupyter"
            old = diff.old_content(path) if comparable else None
            if old is None or new.content is None:
                change.add_files(db, [file])
            else:
                change.add_nodes(db, _touched(db, file, old, new.content))
                change.files.setdefault(file, "changed: only blank lines")
                _add_deleted_names(db, sources, project, path, old, change)
    if failures and len(failures) == len(projects):
        raise SourcetteError(failures[0])
    change.notices += failures


def _add_deleted_names(
    db: Connection, sources: Sources, project: Project, path: str, old: bytes, change: Change
) -> None:
    """No reference leads to a definition that is gone, so look for its name in other ways.

    Its users now have that name unresolved, or they still import its file and spell the name.
    """
    from sourcette.stages.graph.parsing.files import definitions_in

    known = language_of(path.rpartition("/")[2])
    language, file = known.name if known else "", file_id(db, project, path)
    before = {row.name for row in definitions_in(path, language, old) or ()}
    kept = db.execute("SELECT name FROM nodes WHERE file = ?", (file,))
    gone = before.difference(name for (name,) in kept)
    unresolved = db.execute(
        "SELECT file, u.name, language FROM _unresolved u CROSS JOIN files ON id = file"
        f" WHERE u.name {AMONG} AND +file BETWEEN ? AND ?",
        (listed(sorted(gone)), *project.ids),
    )
    users = [(user, name) for user, name, its in unresolved if its in akin([language])]
    importers = "SELECT source_id, source FROM imports WHERE target_id = ?"
    for user, its_path in db.execute(importers, (file,)).fetchall() if gone else ():
        text = decode(sources.read(project, its_path).content or b"")
        users += [(user, name) for name in gone.intersection(re.findall(r"\w+", text))]
    for user, name in sorted(users):
        change.users_of_deleted.setdefault(user, (name, path))


def _touched(db: Connection, file: int, old: bytes, new: bytes) -> list[int]:
    """Return the innermost definition around each difference, or else the file's own node."""
    spans = db.execute(
        "SELECT line, end_line, id FROM nodes WHERE file = ? AND end_line IS NOT NULL", (file,)
    ).fetchall()
    touched = set()
    for first, last in _differences(old, new):
        around = [(end - start, id) for start, end, id in spans if start <= first and last <= end]
        shortest = min(around, default=(0, file))[0]
        touched.update([id for length, id in around if length == shortest] or [file])
    return sorted(touched)


def _differences(old: bytes, new: bytes) -> Iterator[tuple[int, int]]:
    """Yield a range of `new`'s lines for each difference. Blank lines do not count.

    That is the line itself where one is new, and the lines on both sides where some are gone.
    """
    before = [line.rstrip() for line in old.split(b"\n") if line.strip()]
    numbered = [(n, line.rstrip()) for n, line in enumerate(new.split(b"\n"), 1) if line.strip()]
    numbers, after = [n for n, _ in numbered], [line for _, line in numbered]
    start = _common_length(before, after)
    same_end = _common_length(before[start:][::-1], after[start:][::-1])
    before, after = before[start : len(before) - same_end], after[start : len(after) - same_end]
    if len(before) + len(after) > 2 * _MOST_LINES_COMPARED:
        blocks = [("replace", 0, len(before), 0, len(after))]
    else:
        blocks = list(difflib.SequenceMatcher(None, before, after).get_opcodes())
    for action, gone_from, gone_to, new_from, new_to in blocks:
        if action == "equal":
            continue
        yield from ((line, line) for line in numbers[start + new_from : start + new_to])
        if gone_to - gone_from > new_to - new_from:
            # What is gone may have ended the definition above, or begun the one below.
            sides = numbers[max(start + new_to - 1, 0) : start + new_to + 1] or [0]
            yield sides[0], sides[-1]
            yield from ((line, line) for line in sides)


def _common_length(first: list[bytes], second: list[bytes]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
