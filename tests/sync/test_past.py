"""A scratch index shows a project as it was at any commit."""

import os
from pathlib import Path

import pytest

from answers import all_tables
from repositories import Repository
from sourcette import Index
from sourcette.stages.history.git import find_repository
from sourcette.store.projects import list_projects, project_settings
from sourcette.sync.past import past_index

OLD = {"a.py": "import b\n", "b.py": "def f(): pass\n", "was/file": "x\n", ".env": "KEY=old\n"}
NEW = {"a.py": "import c\n", "c.py": "", "was": "", ".env": "KEY=new\n"}
COMPARED = ["table nodes", "table edges", "table uses", "table refs"]


@pytest.mark.parametrize("from_the_present", [False, True])
def test_the_past_is_what_an_index_of_that_commit_held(tmp_path, from_the_present):
    repo, index, then = Repository(tmp_path / "project"), Index(tmp_path / "index.db"), {}
    for files in (OLD, NEW):
        repo.git("rm", "-r", "--ignore-unmatch", ".")
        repo.commit(files)
        index.sync(repo.root, only="graph")
        then[repo.resolve()] = [all_tables(index)[table] for table in COMPARED]
    with index.connect() as db:
        [project] = list_projects(db)
        settings, repository = project_settings(db, project), find_repository(project.root)
        with past_index(db, project, settings, repository) as past:
            if from_the_present:
                past.start_from_the_present()
            for commit in [*then, *then]:
                past.move_to(commit, ["graph"])
                tables = all_tables(Index(past.location, auto_sync=False))
                assert [tables[table] for table in COMPARED] == then[commit]
            assert [path.read_text() for path in Path(past.location).parent.rglob(".env")] == [""]
    assert not os.path.exists(past.location)
    assert repo.git("status", "--porcelain") == b""
