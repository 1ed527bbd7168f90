"""The words that set a group of files apart, by TF-IDF over names of files and definitions.

The words of each file's definitions are kept in `_file_words`, so that after an edit only that
file's names are read again.
"""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable

from sourcette.core.strings.words import words
from sourcette.stages.analysis.folders import stem
from sourcette.store.projects import Project
from sourcette.store.run import Run

_DEFINITIONS_PER_FILE = 24
_WORDS_PER_FILE = 12
_TERMS = 8
_FILLER = frozenset({
    "add", "all", "and", "are", "base", "create", "default", "for", "from", "get", "has", "impl",
    "index", "init", "into", "lib", "main", "mod", "new", "not", "set", "spec", "src", "test",
    "tests", "the", "with",
})  # fmt: skip


def telling_words(text: str) -> list[str]:
    """Return the words of some names, less those that could stand in any."""
    return [
        word for word in words(text) if len(word) > 2 and word[0].isalpha() and word not in _FILLER
    ]


def update_file_words(run: Run) -> bool:
    """Read the names of the files whose definitions have changed. Tell whether any word has.

    A node keeps its name, and a new one gets a higher id than any before. So the count and the
    highest id of a file's nodes tell whether they are the same ones.
    """
    db, ids = run.db, run.project.ids
    sql = "SELECT file, count(*), max(id) FROM nodes WHERE file BETWEEN ? AND ? GROUP BY file"
    present = {file: (count, newest) for file, count, newest in db.execute(sql, ids)}
    sql = "SELECT file, definitions, newest FROM _file_words WHERE file BETWEEN ? AND ?"
    stored = {file: (count, newest) for file, count, newest in db.execute(sql, ids)}
    gone = stored.keys() - present.keys()
    db.executemany("DELETE FROM _file_words WHERE file = ?", zip(gone))
    changed = bool(gone)
    for file, state in present.items():
        if stored.get(file) != state:
            text = _definition_words(db, file)
            before = db.execute("SELECT words FROM _file_words WHERE file = ?", (file,)).fetchone()
            changed |= before != (text,)
            db.execute("REPLACE INTO _file_words VALUES (?, ?, ?, ?)", (file, *state, text))
    return changed


def _definition_words(db: sqlite3.Connection, file: int) -> str:
    """Return the commonest words in the names of a file's main definitions."""
    names = db.execute(
        "SELECT name FROM nodes WHERE file = ? AND kind <> 'field'"
        " ORDER BY kind IN ('variable', 'macro'), kind = 'method', length(name), name"
        f" LIMIT {_DEFINITIONS_PER_FILE}",
        (file,),
    )
    counts = Counter(telling_words(" ".join(name for (name,) in names)))
    return " ".join(word for word, _ in counts.most_common(_WORDS_PER_FILE))


def load_vocabulary(db: sqlite3.Connection, project: Project) -> dict[int, set[str]]:
    """Return the words of each file, by its id: those of its name and of its definitions."""
    rows = db.execute(
        "SELECT id, name, coalesce(words, '') FROM files LEFT JOIN _file_words ON file = id"
        " WHERE id BETWEEN ? AND ? AND +kind = 'file'",
        project.ids,
    )
    return {id: {*telling_words(stem(name)), *text.split()} for id, name, text in rows}


def distinctive_terms(
    vocabulary: dict[int, set[str]], groups: Iterable[list[int]]
) -> list[list[str]]:
    """Return the terms of each group of file ids. A word counts once for each file that has it."""
    counts = [Counter(word for file in group for word in vocabulary[file]) for group in groups]
    groups_with = Counter(word for count in counts for word in count)
    files_with: Counter[str] = Counter()
    for count in counts:
        files_with.update(count)

    def best(count: Counter[str]) -> list[str]:
        def rank(word: str) -> tuple[float, str]:
            rarity = math.log(1 + len(counts) / groups_with[word])
            return -math.log1p(count[word]) * rarity * count[word] / files_with[word], word

        return sorted(count, key=rank)[:_TERMS]

    return [best(count) for count in counts]


def store_terms(run: Run) -> None:
    """Find the terms of the stored communities again, from the words that files now have."""
    vocabulary = load_vocabulary(run.db, run.project)
    for level in ("community", "subcommunity"):
        members = defaultdict(list)
        sql = f"SELECT {level}, file FROM _placements WHERE file BETWEEN ? AND ? AND {level} > 0"
        for community, file in run.db.execute(sql, run.project.ids):
            members[community].append(file)
        terms = map(" ".join, distinctive_terms(vocabulary, members.values()))
        sql = "UPDATE communities SET terms = ? WHERE id = ?"
        run.db.executemany(sql, zip(terms, members, strict=True))
