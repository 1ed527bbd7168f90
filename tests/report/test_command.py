"""`sourcette report`, and notebooks of the user's own."""

import json
import os
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from sourcette.cli import run
from sourcette.report.running.catalog import shipped
from sourcette.report.running.runner import read_notebook
from trees import write_tree


@pytest.fixture
def report(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        status = run(["report", *map(str, arguments)])
        return status, *capsys.readouterr()

    return command


def notebook(path, *cells, **metadata):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


def test_the_default_is_the_overview_and_runs_nothing_from_the_project(indexed, cli, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    indexed({"polars.py": trap, "zmq.py": trap, "matplotlib.py": trap})
    environment = {**os.environ, "PYTHONSAFEPATH": "1"}  # As the installed command has it.
    done = cli("report", cwd=tmp_path / "project", env=environment)
    assert (done.returncode, done.stdout, done.stderr) == (0, "Wrote overview.html\n", "")
    page = (tmp_path / "project/overview.html").read_text(encoding="utf-8")
    assert "<title>overview: project</title>" in page and "3 files" in page
    assert not (tmp_path / "ran").exists()


def test_list_names_every_report(report):
    status, out, _ = report("--list", "--json")
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and [row["name"] for row in rows] == list(shipped())
    assert all("?" in row["answers"] for row in rows)


def test_copy_never_replaces_an_edited_notebook(report, tmp_path):
    assert report("audit", "--copy", "mine")[0] == 0
    assert os.listdir("mine") == ["audit.ipynb"]
    (tmp_path / "mine/audit.ipynb").write_text("edited")
    status, _, err = report("--copy", "mine")
    assert status == 2 and "audit.ipynb exists and differs" in err
    assert os.listdir("mine") == ["audit.ipynb"]
    assert (tmp_path / "mine/audit.ipynb").read_text() == "edited"
    assert report("--copy", "all")[0] == report("--copy", "all")[0] == 0
    assert len(os.listdir("all")) == len(shipped())


def test_an_own_notebook_gets_the_parameters_as_data(indexed, report, tmp_path):
    name, pattern = "a'\"\\ {x} $HOME", "'''); raise SystemExit #\n"
    indexed({"a.txt": "a"}, name="plain")
    index = indexed({"b.txt": "b"}, name="other")
    index.sync(write_tree(tmp_path / "odd", {"c.txt": "c"}), name=name, only=["files"])
    (tmp_path / "own").mkdir()
    path = notebook(
        tmp_path / "own/mine.ipynb",
        new_markdown_cell("# Mine"),
        "import json, sys\nfrom sourcette.report import Report\nr = Report()",
        "seen = [r.project, r.patterns, r.against, r.files['path'].to_list(), sys.prefix]",
        "json.dump(seen, open('seen.json', 'w'))\nprint('<b>printed</b>')",
        "from matplotlib import pyplot\npyplot.plot([1, 2]);",
        kernelspec={"name": "not-installed", "display_name": "Gone", "language": "python"},
    )
    status, _, err = report(path, "--project", name, "-e", pattern, "--against", "old.db")
    assert (status, err) == (0, "")
    assert json.loads((tmp_path / "own/seen.json").read_text()) == [
        name,
        [pattern],
        os.path.realpath("old.db"),
        ["c.txt"],
        sys.prefix,
    ]
    page = (tmp_path / "mine.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;printed" in page and "data:image/png;base64" in page


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "mine.ipynb, cell 2 failed with ZeroDivisionError: division by zero"),
        ("import os; os._exit(1)", "mine.ipynb, cell 2: the kernel died"),
        (
            "from sourcette.report import Changes; Changes()",
            "sourcette: the changes report needs an earlier index: give --against",
        ),
    ],
)
def test_a_failing_cell_is_named_and_the_old_output_stays(code, message, empty, report, tmp_path):
    (tmp_path / "mine.html").write_text("earlier")
    status, _, err = report(notebook(tmp_path / "mine.ipynb", "pass", code), "--db", empty.location)
    assert status == 2 and message in err and "Traceback" not in err
    assert (tmp_path / "mine.html").read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["overvew"], "did you mean 'overview'?"),
        (["gone.ipynb"], "no notebook at gone.ipynb"),
        (["--output", "report.pdf"], "end --output in .html or .ipynb"),
        (["--output", "file/report.html"], "cannot write"),
        (["--project", "other"], "no project 'other' in this index; it has: nothing"),
        (["--db", "gone.db"], "no index at"),
        (["--json"], "goes with --list"),
    ],
)
def test_bad_arguments_are_refused(arguments, message, empty, report, tmp_path):
    (tmp_path / "file").touch()
    status, _, err = report("--db", empty.location, *arguments)
    assert status == 2 and message in err
    assert os.listdir(tmp_path) == ["file"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ('{\n"cells": [,', "line 2: not JSON"),
        ("[]", "no `nbformat` key"),
        ('{"nbformat": 4}', "not a valid notebook"),
        ('{"nbformat": 9, "cells": []}', "not a valid notebook"),
        ('{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [1]}', "not a valid"),
        (
            nbformat.writes(
                new_notebook(
                    metadata={"kernelspec": {"name": "ir", "display_name": "R", "language": "R"}}
                )
            ),
            "written in R",
        ),
    ],
)
def test_a_file_that_is_no_python_notebook_is_refused(content, message, empty, report, tmp_path):
    (tmp_path / "mine.ipynb").write_text(content)
    status, _, err = report("mine.ipynb", "--db", empty.location)
    assert status == 2 and "mine.ipynb" in err and message in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_reads_the_same_however_it_was_saved(encoding, tmp_path):
    original = shipped()["overview"]
    text = original.read_text(encoding="utf-8").replace("\n", "\r\n")
    (tmp_path / "saved.ipynb").write_bytes(text.encode(encoding))
    assert read_notebook(tmp_path / "saved.ipynb") == read_notebook(original)
