"""The manual's pages on the Python API."""

import inspect
import re
import shutil

import pytest

from sourcette import (
    Index,
    IndexStatus,
    Match,
    Page,
    Progress,
    ProjectStatus,
    Registered,
    Repository,
    Stats,
    SyncSummary,
    Table,
)
from trees import REPOSITORY, SAMPLE

PYTHON, REPORTS = (
    (REPOSITORY / "docs" / name).read_text(encoding="utf-8") for name in ("python.md", "reports.md")
)
FILTERS = {"directory", "extension", "language", "contains", "community"}


def row(opening):
    """Return the words of the table row that starts so."""
    rows = [line for line in PYTHON.splitlines() if line.startswith(f"| `{opening}")]
    assert len(rows) == 1, f"docs/python.md needs one row for {opening}"
    return set(re.findall(r"\w+", rows[0]))


def test_the_examples_run(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", PYTHON + REPORTS, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


@pytest.mark.parametrize(("kind", "prefix"), [(Index, ""), (Registered, "Registered.")])
def test_every_method_is_listed_with_its_parameters(kind, prefix):
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_"):
            words = row(f"{prefix}{name}(")
            words |= {"self", "project", *(FILTERS if "filters" in words else ())}
            assert set(inspect.signature(method).parameters) <= words, name


@pytest.mark.parametrize(
    "record",
    [SyncSummary, IndexStatus, ProjectStatus, Progress, Page, Match, Stats, Repository, Table],
)
def test_every_field_of_a_record_is_listed(record):
    assert set(record.__annotations__) <= row(f"{record.__name__}`")
