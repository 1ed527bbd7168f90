import pytest

from sourcette import SourcetteError

FILES = {
    "lib/Money.java": "package lib;\npublic class Money { public int cents() { return 1; } }\n",
    "tool.py": "def run(): ...\n",
    **{f"ui/page{n}.groovy": "new lib.Money()\n" for n in range(3)},
    "vendor/other.clj": "(ns other)\n",
}
UNPARSED = "3 groovy files are not parsed, so uses there are not seen"


@pytest.fixture
def index(indexed):
    return indexed(FILES, only=["analysis"])


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        *(("dependents", "lib/Money.java"), ("impact", "lib/Money.java")),
        *(("refs", "Money"), ("callers", "cents"), ("implementations", "Money")),
    ],
)
def test_an_answer_names_unparsed_code_that_could_use_its_subject(
    index, notices, question, subject
):
    assert notices(getattr(index, question), subject) == [UNPARSED]


def test_an_answer_is_silent_about_code_that_could_not(index, notices):
    assert notices(index.dependents, "tool.py") == notices(index.refs, "run") == []
    assert notices(index.deps, "lib/Money.java") == []


def test_a_question_about_an_unparsed_file_says_so(index, notices):
    assert "page0.groovy is not parsed" in notices(index.deps, "ui/page0.groovy")[0]
    assert notices(index.cycles) == [UNPARSED]
    with pytest.raises(SourcetteError, match="is not parsed"):
        index.definition("ui/page0.groovy:1")
    with pytest.raises(SourcetteError, match=UNPARSED):
        index.refs("Page")


def test_a_file_that_could_not_be_parsed_is_named(indexed, notices, monkeypatch):
    monkeypatch.setenv("SOURCETTE_MAX_PARSE_BYTES", "100")
    files = {"a.py": "def f(): ...\n", "big.py": "import a\n" * 99}
    index = indexed(files, only=["graph"])
    assert notices(index.dependents, "a.py") == [
        "big.py (too large) could not be parsed; see the table `skipped`"
    ]


def test_uses_that_could_not_be_resolved_are_counted(indexed, notices):
    files = {"a.py": "def total(): ...\n", "b.py": "total()\ntotal()\n"}
    [notice] = notices(indexed(files, only=["graph"]).refs, "total")
    assert notice.startswith("2 uses of the name total in 1 file could not be resolved")


def test_callees_names_what_it_could_not_resolve_in_that_definition(indexed, notices):
    files = {"a.py": "def total(): ...\n", "b.py": "def pay(): total()\ndef wait(): ...\n"}
    index = indexed(files, only=["graph"])
    assert notices(index.callees, "pay") == [
        "it may also call total, of which some uses could not be resolved"
    ]
    assert notices(index.callees, "wait") == []


def test_with_several_projects_a_notice_names_its_own(index, indexed, notices):
    indexed({"a.py": ""}, name="other", only=["analysis"])
    assert notices(index.cycles) == [f"project: {UNPARSED}"]


def test_status_states_what_was_parsed(index, command):
    assert "parsed 2 of 6 code files (not 3 groovy and 1 clojure)" in command("status").out
