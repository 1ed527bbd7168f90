"""What a query says about its answer reaches the user, whichever way it was asked."""

import gzip
import os

import pytest

from sourcette import Index, Registered
from sourcette.cli import run
from sourcette.core.reporter import Collector
from sourcette.mcp import search_tools
from sourcette.mcp.server import answer_call
from sourcette.mcp.workspace import Workspace
from trees import REPOSITORY, write_tree


@pytest.fixture(params=["behind", "old"])
def case(request, tmp_path, monkeypatch):
    """The path of a registered index that has something to say, and a part of what it says."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    path, root = tmp_path / "index.db", write_tree(tmp_path / "project", {"a.py": "def f(): ...\n"})
    Registered(reporter=Collector()).add(root, db=path)
    if request.param == "old":
        path.write_bytes(gzip.decompress((REPOSITORY / "tests/formats/v1.db.gz").read_bytes()))
        return str(path), "format 1"
    Index(path).sync(root, only=["graph", "ranking"])
    write_tree(root, {"b.py": "import a\n"})
    path.chmod(0o444)
    return str(path), "the index is behind project (b.py has changed) and is read-only"


@pytest.mark.parametrize("words", [["files"], ["symbols", "f", "--json"], ["cycles", "--csv"]])
def test_on_the_command_line_it_goes_to_stderr_once(case, words, capsys):
    path, notice = case
    assert run([*words, "--db", path]) == 0
    output = capsys.readouterr()
    assert output.err.count(notice) == 1 and notice not in output.out


def test_an_agent_reads_it_above_the_answer(case):
    path, notice = case
    answer = answer_call(search_tools.files, Workspace(path), {})
    notes = [line for line in answer.splitlines() if line.startswith("note: ")]
    assert notice in "".join(notes) and answer.startswith("note: ")


def test_among_registered_indexes_it_names_the_one_that_it_is_about(case, tmp_path):
    path, notice = case
    registered = Registered(tmp_path / "shared.db", reporter=Collector())
    root = write_tree(tmp_path / "second", {"c.py": "def g(): ...\n"})
    registered.add(root)
    Index(registered.location).sync(root, only=["graph", "ranking"])
    registered.symbols("f")
    [said] = [each for each in registered.reporter.notices if notice in each]
    assert path in said


def test_a_pipe_with_a_legacy_encoding_gets_utf8(indexed, cli):
    indexed({"世界.txt": "naïve 世界\n"}, only="files")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for words in (["files"], ["grep", "--compact", "na"]):
        done = cli(*words, env=environment, text=False)
        assert (done.returncode, "世界" in done.stdout.decode()) == (0, True)


def test_the_command_that_a_notice_advises_builds_what_is_missing(indexed, capsys):
    index = indexed({"a.py": "import b\n", "b.py": ""}, only="files")
    assert index.communities().is_empty()
    program, *advice = capsys.readouterr().err.split("`")[1].split()
    assert (program, run([*advice, "--db", index.location])) == ("sourcette", 0)
    assert not index.communities().is_empty()
