"""A summary belongs to the content that it was made from."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sourcette import Index
from sourcette.store import summaries as store
from trees import write_tree

FILES = {
    "cart.py": '"""Holds books."""\nimport tax\ndef total(): return tax.rate()\n',
    "tax.py": '"""Levies by country."""\ndef rate(): ...\n',
}


@pytest.fixture
def index(indexed):
    """An index whose summaries look like a model's, which `explain` could not make again."""
    index = indexed(FILES)
    index.explain()
    with closing(sqlite3.connect(index.location)) as db, db:
        db.execute("UPDATE summaries SET model = 'costly'")
    return index


@pytest.fixture
def root(tmp_path):
    return tmp_path / "project"


def current(index, **options):
    index.sync(**options)
    rows = index.sql("SELECT kind, subject, semantic_summary, model FROM summaries")
    return sorted(rows.rows())


def files(rows):
    return {subject: text for kind, subject, text, _ in rows if kind == "file"}


@pytest.mark.parametrize("rebuild", [False, True])
def test_they_come_back_with_their_files(index, root, rebuild):
    before = current(index)
    (root / "tax.py").unlink()
    assert [row[:2] for row in current(index, rebuild=rebuild)] == [("file", "cart.py")]
    write_tree(root, FILES)
    assert current(index, rebuild=rebuild) == before


def test_a_summary_of_other_content_is_not_shown(index, root):
    before = current(index)
    write_tree(root, {"tax.py": '"""Duties on imports."""\ndef rate(): ...\n'})
    assert "Levies" not in repr(current(index, only=["files"]))
    assert "Duties" in files(index.explain().drop("project").rows())["tax.py"]
    write_tree(root, FILES)
    assert current(index) == before


def test_a_renamed_file_keeps_its_summary(index, root):
    before = files(current(index))
    (root / "tax.py").rename(root / "levy.py")
    assert files(current(index))["levy.py"] == before["tax.py"]


@pytest.mark.parametrize("present", [True, False])
def test_those_of_a_secret_go_in_every_version(index, root, monkeypatch, present):
    write_tree(root, {"tax.py": '"""Levies, again."""\ndef rate(): ...\n'})
    index.explain()
    (root / "tax.py").rename(root / "levy.py")
    index.sync()
    if not present:
        (root / "levy.py").unlink()
        index.sync()
    monkeypatch.setenv("SOURCETTE_SECRETS", "levy.py")
    index.sync()
    assert b"Levies" not in Path(index.location).read_bytes()


def test_the_shelf_is_bounded_and_keeps_what_a_model_wrote(index, root, monkeypatch):
    monkeypatch.setattr(store, "MAX_SHELVED_PER_SUBJECT", 2)
    for number in range(4):
        write_tree(root, {"tax.py": f'"""Version number {number}."""\n'})
        index.explain("tax.py")
    shelved = index.sql("SELECT model FROM _shelved_summaries WHERE subject = 'tax.py'")
    assert sorted(shelved["model"]) == ["costly", "extracted"]


def test_a_file_edited_since_the_sync_is_not_summarised_as_its_old_content(indexed, root):
    stale = Index(indexed(FILES).location, auto_sync=False)
    write_tree(root, {"tax.py": '"""Passing thoughts."""\n'})
    assert "Passing" not in repr(stale.explain().rows())
