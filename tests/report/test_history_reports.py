"""What the reports on people and time say of a repository whose story is known."""

import shutil

import pytest

from repositories import Repository
from sourcette import Index
from sourcette.report import Brief, Changes, Evolution, Hotspots, People, charts
from sourcette.report.brief.risks import RiskFinder
from sourcette.report.display.prose import plain

BRANCHY = "def route(x):\n" + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(20))


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Ann wrote `old/`, with a test, and left. A year on Bob added `web/`, and keeps mending it."""
    repo = Repository(tmp_path_factory.mktemp("story") / "shop")
    old = {f"old/part{n}.py": f"def part{n}():\n    return {n}\n" for n in range(20)}
    repo.commit(old | {"tests/test_old.py": "from old.part0 import part0\n" + "part0()\n" * 39})
    repo.commit({"README.md": "A shop.\n"}, days=30)
    for number in range(12):
        files = {
            "web/app.py": f"from core.db import rows\n{BRANCHY}version = {number}\n",
            "core/db.py": "from web.app import route\ndef rows():\n    return route(1)\n",
        }
        subject = "Fix routing" if number % 2 else "Route more"
        repo.commit(files, "Bob Chen", subject, "bob@example.org", days=1 if number else 400)
    repo.commit({"web/app.py": files["web/app.py"] + "\n"}, "tidy[bot]")
    index = Index(repo.root.parent / "index.db")
    index.sync(repo.root, skip=["embeddings", "ranking"])
    return index


def test_people(story):
    report = People(story)
    assert report.findings[:3] == [
        "2 people have committed to shop since 2020, 1 of them in the year before its newest "
        "commit.",
        "The truck factor is 1: without ann (inactive), most source files would have nobody who "
        "wrote a fifth of them.",
        "For the code as a whole, ask Bob Chen.",
    ]
    assert report.orphaned.height == 20
    assert report.sole["path"].to_list() == ["web/app.py", "core/db.py"]
    assert report.folders.filter(folder="old").select("orphaned", "ask").row(0) == (1.0, [])


def test_evolution(story):
    report = Evolution(story)
    assert "the source of shop rose from 40 to 86 lines (+115%)" in report.findings[0]
    assert "tests' share of the code fell from 50% to 32%" in report.findings[1]
    assert "the number of source files in cycles rose from 0 to 2" in report.findings[1]
    commits = report.activity.filter(measure="Commits in a month")["value"].to_list()
    assert commits == [2, *[0] * 13, 12]
    drawn = charts.timeline(report.overall, "time", "value", panels="measure")._repr_svg_()
    assert "Truck factor" in drawn


def test_folders_that_shrank_are_named_and_trifles_are_not(tmp_path):
    repo = Repository(tmp_path / "shop")
    for sizes, days in (((50, 200, 50), 1), ((100, 100, 51), 400)):
        paths = "api/a.py", "web/b.py", "jobs/c.py"
        repo.commit(
            {path: "x = 1\n" * size for path, size in zip(paths, sizes, strict=True)}, days=days
        )
    index = Index(tmp_path / "index.db")
    index.sync(repo.root, skip=["embeddings", "ranking"])
    where = Evolution(index).findings[-1]
    assert where == "Of its main folders, api (+50) grew most; web (-100) shrank most."


def test_one_person_and_one_day_are_told_as_such(tmp_path):
    repo = Repository(tmp_path / "shop")
    repo.commit({"a.py": "a = 1\n"})
    repo.commit({"b.py": "b = 1\n"}, days=0)
    index = Index(tmp_path / "index.db")
    index.sync(repo.root, skip=["embeddings", "ranking"])
    assert People(index).findings[0] == "1 person has committed to shop since 2020."
    assert Evolution(index).findings[0].startswith("On 2020-")


def test_files_known_to_one_person_each_are_not_said_to_rest_on_the_same_one(story, tmp_path):
    repo = Repository(tmp_path / "shop")
    repo.commit({"a.py": "a = 1\n"})
    repo.commit({"b.py": "b = 1\n"}, "Bob Chen", "Add b", "bob@example.org")
    index = Index(tmp_path / "index.db")
    index.sync(repo.root, only=["history"])
    assert People(index).findings[3] == (
        "100% of the source is in 2 files that only one active person knows, such as a.py. "
        "It is not always the same person."
    )
    assert People(story).findings[3].endswith("knows, such as web/app.py.")


@pytest.mark.parametrize(("path", "is_told"), [("src/lib.rs", True), ("lib.py", False)])
def test_the_brief_says_that_tests_inside_rust_files_count_as_source(indexed, path, is_told):
    findings = Brief(indexed({path: "x\n"}, only=["files"])).findings
    assert any(found.startswith("Tests inside Rust") for found in findings) == is_told


def test_the_brief_says_what_its_claims_leave_out(story):
    finder = RiskFinder(Brief(story), People(story), Evolution(story), "shop")
    evidence = {risk.title: plain(risk.evidence) for risk in finder.risks()}
    assert "no test uses directly" in evidence["Changes to code without tests of its own"]
    assert "bots and bulk changes aside" in People(story).findings[4]


def test_the_brief_ranks_risks_by_reach_and_gives_evidence(story):
    risks = Brief(story).risks
    evidence = dict(risks.select("risk", "evidence").rows())
    assert risks.height == 5
    assert risks["reach"].is_sorted(descending=True)
    piling = evidence["Change piles up in a few files"]
    assert "12 of the last year's 12 commits to it, and by 6 of its 6 fixes" in piling
    assert evidence["A dependency cycle"].startswith("2 source files in 2 folders, with 54%")


def test_the_brief_measures_complex_functions(story):
    finder = RiskFinder(Brief(story), People(story), Evolution(story), "shop")
    [risk] = [risk for risk in finder.risks() if risk.title == "Complex functions"]
    assert risk.reach == 41 / 87
    assert plain(risk.evidence).endswith("route in web/app.py:2: complexity 21, in 41 lines.")


def test_hotspots_name_the_functions_behind_them(story):
    report = Hotspots(story)
    measures = "path", "commits", "recent_commits", "fixes", "complexity"
    assert report.hotspots.select(measures).row(0) == ("web/app.py", 13, 12, 6, 21)
    assert report.functions.drop("project").row(0) == ("web/app.py", 2, "route", 1, 21, 41)
    assert report.complex_functions.drop("project").rows() == [
        ("web/app.py", 2, "route", 21, 1, 41, 1)
    ]
    assert "What makes it hot is route." in report.findings
    assert "1 function has complexity over 15: route in web/app.py, with 21." in report.findings


def test_complexity_that_was_never_measured_is_not_called_low(story, tmp_path):
    story.export("graph-json", tmp_path / "graph.json")
    imported = Index(tmp_path / "imported.db")
    imported.import_file(tmp_path / "graph.json")
    assert Hotspots(story).lacks("complexity") == ""
    assert Hotspots(imported).lacks("complexity") == "The index has no measures of complexity."
    findings = Changes(story, against=imported.location).findings
    assert "Complexity cannot be compared: the earlier index has no measures of it." in findings


def function(name, complexity):
    return f"def {name}(x):\n" + "    if x: pass\n" * (complexity - 1)


def test_changes_follow_each_complex_function(indexed, tmp_path):
    before = {
        "grows.py": function("main", 20),
        "stays.py": function("main", 25),
        "from.py": function("moves", 30) + function("goes", 17),
        "data.json": "1\n" * 500,
    }
    now = {
        "grows.py": function("main", 25),
        "from.py": "",
        "to.py": function("moves", 30) + function("comes", 16) + function("simple", 15),
        "data.json": "",
    }
    earlier = shutil.copy(indexed(before, only=["graph"]).location, tmp_path / "before.db")
    report = Changes(indexed(now, only=["graph"]), against=earlier)
    assert report.functions["path", "qualified_name", "complexity_before", "complexity"].rows() == [
        ("to.py", "comes", 0, 16),
        ("grows.py", "main", 20, 25),
        ("from.py", "goes", 17, 0),
    ]
    assert report.findings[1].endswith("Lines went from 592 to 111 (-481, or -81.2%).")
    assert "Those of the program itself went from 92 to 111 (+19, or +20.7%)." in report.findings
    assert "1 complex function is simpler or gone." in report.findings
