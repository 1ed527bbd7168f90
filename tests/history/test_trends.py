"""Snapshots: the past from git's objects, and the present from each run."""

import pytest
from xxhash import xxh3_128_digest

from repositories import BODY, Repository, synced
from sourcette import SourcetteError
from sourcette.core.errors import Cancelled
from sourcette.core.settings import Settings
from sourcette.queries.past.trends import movement
from sourcette.stages.graph.parsing import pool
from sourcette.stages.history.git import find_repository
from sourcette.stages.trends.points import affordable
from sourcette.stages.trends.revision_index import RevisionIndex
from sourcette.store.projects import list_projects
from trees import write_tree

BRANCHY = "def f(x):\n" + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(20))
STAGES = ("history", "trends")


@pytest.fixture
def grown(tmp_path):
    """A project that gains a cycle, a package and a complex function, and then mends the cycle."""
    repo = Repository(tmp_path / "project")
    repo.commit({"app/a.py": BODY, "app/b.py": "from app import a\n", "key.pem": "hunter2"})
    repo.commit({"app/a.py": "from app import b\nimport requests\n", "tests/test_a.py": "t = 1\n"})
    repo.commit({"web/c.py": BRANCHY, "web/d.py": "d = 1\n", "node_modules/x/i.js": "1\n"}, "bob")
    repo.git("mv", "app", "core")
    repo.commit({"core/a.py": "import requests\n" + BODY, "core/b.py": "from app import a\n"})
    return repo


def series(index, measure, scope="."):
    return index.trends(scope, measure=measure)["value"].to_list()


def snapshots(index):
    return sorted(index.sql("SELECT * FROM snapshots").rows())


def test_the_first_index_has_the_past(grown):
    index = synced(grown.root, only=STAGES)
    assert series(index, "code_lines") == [31, 3, 45, 74]
    assert series(index, "test_share")[:2] == [0, 0.25]
    assert series(index, "cycles") == [0, 1, 1, 0]
    assert series(index, "dependencies")[:3] == [0, 1, 1]
    assert series(index, "complex_functions") == [0, 0, 1, 1]
    assert series(index, "truck_factor") == [1, 1, 2, 2]
    assert series(index, "files", "core")[0] >= 1, "a folder's past follows its moves"
    assert grown.git("status", "--porcelain") == b""
    moved = {row["measure"]: (row["before"], row["value"]) for row in index.ask(movement, days=1)}
    assert moved["cycles"] == (1, 0)
    with pytest.raises(SourcetteError, match="core, web"):
        index.trends("tests")


def test_fixtures_are_not_test_code(tmp_path):
    tests = ("tests/test_a.py", "tests/fixtures/users.py", "tests/mytestdata/helper.py")
    fixtures = (
        *("testdata/site.css", "app/testdata/index.php", "tests/Test-Data/input.py"),
        *("app/__fixtures__/input.js", "tests/fixtures/page.html"),
    )
    repo = Repository(tmp_path / "project")
    repo.commit(dict.fromkeys(("app/a.py", *tests, *fixtures), "a = 1\n"))
    repo.commit({"app/b.py": "b = 1\n"})
    index = synced(repo.root, only=STAGES)
    assert series(index, "test_lines") == [3, 3]
    assert series(index, "test_share") == [0.75, 0.6]


def test_the_past_equals_an_index_of_that_checkout(grown):
    filled = synced(grown.root, only=STAGES).trends().rows()
    for _ in range(3):
        grown.git("checkout", "-q", "HEAD~1")
        then = synced(grown.root, f"{grown.resolve()}.db", only=STAGES).trends().rows()
        assert then == filled[: len(then)]


def test_no_content_is_parsed_twice(grown, monkeypatch):
    parsed, parse_file = [], pool.parse_file

    def noting(task):
        with open(task.location, "rb") as file:
            parsed.append((task.path, file.read()))
        return parse_file(task)

    monkeypatch.setattr(pool, "parse_file", noting)
    synced(grown.root, only=STAGES)
    assert ("app/a.py", BODY.encode()) in parsed
    assert len(parsed) == len(set(parsed))


def test_a_stopped_filling_resumes(grown, monkeypatch):
    whole, move_to = snapshots(synced(grown.root, "whole.db", only=STAGES)), RevisionIndex.move_to
    visited = []

    def stopping(self, commit):
        visited.append(commit)
        if len(visited) == 2:
            raise Cancelled
        move_to(self, commit)

    monkeypatch.setattr(RevisionIndex, "move_to", stopping)
    with pytest.raises(Cancelled):
        synced(grown.root, only=STAGES)
    assert snapshots(synced(grown.root, only=STAGES)) == whole
    assert snapshots(synced(grown.root, only=STAGES, rebuild=True)) == whole
    assert len(visited) == 4


def test_each_scheduled_run_adds_a_snapshot_and_other_runs_replace_theirs(tmp_path, monkeypatch):
    root = write_tree(tmp_path / "project", {"a.py": "a = 1\n"})
    for time, trigger in enumerate(["manual", "manual", "schedule", "schedule"]):
        monkeypatch.setattr("sourcette.stages.trends.stage.now", lambda n=time: f"2020-01-01T0{n}")
        write_tree(root, {"b.py": "b = 1\n"} if time == 1 else {})
        index = synced(root, only=STAGES, trigger=trigger)
    assert series(index, "code_lines") == [2, 2, 2]


def test_a_partial_clone_says_which_points_it_lacks(grown, tmp_path):
    grown.git("config", "uploadpack.allowFilter", "true")
    grown.git("clone", "-q", "--filter=blob:none", grown.root.as_uri(), tmp_path / "clone")
    notices = []
    assert series(synced(tmp_path / "clone", only=STAGES, notices=notices), "code_lines") == [74]
    assert any("leave out 3 earlier points" in notice for notice in notices)


@pytest.mark.parametrize("from_present", [True, False])
def test_an_index_of_a_revision_answers_as_any_does(grown, from_present):
    repository = find_repository(str(grown.root))
    with synced(grown.root, only=("graph",)).connect() as db:
        [project] = list_projects(db)
        with RevisionIndex(db, project, Settings(), repository, from_present=from_present) as past:
            past.move_to(grown.resolve("HEAD~1"))
            past.build_graph()
            uses = past.db.execute("SELECT source, target FROM uses ORDER BY 1").fetchall()
            assert uses == [("app/a.py", "app/b.py"), ("app/b.py", "app/a.py")]
            sql = "SELECT f.path, digest FROM files f JOIN _entries USING (id)"
            digests = dict(past.db.execute(sql))
            assert digests["web/d.py"] == xxh3_128_digest(b"d = 1\n")
            assert digests["key.pem"] is None


def test_fewer_points_get_a_graph_where_more_has_changed():
    present = {0: 10_000_000}
    assert len(affordable(present, [present] * 3, commits=10, anchor=0)) == 3
    rewritten = [{n: 10_000_000} for n in range(1, 7)]
    assert list(affordable(present, rewritten, commits=10, anchor=4)) == [4]
