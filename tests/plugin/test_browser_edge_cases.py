"""Chromium on what the sample lacks: several projects, a cap, edits on disk, rendered files."""

import base64
import json

import pytest
from playwright.sync_api import expect

from sourcette import Index
from trees import write_tree

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501
SCRIPT = "<script>document.title = 'ran'</script>"
OUTPUT = {"output_type": "display_data", "data": {"image/png": PIXEL}}
CALLERS = "".join(f"def user_{n}(history: History):\n    history.undo()\n" for n in range(7))
EDITOR = {
    "README.md": f"# Editor\n{SCRIPT}\n\n![logo](logo.png) ![badge](https://far.example/a.svg)\n"
    "\n> [!NOTE]\n> Mind this.\n",
    "logo.png": base64.b64decode(PIXEL),
    "logo.svg": f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{SCRIPT}</svg>",
    "plot.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "", "outputs": [OUTPUT]}]}),
    "wide.txt": "word " * 500,
    "app/history.py": 'class History:\n    def undo(self):\n        """Go back."""\n\n'
    "class Branching(History):\n    def undo(self): ...\n\nclass Pen:\n    def undo(self): ...\n",
    "app/users.py": f"import requests\nfrom app.history import History, Pen\n{CALLERS}"
    "def draw(pen: Pen):\n    pen.undo()\ndef guess(thing):\n    thing.undo()\n",
    "app/a_test.py": "from app.history import History\ndef test_it():\n    History().undo()\n",
    "edited.py": "def shift(): ...\ndef shift_back(): ...\n",
    **{f"many/part_{n}/index.py": "" for n in range(25)},
}
VIEWER = {"app/users.py": "import requests\nimport app.b\n", "app/b.py": "", "a/b/c/d.py": ""}


@pytest.fixture(scope="module")
def address(tmp_path_factory, private_user_folders, server):
    folder = tmp_path_factory.mktemp("edge_cases")
    index, skip = Index(folder / "index.db"), ["embeddings", "trends"]
    index.sync(write_tree(folder / "editor", EDITOR), skip=skip)
    index.sync(write_tree(folder / "viewer", VIEWER), skip=skip, max_depth=1)
    moved = "# Added since\n" * 200 + "def shift(): ...\n" + "\n" * 50
    write_tree(folder / "editor", {"edited.py": moved})
    with server(index.location) as found:
        yield f"{found}/index/"


def test_search_sees_an_edit_and_opens_a_moved_definition_under_its_warning(tab):
    page = tab()
    page.goto("-/search?q=Added since")
    expect(page.locator(".sc-hit h3")).to_contain_text("edited.py changed")
    page.goto("-/search?q=shift&mode=symbols&project=editor")
    expect(page.locator(".message-warning")).to_contain_text("behind the disk")
    page.locator(".sc-ranked .sc-symbol").click()  # There is only one: the other has gone.
    expect(page.locator(".sc-code :target")).to_contain_text("def shift")
    expect(page.get_by_text("has changed since it was indexed")).to_be_in_viewport()


def test_uses_are_those_of_the_name_pointed_at(tab):
    page = tab()
    page.goto("-/file?path=app/users.py&project=editor")
    page.locator("#sc-code code a", has_text="undo").first.focus()
    expect(page.locator("#sc-card")).to_contain_text("Go back.")
    page.keyboard.press("u")
    expect(page.locator(".sc-main h2")).to_have_text(
        ["In code 7", "In tests 1", "Possible, in code 1"]
    )
    expect(page.locator(".sc-main")).not_to_contain_text("pen.undo")
    page.locator("#implementations").get_by_role("link", name="Branching.undo").click()
    expect(page.locator(".sc-signature")).to_contain_text("Go back.")
    expect(page.locator(".sc-funnel")).to_contain_text("8 through History.undo")


def test_more_callers_are_those_of_that_method_with_tests_last(tab):
    page = tab(java_script_enabled=False)
    page.goto("-/file?path=app/history.py")
    page.locator("#definitions").get_by_role("link", name="and 3 more").click()
    expected = [*(f"user_{n}" for n in range(7)), "test_it", "guess"]
    expect(page.locator("#callers .sc-symbol")).to_have_text(expected)


@pytest.mark.parametrize("path", ["logo.png", "logo.svg", "plot.ipynb", "."])
def test_pictures_show_and_no_script_runs(tab, path):
    page = tab()
    page.goto(f"-/file?project=editor&path={path}")
    assert page.locator(".sc img[src]").evaluate("picture => picture.naturalWidth") > 0
    assert page.title() != "ran"
    if path == ".":
        expect(page.locator("#readme blockquote")).to_have_text("Note: Mind this.")


def test_long_lines_wrap_and_a_file_downloads(tab):
    page = tab()
    page.goto("-/file?path=wide.txt")
    assert page.locator("#L1").bounding_box()["height"] == 20
    page.get_by_role("link", name="Wrap").click()
    page.reload()
    assert page.locator("#L1").bounding_box()["height"] > 200
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == EDITOR["wide.txt"]


def test_links_keep_to_their_project(tab):
    page = tab()
    for link in "requests", "Python":
        page.goto("-/overview?project=editor")
        page.get_by_role("link", name=link).first.click()
        expect(page.locator("td.col-project").first).to_have_text("editor")
        expect(page.locator("td.col-project", has_text="viewer")).to_have_count(0)
    page.goto("-/community")
    expect(page.locator("tr", has_text="app")).to_contain_text(["editor", "viewer"])
    page.locator("tr", has_text="viewer").get_by_role("link").first.click()
    expect(page.locator(".sc-facts")).to_contain_text("a subsystem of viewer")


def test_a_table_tells_of_a_cap(tab):
    page = tab()
    page.goto("files")
    expect(page.locator(".message-warning")).to_contain_text("--max-depth with sourcette index")


def test_the_path_form_takes_names_and_outlives_a_mistake(tab):
    page = tab(java_script_enabled=False)
    page.goto("-/graph?project=editor&path=users.py&to=nowhere.py")
    expect(page.locator(".message-error")).to_contain_text("nowhere.py is not in the index")
    page.get_by_label("To the file").fill("history.py")
    page.keyboard.press("Enter")
    expect(page.locator(".sc-nodes li")).to_have_text(["app/users.py", "app/history.py"])
    page.goto("-/graph?project=editor&q=index.py")
    expect(page.get_by_text("These are the 20 most central")).to_be_visible()
