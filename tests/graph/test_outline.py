"""A project with very much C gets an outline of it, and says so."""

import re

import pytest

from sourcette import Index, SourcetteError
from sourcette.queries.coverage import blind_spots
from sourcette.store.projects import list_projects

DOOR = """#define WIDTH 3
struct door {
\tint open;
};
static int count;
static int shut(struct door *door, int tries)
{
\tif (door->open && tries < WIDTH)
\t\tcount++;
\treturn shut((struct door *) 0, tries);
}
static struct ops all = {
\t.shut = shut,
};
"""
IN_OUTLINE = {
    "door.c:6:24 type door",
    "door.c:9:3 value count",
    "door.c:10:9 call shut",
    "door.c:10:22 type door",
    "door.c:13:10 value shut",
}
ONLY_IN_FULL = {"door.c:8:12 value door.open", "door.c:8:28 value WIDTH"}


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setenv("SOURCETTE_MAX_C_BYTES", str(len(DOOR)))


def notices(graph):
    with graph.index.connect() as db:
        return blind_spots(db, list_projects(db), ["c"])


def test_files_are_read_again_whenever_the_project_crosses_the_limit(graph_of):
    measures = "SELECT complexity, nesting, parameters FROM nodes WHERE name = 'shut'"
    for extra, expected in [("", ONLY_IN_FULL), ("int more;\n", set()), ("", ONLY_IN_FULL)]:
        graph = graph_of({"door.c": DOOR, "extra.c": extra})
        assert graph.refs() == IN_OUTLINE | expected
        assert graph.rows(measures) == [(3, 1, 2)]
        assert ["max_c_bytes" in each for each in notices(graph)] == [True] * bool(extra)


def test_every_answer_about_an_outline_says_so_and_how_to_lift_it(graph_of, capsys, monkeypatch):
    index = graph_of({"door.c": DOOR, "extra.c": "enum mode { FAST };\nint a = FAST;\n"}).index
    said = capsys.readouterr().err
    enough = re.search(r"max_c_bytes = (\d+) in your own settings", said)[1]
    assert any("max_c_bytes" in notice for notice in index.status().projects[0].notices)
    questions = {
        "shut": ("refs", "definition", "callers", "callees", "impact"),
        "door.c": ("deps", "dependents"),
        "WIDTH": ("symbols",),
    }
    for subject, methods in questions.items():
        for method in methods:
            getattr(Index(index.location), method)(subject)  # Each says a thing only once.
            assert "max_c_bytes" in capsys.readouterr().err, method
    for unread in ("WIDTH", "door.open", "door.c:8:28"):
        with pytest.raises(SourcetteError, match="max_c_bytes"):
            index.definition(unread)
    assert "mode" not in index.unreferenced()["name"]
    monkeypatch.setenv("SOURCETTE_MAX_C_BYTES", enough)
    assert graph_of({}).refs() >= ONLY_IN_FULL
