"""Each framework's routes, with their prefixes and handlers.

A case in `cases/` is some files, then under `routes` a line for each: the method, the route and
the handler. That is `-` if it has no name, and starts with `?` if it is not in the project.
"""

import re
from pathlib import Path

import pytest

from sourcette import Index
from sourcette.queries.graph.routes import routes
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
