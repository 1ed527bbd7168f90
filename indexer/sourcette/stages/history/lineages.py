"""Recording which commits touched which file, under whatever name it had."""

from collections.abc import Iterable, Iterator

from sourcette.stages.history.log import Commit
from sourcette.store.run import Run


def record_commits(run: Run, commits: Iterable[Commit]) -> set[str]:
    """Store the commits, and return every name of the files that they touched."""
    lineages = _Lineages(run)
    for number, commit in enumerate(commits):
        if number % 200 == 0:
            run.progress("history", number, None)
        touched = lineages.follow(commit)
        row = (id := lineages.new_id(), commit.time, commit.author, len(touched))
        run.db.execute("INSERT INTO _commits VALUES (?, ?, ?, ?)", row)
        run.db.executemany("INSERT INTO _touches VALUES (?, ?)", [(each, id) for each in touched])
    return lineages.save()


class _Lineages:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._ids: Iterator[int] = iter(())
        self._names: dict[str, tuple[int, bool]] = {}

    def new_id(self) -> int:
        while (id := next(self._ids, None)) is None:
            self._ids = iter(self._run.new_ids(100))
        return id

    def _look_up(self, path: str) -> tuple[int, bool]:
        if path not in self._names:
            sql = "SELECT lineage, current FROM _lineages WHERE project = ? AND path = ?"
            stored = self._run.db.execute(sql, (self._run.project.name, path)).fetchone()
            self._names[path] = stored or (self.new_id(), True)
        return self._names[path]

    def follow(self, commit: Commit) -> set[int]:
        """Apply a commit's renames, all at once, and return the lineages that it touched."""
        touched, left, taken = set(), {}, {}
        for letter, before, after in commit.changes:
            lineage, current = self._look_up(before if letter == "R" else after)
            if letter in "AC" and not current:  # A new file has taken a name that another left.
                lineage = self.new_id()
                taken[after] = lineage, True
            elif letter == "R":
                left[before], taken[after] = (lineage, False), (lineage, True)
            touched.add(lineage)
        self._names |= left | taken
        return touched

    def save(self) -> set[str]:
        db, project = self._run.db, self._run.project.name
        rows = [(project, path, *state) for path, state in self._names.items()]
        db.executemany("REPLACE INTO _lineages VALUES (?, ?, ?, ?)", rows)
        sql = "SELECT path FROM _lineages WHERE lineage = ? AND current"
        renamed = {lineage for lineage, current in self._names.values() if not current}
        return {*self._names, *(path for each in renamed for (path,) in db.execute(sql, (each,)))}
