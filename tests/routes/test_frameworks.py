"""Each framework's routes, with their prefixes and handlers.

A case in `cases/` is some files, then under `routes` a line for each: the method, the route and
the handler. That is `-` if it has no name, and starts with `?` if it is not in the project.
"""

import random
import re
from pathlib import Path

import pytest

from sourcette import Index
from sourcette.core.kinds.languages import language_of
from sourcette.queries.graph.routes import routes
from sourcette.stages.graph.routes.facts import unpack
from sourcette.stages.graph.routes.reading.files import read_code
from trees import write_tree


def read_cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for case in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.M)[1:]:
            title, *parts = re.split(r"^--- ", case, flags=re.M)
            files = dict(part.split("\n", 1) for part in parts)
            expected = sorted(files.pop("routes").strip().splitlines())
            yield title.strip(), (files, expected)


CASES = dict(read_cases())


def described(row):
    name = row["handler_name"]
    handler = "-" if not name else name if row["handler_path"] else f"?{name}"
    return f"{row['method']} {row['route']} {handler}"


@pytest.mark.parametrize("title", CASES)
def test_routes(title, tmp_path):
    files, expected = CASES[title]
    index = Index(tmp_path / "index.db")
    index.sync(write_tree(tmp_path / "project", files), only=["graph"])
    assert sorted(map(described, index.ask(routes))) == expected


@pytest.mark.parametrize("title", CASES)
def test_half_written_code_is_read_without_a_fault(title):
    chance = random.Random(1)
    for path, text in CASES[title][0].items():
        language = language_of(path.rpartition("/")[2])
        for _ in range(10 if text and language else 0):
            start = chance.randrange(len(text))
            damaged = text[:start] + text[start + chance.randrange(12) :]
            facts = read_code(path, language.name, damaged.encode(), watched=False)
            assert facts is None or unpack(facts)
