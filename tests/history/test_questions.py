"""What history is asked: the log, owners, hotspots, blame and diffs."""

import pytest

from repositories import BODY, Repository, synced
from sourcette import SourcetteError
from sourcette.cli import run
from sourcette.queries.past.history import activity, log
from sourcette.queries.past.hotspots import hot_functions, hotspots
from sourcette.queries.past.people import authors, knowledge, owners
from sourcette.queries.past.revisions import blame, diff
from sourcette.stages.history.folders import main_folders
from sourcette.stages.history.knowledge import key_people
from trees import write_tree


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """Ann wrote `old/` and left two years ago. Bob wrote `new/`, and Cy has been mending it."""
    repo = Repository(tmp_path_factory.mktemp("team") / "project")
    for number in range(5):
        repo.commit({"old/a.py": BODY + f"a = {number}\n", "old/b.py": "b = 1\n" * 20})
    repo.git("tag", "v1")
    repo.commit({"new/c.py": BODY, "new-d.py": "d = 1\n"}, "bob", "Add the caches", days=800)
    repo.git("mv", "new/c.py", "new/cache.py")
    repo.commit(author="bob", subject="Rename it", days=10)
    repo.commit(
        {"new/cache.py": BODY + "def cached():\n    pass\n"},
        "cy",
        'Fix the "cache" AND more',
        days=10,
    )
    repo.commit({"new-d.py": "d = 2\n"}, "tidy[bot]")
    return synced(repo.root)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ({"path": "new/cache.py"}, ["cy", "bob", "bob"]),
        ({"path": "new/c.py"}, ["cy", "bob", "bob"]),
        ({"path": "./new/"}, ["cy", "bob", "bob"]),
        ({"since": "5d"}, ["tidy[bot]", "cy"]),
        ({"since": "2022-03-20"}, ["tidy[bot]", "cy", "bob"]),
        ({"since": "v1", "author": "OB"}, ["bob", "bob"]),
        ({"text": "cache"}, ["cy", "bob"]),
        ({"text": '"cache" AND'}, ["cy"]),
        ({"text": '"('}, []),
        ({"offset": 1, "limit": 2}, ["cy", "bob"]),
    ],
)
def test_the_log(team, question, expected):
    assert team.ask(log, **question).column("author") == expected


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"path": "ne"}, "not in the index"),
        ({"since": "soon"}, "an age such as"),
        ({"since": "--all"}, "an age such as"),
        ({"since": "2024-13-01"}, "not a date"),
    ],
)
def test_a_bad_question_is_named(team, question, message):
    with pytest.raises(SourcetteError, match=message):
        team.ask(log, **question)


def test_those_who_left_are_owners_but_are_not_asked(team):
    found = team.ask(owners).frame().select("author", "is_active", "ask")
    assert found.rows() == [("ann", False, None), ("bob", True, 1), ("cy", True, 2)]
    assert team.ask(owners, "old").column("share") == [1.0]
    assert team.ask(authors).column("name") == ["cy", "bob", "ann", "tidy[bot]"]


def test_knowledge_by_folder(team):
    found = team.ask(knowledge, "folder").frame().select("scope", "key_people", "orphaned")
    assert found.rows() == [("old", ["ann"], 1.0), ("new", ["bob"], 0.0)]


def test_activity_leaves_bots_out(team):
    assert [row[1:] for row in team.ask(activity).rows] == [
        ("2020-01", 5, 0, 1, 1),
        ("2022-03", 2, 0, 1, 1),
        ("2022-04", 1, 1, 1, 1),
    ]


@pytest.mark.parametrize(
    ("knowers", "expected"),
    [(["a", "a", "b"], "a"), (["a", "b"], "ab"), (["ab", "ab", "c"], "ab"), ([], "")],
)
def test_the_truck_factor(knowers, expected):
    assert key_people(map(frozenset, knowers)) == list(expected)


def test_a_folder_with_most_of_the_code_gives_way_to_its_parts():
    lines = {"src/shop/web/a": 50, "src/shop/core/b": 35, "src/c": 4, "tools/d": 10, "bin/e": 1}
    assert main_folders(lines) == ["src/shop/web", "src/shop/core", "tools"]


def test_hotspots_weigh_recent_change_over_old(team):
    found = team.ask(hotspots).frame().select("path", "commits", "recent_commits", "fixes")
    assert found.head(2).rows() == [("new/cache.py", 3, 2, 1), ("old/a.py", 5, 0, 0)]
    assert team.ask(hotspots, since="5d").column("path") == ["new/cache.py"]
    assert team.ask(hotspots, "old", limit=1).column("path") == ["old/a.py"]


def test_blame_follows_the_file_on_disk(repo):
    repo.git("config", "blame.ignoreRevsFile", "no such file")
    write_tree(repo.root, {"a.py": "\ufeff" + f"new = 1\n{BODY}x = 1\n".replace("\n", "\r\n")})
    write_tree(repo.root, {"new.py": "n = 1\n"})
    index = synced(repo.root)
    runs = index.ask(blame, "a.py").frame().select("line", "count", "author")
    assert runs.rows() == [(1, 1, None), (2, 30, "ann"), (32, 1, "bob")]
    assert index.ask(blame, "new.py").column("sha") == [None]


def test_a_diff_and_blame_in_a_subfolder_keep_pseudonyms(repo):
    repo.commit({"lib/c.py": "c = 2\n", "lib/*.png": b"\0", "b.py": ""}, author="cy")
    index = synced(repo.root / "lib", authors="pseudonyms")
    assert index.ask(diff, repo.resolve()[:7]).frame().select("path", "patch").rows() == [
        ("*.png", None),
        ("c.py", "@@ -1 +1 @@\n-c = 1\n+c = 2"),
    ]
    assert index.ask(blame, "c.py").column("author")[0].startswith("author-")


def test_one_small_patch_does_not_make_someone_a_person_to_ask(tmp_path):
    repo = Repository(tmp_path / "quiet")
    repo.commit({"a.py": BODY})
    repo.commit({"a.py": BODY + "passing = 1\n"}, author="bob")
    found = synced(repo.root).owners("a.py")
    assert found.select("author", "ask").rows() == [("ann", 1), ("bob", None)]


def test_a_bot_makes_no_function_hot(tmp_path):
    repo = Repository(tmp_path / "tidied")
    repo.commit({"a.py": "def kept():\n    return 1\ndef tidied():\n    return 1\n"})
    repo.commit({"a.py": "def kept():\n    return 1\ndef tidied():\n    return 2\n"}, "tidy[bot]")
    found = synced(repo.root, only=["graph", "history"]).ask(hot_functions, "a.py").frame()
    assert found.select("name", "commits").rows() == [("kept", 1), ("tidied", 1)]


def test_secrets_stay_out_of_every_revision(repo):
    files = {"notes.txt": BODY + "hunter2", "gone.pem": "hunter2", "own.yml": "hunter2"}
    repo.commit(files | {"left-out.txt": "hunter2", "sourcette.toml": 'secrets = ["own.yml"]\n'})
    repo.git("mv", "notes.txt", ".env")
    repo.git("rm", "-q", "gone.pem")
    repo.commit({".ignore": "left-out.txt\n"})
    index = synced(repo.root)
    for sha in index.ask(log).column("sha"):
        assert "hunter2" not in str(index.ask(diff, sha).rows)
    with pytest.raises(SourcetteError, match="secrets"):
        index.ask(blame, ".env")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("hotspots --since 5d", "1.00  new/cache.py  1  1"),
        ("hotspots new/cache.py", "new/cache.py:31  cached  1  1"),
        ("owners new", "2022-03-25  ask first"),
        ("owners --by folder", "ann (inactive)  100%  1  100%"),
        ("log --author cy", 'cy  +2 -0  Fix the "cache" AND more'),
        ("trends --measure files", "DATE        FILES\n2020-01-01  2"),
    ],
)
def test_the_commands(team, capsys, arguments, expected):
    team.sync(only=["history", "trends"])
    assert run([*arguments.split(), "--db", team.location]) == 0
    assert expected in capsys.readouterr().out
