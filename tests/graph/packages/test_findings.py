"""Undeclared and unimported packages, on the small trees of finding_cases.txt.

A case's `undeclared` and `unimported` are the whole of those lists. Its `declared`, `statuses` and
`notices` are some of the rows of theirs.
"""

import re
from pathlib import Path

import pytest

from sourcette.queries.findings.packages import (
    declared_packages,
    undeclared_packages,
    unimported_packages,
)
from trees import write_tree

EXPECTATIONS = ("undeclared", "unimported", "declared", "statuses", "notices")


def read_cases():
    text = Path(__file__).with_name("finding_cases.txt").read_text("utf-8")
    for case in re.split(r"(?m)^=== ", text)[1:]:
        title, *sections = re.split(r"(?m)^--- ", case)
        files = dict(section.partition("\n")[::2] for section in sections)
        expected = {key: files.pop(key, "").strip().splitlines() for key in EXPECTATIONS}
        yield pytest.param(files, expected, id=title.strip())


def shown(table, template):
    return [template.format(**row) for row in table]


def unimported(index):
    return shown(index.ask(unimported_packages), "{package} {manifest}:{line}")


def undeclared(index):
    return shown(index.ask(undeclared_packages), "{package} {manifest} {path}:{line}")


@pytest.mark.parametrize(("files", "expected"), list(read_cases()))
def test_a_tree_gives_exactly_its_findings(indexed, files, expected):
    index = indexed(files, only=["graph"])
    assert undeclared(index) == expected["undeclared"]
    assert unimported(index) == expected["unimported"]
    declared = shown(index.ask(declared_packages), "{package} {version} {scope} {usage}")
    assert set(expected["declared"]) <= set(declared)
    with index.connect() as db:
        statuses = {" ".join(row) for row in db.execute("SELECT name, status FROM packages")}
    assert set(expected["statuses"]) <= statuses
    notices = {*index.ask(undeclared_packages).notices, *index.ask(unimported_packages).notices}
    assert set(expected["notices"]) <= notices


def test_a_package_has_its_version_and_whether_it_is_for_development(indexed):
    manifest = '{"dependencies": {"a": "^1.0"}, "devDependencies": {"b": "2"}}'
    index = indexed({"package.json": manifest, "x.js": "import 'a'; import 'c'"}, only=["graph"])
    with index.connect() as db:
        rows = db.execute("SELECT name, version, development FROM packages ORDER BY 1").fetchall()
    assert rows == [("a", "^1.0", 0), ("b", "2", 1), ("c", None, None)]


def test_findings_follow_edits_that_change_no_import(indexed, tmp_path):
    files = {"requirements.txt": "arrow\n", "a.py": "if A:\n    import yaml\n", "run.sh": "true\n"}
    index = indexed(files, only=["graph"])
    root = tmp_path / "project"
    assert (unimported(index), len(undeclared(index))) == (["arrow requirements.txt:1"], 1)
    guarded = "try:\n    import yaml\nexcept ImportError:\n    pass\n"
    write_tree(root, {"a.py": guarded, "run.sh": "python -m arrow\n"})
    assert (unimported(index), undeclared(index)) == ([], [])
    write_tree(root, files | {"requirements.txt": "# Dates.\narrow\n"})
    assert (unimported(index), len(undeclared(index))) == (["arrow requirements.txt:2"], 1)


def test_nothing_is_called_unused_while_code_is_unread(indexed):
    files = {"requirements.txt": "arrow\n", **{f"{name}.py": "" for name in "stuvw"}}
    index = indexed(files, only=["graph"], max_entries=4)
    found = index.ask(unimported_packages)
    assert not list(found) and "was not read" in found.notices[0]
