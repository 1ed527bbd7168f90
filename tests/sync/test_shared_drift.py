"""Searches that wait together look at the disk once, and none misses an earlier edit."""

from unittest import mock

import pytest

from sourcette import Index
from sourcette.stages.scan import survey
from sourcette.store.projects import list_projects
from sourcette.sync.shared_drift import shared_drift_finder


@pytest.fixture
def ask(indexed):
    """A function that asks for the drift now, and returns one that waits for the changed paths."""
    location = indexed({"a.txt": "a\n"}, only=["files"]).location
    with Index(location, auto_sync=False).connect() as db:
        [project] = list_projects(db)

        def start():
            find = shared_drift_finder(db, location, {})
            return lambda: sorted(path for path, *_ in find(project).files if path != b"a.txt")

        yield start


def test_questions_that_wait_together_share_a_look(ask, tmp_path):
    first, second = ask(), ask()
    (tmp_path / "project/b.txt").write_text("b\n")
    with mock.patch.object(survey, "survey", wraps=survey.survey) as looked:
        assert first() == second() == [b"b.txt"]
    assert looked.call_count == 1


def test_a_look_that_began_before_a_question_is_not_its_answer(ask, tmp_path):
    assert ask()() == []
    (tmp_path / "project/b.txt").write_text("b\n")
    assert ask()() == [b"b.txt"]


def test_a_look_that_failed_leaves_no_older_one_in_its_place(ask, tmp_path):
    assert ask()() == []
    (tmp_path / "project/b.txt").write_text("b\n")
    first, second = ask(), ask()
    with mock.patch.object(survey, "survey", side_effect=OSError), pytest.raises(OSError):
        first()
    assert second() == [b"b.txt"]


def test_a_look_with_ignore_rules_from_before_a_question_is_not_its_answer(indexed):
    indexed({"a.txt": "a\n"}, name="one", only=["files"])
    location = indexed({"a.txt": "a\n"}, name="two", only=["files"]).location
    with Index(location, auto_sync=False).connect() as db:
        one, two = list_projects(db)
        earlier = shared_drift_finder(db, location, {})
        earlier(one)
        later = shared_drift_finder(db, location, {})
        with mock.patch.object(survey, "survey", wraps=survey.survey) as looked:
            earlier(two)
            later(two)
    assert looked.call_count == 2
