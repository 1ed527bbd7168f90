import random
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest

from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.stages.analysis.communities import storing
from trees import write_tree

APPS = ("billing", "catalog", "search", "shipping", "stock", "users", "mail", "tax", "ads", "jobs")
ANALYSIS = {"only": ["analysis"]}


def shop():
    """Ten apps of two packages each, in which every file imports one hub."""
    draw = random.Random(1)
    files = {"common/log.py": "def log(): ...\n" * 50, "README.md": "# Shop\n", "LICENSE": "x\n"}
    for app in APPS:
        files[f"{app}/locale/fr/messages.po"] = "msgid\n"
        for part, other in (("models", "views"), ("views", "models")):
            for n in range(14):
                lines = [f"import {app}.{part}.m{m}" for m in draw.sample(range(14), 2)]
                lines += ["import common.log", f"import {app}.{other}.m{n}"]
                lines.append(f"def {app}_thing(): ...\n")
                files[f"{app}/{part}/m{n}.py"] = "\n".join(lines)
    return files | {f"docs/page{n}.md": "text\n" for n in range(5)}


def test_folders_become_named_communities_despite_a_hub(indexed):
    index = indexed(shop(), **ANALYSIS)
    community = dict(index.files().select("path", "community").rows())
    for path, name in community.items():
        top = path.partition("/")[0]
        if not path.endswith(".py"):
            assert name is None, path
        elif top in APPS:
            assert name == top, path
    found = index.communities()
    assert found["name"].is_unique().all() and found["color"].is_unique().all()
    billing = found.row(by_predicate=pl.col("name") == "billing", named=True)
    children = found.filter(parent=billing["id"])
    assert sorted(children["name"]) == ["billing/models", "billing/views"]
    assert children["size"].sum() == billing["size"]
    assert billing["terms"].split()[0] == "billing"
    edges = index.community_edges().filter(source="billing/models", target="billing/views")
    assert edges.select("imports", "top").rows() == [(14, False)]
    assert index.reading_order(limit=2)["path"].to_list() == ["README.md", "common/log.py"]
    assert index.files().sort("katz").select("path", "katz").row(-1) == ("common/log.py", 1.0)


def test_files_do_not_overlap_and_lie_near_their_community(indexed):
    places = indexed(shop(), **ANALYSIS).memberships()
    points = places["x"].to_numpy() + 1j * places["y"].to_numpy()
    distances = abs(points[:, None] - points) + 1e9 * np.eye(len(points))
    assert distances.min() > 0.95
    names = places["community"].fill_null("none").to_numpy()
    assert (names[distances.argmin(axis=1)] == names).all()


def test_results_do_not_depend_on_the_order_in_which_files_came(indexed, tmp_path):
    files = shop()
    indexed({path: text for path, text in files.items() if "search/views" in path}, **ANALYSIS)
    soft, fresh = indexed(files, **ANALYSIS), Index(tmp_path / "fresh.db")
    fresh.sync(tmp_path / "project", **ANALYSIS)
    assert soft.memberships().drop("color").equals(fresh.memberships().drop("color"))
    assert soft.files().equals(fresh.files())
    soft.sync(rebuild=True, **ANALYSIS)
    assert soft.memberships().equals(fresh.memberships())


def test_a_small_edit_keeps_names_and_colours(indexed, tmp_path):
    index = indexed(shop(), **ANALYSIS)
    before = index.communities().select("id", "name", "color").sort("id")
    added = {f"shipping/views/new{n}.py": "import shipping.views.m1\n" for n in range(3)}
    write_tree(tmp_path / "project", added)
    assert index.communities().select("id", "name", "color").sort("id").equals(before)
    assert index.communities()["name"][0] == "shipping"


def test_tests_and_assets_neither_shape_nor_name_a_community(indexed):
    def subsystems(index):
        return index.communities().drop("id", "parent"), index.memberships().drop_nulls("community")

    bare = subsystems(indexed(shop(), **ANALYSIS))
    glue = "".join(f"import {app}.models.m{n}\n" for app in APPS[:2] for n in range(14))
    extras = {f"tests/test_{n}.py": glue for n in range(40)}
    extras |= {f"billing/fonts/llama{n}.woff2": b"\0" for n in range(99)}
    index = indexed(extras, rebuild=True, **ANALYSIS)
    assert all(before.equals(after) for before, after in zip(bare, subsystems(index), strict=True))
    assert not index.memberships()["x"].has_nulls()


@pytest.mark.parametrize(
    ("edit", "runs"),
    [
        ({"b.py": "def f(): ...\ndef g(): f()\n"}, 0),
        ({"a.py": "\n\nimport b\nb.f()\nb.f()\n"}, 0),
        ({"test_a.py": "import a\n", "notes.md": "x\n"}, 0),
        ({"b.py": "import a\n"}, 1),
    ],
)
def test_only_a_new_dependence_in_own_code_regroups(indexed, monkeypatch, edit, runs):
    indexed({"a.py": "import b\n", "b.py": "def f(): ...\n"}, **ANALYSIS)
    regroup = Mock(wraps=storing.find_communities)
    monkeypatch.setattr(storing, "find_communities", regroup)
    indexed(edit, **ANALYSIS)
    assert regroup.call_count == runs


def test_terms_and_reading_order_follow_edits_that_change_no_dependence(indexed):
    files = {"a.py": "def apple(): ...\n" + "x = 1\n" * 50, "b.py": "def berry(): ...\n"}
    index = indexed(files, **ANALYSIS)
    assert index.reading_order()["path"].to_list() == ["a.py", "b.py"]
    indexed({"b.py": "def cherry(): ...\n" + "x = 1\n" * 500}, **ANALYSIS)
    assert index.reading_order()["path"].to_list() == ["b.py", "a.py"]
    assert index.communities()["terms"].to_list() == ["apple cherry"]


def test_scripts_and_stray_files_are_in_no_community(indexed):
    strays = {"scripts/release.py": "import billing.models.m1\n", "notes.py": "", "brew/a.rb": ""}
    files = indexed(shop() | strays, **ANALYSIS).files()
    assert files.filter(pl.col("path").is_in(strays))["community"].to_list() == [None] * 3


def test_templates_go_by_their_folder_and_a_module_is_named_without_its_wrappers(indexed):
    files = {}
    for page in APPS:
        files[f"app/views/{page}/index.html.erb"] = "".join(
            f"<%= render 'p{n}' %>" for n in range(5)
        )
        files |= {f"app/views/{page}/_p{n}.html.erb": "x" for n in range(5)}
        files[f"app/models/{page}.rb"] = f"class {page.title()} < Billing; end"
        files[f"tls/src/main/java/org/shop/{page}.java"] = f"class {page} extends billing {{}}"
    found = indexed(files, **ANALYSIS).communities().filter(pl.col("parent").is_null())
    assert sorted(found["name"]) == ["app", "tls"]


def test_resolution(indexed):
    index = indexed(shop(), **ANALYSIS)
    assert index.memberships(1.0)["community"].equals(index.memberships()["community"])
    assert index.communities(4.0).height > index.communities(1.0).height
    for bad in (0, -1, float("nan")):
        with pytest.raises(SourcetteError, match="positive"):
            index.communities(bad)


def test_a_project_with_no_edges_is_split_by_folder_into_at_most_forty(indexed):
    files = {f"src/part{n}/file{m}.swift": "x\n" for n in range(60) for m in range(3 + n // 20)}
    names = set(indexed(files, **ANALYSIS).files()["community"])
    assert len(names) == 40 and "part59" in names


@pytest.mark.parametrize("files", [{}, {"a.py": ""}, {"a/b/c.txt": "x"}])
def test_tiny_projects_answer_with_typed_frames(indexed, files):
    index = indexed(files, **ANALYSIS)
    assert index.communities()["size"].sum() == index.graph().vcount() == len(files)
    assert index.memberships(2.0).height == len(files)
    for question in (index.cycles, index.hotspots, index.duplicates, index.unreferenced):
        assert question().is_empty() and pl.Null not in question().dtypes
