"""What `find` makes of definitions, history and the graph."""

import json
from importlib.resources import files

import pytest

from repositories import Repository
from sourcette import Index
from trees import write_tree

STAGES = ["history", "analysis", "ranking"]
FILLER = "".join(
    f"export function helper{n}(value) {{\n  return value + {n};\n}}\n\n" for n in range(400)
)
APP = f"""import {{
  getZoom,
  ZoomValue,
}} from "./zoom";
import {{ snapping }} from "./other";

{FILLER}/** Keeps the pointer in place. */
export function handleWheelZoom(event) {{
  return getZoom(event);
}}

export function render(scene) {{
  prepare(scene);
  throw new Error("the canvas is tainted");
}}
"""
TREE = {
    "app.ts": APP,
    "zoom.ts": "export function getZoom(event) {\n  return 1;\n}\n",
    "grid.py": "from zoom import (\n    snapping,\n)\nimport snapping_rules\n",
    "routes.py": "def unrelated():\n    pass\n\n\nmount('/metrics', prometheus)\n",
    "CHANGELOG.md": "- Fix wheel zoom\n- Wheel zoom is faster\n",
    "docs/install.md": "# Installing\n\nUnpack the archive and run the installer.\n",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    index = Index(folder / "index.db", auto_sync=False)
    index.sync(write_tree(folder / "project", TREE), only=STAGES)
    return index


@pytest.mark.parametrize(
    ("query", "path", "definition", "text"),
    [
        ("how does wheel zoom work", "app.ts", "handleWheelZoom", "export function handleWheel"),
        (
            "keeping the pointer in place",
            "app.ts",
            "handleWheelZoom",
            "export function handleWheel",
        ),
        ("why is the canvas tainted", "app.ts", "render", "throw new Error"),
        ("where is prometheus mounted", "routes.py", None, "mount("),
        ("unpacking the installer archive", "docs/install.md", None, "Unpack"),
    ],
)
def test_a_hit_is_the_right_definition_or_its_best_statement(index, query, path, definition, text):
    hit = index.find(query).row(0, named=True)
    assert (hit["path"], hit["definition"]) == (path, definition)
    assert hit["text"].startswith(text)
    assert TREE[path].split("\n")[hit["line"] - 1].strip() == hit["text"]


@pytest.mark.parametrize("query", ["snapping", "how is snapping implemented"])
def test_a_hit_is_never_an_import(index, query):
    assert dict(index.find(query).select("path", "line").rows()) == {
        "app.ts": None,
        "grid.py": None,
    }


def test_a_hit_is_no_annotation_and_no_frame_or_import_of_a_component(indexed):
    tree = {
        "Meter.java": "class Meter {\n  @Override\n  public int odometerReading() {}\n}\n",
        "Banner.vue": '<template>\n  <p class="banner" />\n</template>\n<script setup>\n'
        "import {\n  marquee,\n} from './x'\n</script>\n",
    }
    index = indexed(tree, only=["graph", "ranking"])
    assert index.find("the odometer's reading")["text"][0] == "public int odometerReading() {}"
    assert index.find("show a banner")["text"][0] == '<p class="banner" />'
    assert index.find("marquee").select("path", "line").rows() == [("Banner.vue", None)]


def test_a_changelog_comes_after_the_code_unless_it_is_asked_for(index):
    assert index.find("fix wheel zoom")["path"][0] == "app.ts"
    assert index.find("wheel zoom in the changelog")["path"][0] == "CHANGELOG.md"


def test_definitions_are_listed_several_to_a_file(index):
    found = index.find("wheel zoom on a tainted canvas", definitions=True)
    assert {*found["definition"][:2]} == {"handleWheelZoom", "render"}
    assert found["definition"].null_count() == 0
    assert found["score"].is_sorted(descending=True)
    named = index.find("getZoom", definitions=True, limit=1)
    assert named.select("path", "kind", "start_line", "end_line").rows() == [
        ("zoom.ts", "function", 1, 3)
    ]


def test_the_command_lists_definitions(index, cli):
    shown = cli("find", "--db", index.location, "--definitions", "--limit", "1", "getZoom").stdout
    assert shown == "zoom.ts:1  getZoom: export function getZoom(event) {\n"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Twins that only their commits tell apart."""
    folder = tmp_path_factory.mktemp("history")
    repository = Repository(folder / "shop")
    subjects = {"a.py": "Round the totals", "b.py": "Stop the flicker", "c.py": "Tidy up"}
    for number in range(8):
        for path, subject in subjects.items():
            repository.commit({path: f"def draw_page():\n    return {number}\n"}, subject=subject)
    index = Index(folder / "index.db")
    index.sync(repository.root, only=STAGES)
    return repository, index


def test_the_subjects_of_past_commits_lead_to_their_files(history):
    repository, index = history
    assert index.find("page flickers")["path"][0] == "b.py"
    assert index.find("wrong totals on the page")["path"][0] == "a.py"
    assert index.find("flickering again")["path"].to_list() == ["b.py"]
    assert index.find("flickering again", contains="a.py").is_empty()
    repository.commit({"c.py": "def draw_page():\n    return 9\n"}, subject="Mend the scrollbar")
    assert index.find("page scrollbar")["path"][0] == "c.py"


def test_history_tells_which_words_choose_the_definition(tmp_path):
    repository = Repository(tmp_path / "shop")
    code = "def chore():\n    pass\n\n\ndef zoom():\n    pass\n"
    repository.commit({"view.py": code, "a.py": "zoom\n", "b.py": "zoom\n"})
    for number in range(22):
        repository.commit({"other.py": f"# {number}\n"}, subject="chore: tidy")
    index = Index(tmp_path / "index.db")
    index.sync(repository.root, only=["graph", "ranking"])
    assert index.find("chore: zoom", definitions=True)["definition"][0] == "chore"
    index.sync(only=STAGES)
    assert index.find("chore: zoom", definitions=True)["definition"][0] == "zoom"


def test_a_project_without_history_is_not_held_back(history, tmp_path):
    index = Index(tmp_path / "index.db")
    index.sync(history[0].root, only=STAGES)
    plain = {"flicker.py": 'def stop_page_flicker():\n    """Stop the page\'s flicker."""\n'}
    index.sync(write_tree(tmp_path / "plain", plain), only=STAGES)
    assert index.find("stop the page flicker")["path"].to_list()[:2] == ["flicker.py", "b.py"]


def test_each_fitted_weight_is_of_a_feature_that_is_worked_out(history):
    from sourcette.core.reporter import Collector
    from sourcette.search.ranked.candidates import Candidates
    from sourcette.search.ranked.question import read_question
    from sourcette.store.cache import snapshot_of
    from sourcette.store.selection import FileFilter

    fitted = json.loads((files("sourcette.search.ranked") / "weights.json").read_bytes())
    with history[1].connect() as db:
        snapshot = snapshot_of(db, history[1].location)
        found = Candidates(snapshot, read_question("draw a page"), FileFilter(), 5, Collector())
        assert fitted["text and history"].keys() <= found.features.keys()
        assert fitted["passages"].keys() <= {"file", "cosine", *found.passages(0)[0].features}
