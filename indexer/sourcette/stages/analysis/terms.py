"""The words that set a group of files apart, by TF-IDF over names of files and definitions."""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from sourcette.stages.analysis.network import File

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])\d*|[A-Z]?[a-z]+(?:\d+[a-z]*)*|[^\W\d_a-zA-Z]{2,}")
_DEFINITIONS_PER_FILE = 12
_TERMS = 8
_FILLER_TEXT = (
    "add all and are base create default for from get has impl index init into lib main mod new"
    " not set spec src test tests the with"
)
_FILLER = frozenset(_FILLER_TEXT.split())


def stem(name: str) -> str:
    """Return a file's name without its extensions."""
    return name[:1] + name[1:].partition(".")[0]


@lru_cache(maxsize=16384)
def words(text: str) -> frozenset[str]:
    found = (word.lower() for word in _WORD.findall(text))
    return frozenset(word for word in found if len(word) > 2) - _FILLER


def file_words(db: sqlite3.Connection, files: list[File]) -> list[str]:
    """Return, for each file, the words of its name and first definitions, joined by spaces."""
    sql = (
        "SELECT group_concat(name, ' ') FROM (SELECT name FROM nodes WHERE file = ?"
        f" ORDER BY id LIMIT {_DEFINITIONS_PER_FILE})"
    )
    return [
        " ".join(words(f"{stem(file.name)} {db.execute(sql, (file.id,)).fetchone()[0] or ''}"))
        for file in files
    ]


def distinctive_terms(vocabulary: list[str], groups: Iterable[list[int]]) -> list[list[str]]:
    """Return the terms of each group. A word counts once for each file that has it."""
    counts = [
        Counter(chain.from_iterable(vocabulary[file].split() for file in group)) for group in groups
    ]
    spread = Counter(chain.from_iterable(counts))
    everywhere: Counter[str] = Counter()
    for count in counts:
        everywhere.update(count)

    def best(count: Counter[str]) -> list[str]:
        def rank(word: str) -> tuple[float, str]:
            rarity = math.log(1 + len(counts) / spread[word])
            return -math.log1p(count[word]) * rarity * count[word] / everywhere[word], word

        return sorted(count, key=rank)[:_TERMS]

    return [best(count) for count in counts]
