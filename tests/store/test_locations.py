"""From a path on disk to its project."""

import json
import os
import unicodedata

import pytest

from sourcette import Index
from sourcette.cli import run
from sourcette.store.locations import locate, projects_below, real_path
from sourcette.store.projects import Project
from systems import needs_linux_names
from trees import write_tree


@pytest.fixture
def projects(tmp_path):
    write_tree(tmp_path, {"Shop/Src/Café.py": "", "Shop/lib/a.py": "", "Shop-2/b.py": ""})
    (tmp_path / "link").symlink_to(tmp_path / "Shop")
    (tmp_path / "Shop/out").symlink_to(tmp_path)
    roots = {"shop": str(tmp_path / "Shop"), "lib": str(tmp_path / "Shop/lib"), "imported": None}
    return [Project(id, name, root) for id, (name, root) in enumerate(roots.items(), 1)]


def found(projects, path):
    location = locate(projects, str(path))
    return location and (location.project.name, location.path)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Shop", ("shop", ".")),
        ("Shop/lib/../Src/", ("shop", "Src")),
        ("Shop/deleted.py", ("shop", "deleted.py")),
        ("Shop/lib", ("lib", ".")),
        ("Shop/lib/a.py", ("lib", "a.py")),
        ("link/lib/a.py", ("lib", "a.py")),
        pytest.param("Shop/caf\udce9/x.py", ("shop", "caf\\xe9/x.py"), marks=needs_linux_names),
        ("Shop/out/Shop-2/b.py", None),
        ("Shop-2/b.py", None),
        (".", None),
    ],
)
def test_a_path_belongs_to_the_innermost_root(projects, tmp_path, monkeypatch, path, expected):
    monkeypatch.chdir(tmp_path)
    assert found(projects, path) == found(projects, tmp_path / path) == expected


def test_the_projects_below_a_folder_come_with_the_way_there(projects, tmp_path):
    def below(path):
        return {each.project.name: each.path for each in projects_below(projects, str(path))}

    assert below(tmp_path) == {"shop": "Shop", "lib": "Shop/lib"}
    assert below(tmp_path / "link") == {"lib": "lib"}


def test_where_letter_case_matters_another_case_is_another_folder(projects, tmp_path):
    if (tmp_path / "SHOP").exists():
        pytest.skip("this file system ignores letter case")
    write_tree(tmp_path, {"sHOP/a.py": ""})
    assert found(projects, tmp_path / "sHOP/a.py") is None


@pytest.fixture
def case_insensitive(monkeypatch):
    """Have `lstat` and listings ignore letter case and the form of accents, as on macOS."""
    lstat, listdir, scandir = os.lstat, os.listdir, os.scandir

    def on_disk(path):
        if isinstance(path, bytes):
            return os.fsencode(on_disk(os.fsdecode(path)))
        folder, name = os.path.split(os.fspath(path))
        if not name or not os.path.isdir(folder := on_disk(folder)):
            return path
        entries = {unicodedata.normalize("NFC", each.lower()): each for each in listdir(folder)}
        return os.path.join(folder, entries.get(unicodedata.normalize("NFC", name.lower()), name))

    monkeypatch.setattr(os, "lstat", lambda path, **options: lstat(on_disk(path), **options))
    monkeypatch.setattr(os, "listdir", lambda path: listdir(on_disk(path)))
    monkeypatch.setattr(os, "scandir", lambda path: scandir(on_disk(path)))


def test_where_it_does_not_any_spelling_finds_the_file(projects, tmp_path, case_insensitive):
    typed = tmp_path / unicodedata.normalize("NFD", "shop/SRC/CAFÉ.PY")
    assert real_path(typed) == str(tmp_path / "Shop/Src/Café.py")
    assert found(projects, typed) == ("shop", "Src/Café.py")
    assert found(projects, tmp_path / "SHOP/LIB/a.py") == ("lib", "a.py")
    recorded_as_typed = [Project(1, "shop", str(tmp_path / "shop"))]
    assert found(recorded_as_typed, tmp_path / "Shop/lib") == ("shop", "lib")


def test_a_root_typed_in_another_case_leaves_the_index_out(tmp_path, case_insensitive):
    root = write_tree(tmp_path / "Shop", {"a.py": ""})
    index = Index(root / "index.db")
    index.sync(tmp_path / "SHOP", only="files")
    assert index.sql("SELECT root FROM projects").item() == str(root)
    assert index.sql("SELECT path FROM files WHERE kind = 'file'").rows() == [("a.py",)]


@pytest.mark.parametrize("layout", [[], ["--compact"]])
def test_dependents_of_means_the_file_on_disk_in_its_own_project(
    indexed, tmp_path, monkeypatch, capsys, layout
):
    for name in ("one", "two"):
        indexed({"a.py": "", "b.py": f"import a  # {name}\n"}, name, only="graph")
    monkeypatch.chdir(tmp_path)
    assert run(["grep", *layout, "--dependents-of", "two/a.py", "import"]) == 0
    output = capsys.readouterr().out
    assert "# two" in output and "# one" not in output
    assert run(["grep", *layout, "--dependents-of", "two/a.py", "--project", "one", "a"]) == 2
    assert "is in two, not in one" in capsys.readouterr().err


@needs_linux_names
def test_a_name_that_is_not_utf8_is_found_from_the_command_line(
    indexed, tmp_path, monkeypatch, capsys
):
    name = "caf\udce9.py"
    indexed({name: ""}, only="files")
    monkeypatch.chdir(tmp_path)
    assert run(["files", f"project/{name}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["path"] == "caf\\xe9.py"
