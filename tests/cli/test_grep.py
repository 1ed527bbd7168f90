import json
import os
import shlex
import subprocess
import sys

import pytest

from ripgrep import lines, needs_ripgrep, rg
from sourcette import Index
from systems import needs_posix
from trees import write_tree

pytestmark = needs_ripgrep

FILLER = ("nothing to see here " * 10 + "\n") * 15_000
"""Three of these are enough to be shared between two ripgreps."""
FILES = {
    ".git/HEAD": "needle\n",
    ".gitignore": "*.log\n!.shown\n",
    "a.py": "one\nneedle = 1\ntwo\nthree\nfour\nNeedle and needle\n",
    "big/1.txt": FILLER + "needle\n",
    "big/2.txt": "needle\n" + FILLER,
    "big/3.txt": FILLER + "a needle\nend\n",
    "src/b.go": "// needles\nfunc é() { needle }\n",
    "src/.hidden/c.txt": "needle\n",
    "src/none.txt": "hay\n",
    ".shown": "needle\n",
    "ignored.log": "needle\n",
    "patterns.lst": "hay\nneedle =\n",
}
SAME_AS_RIPGREP = """
    needle | -i NEEDLE | -S Needle | -i -s Needle | -F 'é()' | -w needle | -x needle | -c needle
    -U 'needle\\nend' | -e hay -e needles | -f patterns.lst | -l needle
    -m1 -i needle | -o 'nee\\w+' | -A 1 -l needle | -g 'src/*.go' needle src
    -N needle | -q needle | -q absent | absent | --vimgrep -i needle | --color always needle
    --heading needle | -C1 needle | -A2 -B1 needle | --heading -C1 needle | -ic needle
    -g '*.go' needle | -g '!big' needle | -t py needle | -T txt needle | --max-depth 1 needle
    needle src | needle ./src/ a.py | needle ignored.log | needle src/.hidden
    -v needle src | --files-without-match needle | -c --include-zero needle | '^.{3}$' | -u needle
    --hidden -g '!.git' needle | -r X needle | --column needle | -0 needle | --sort path needle
    -e -1 | -- --x | --count-matches -i needle | -I needle | -C1 --context-separator ==  needle
"""
CASES = [case.strip() for line in SAME_AS_RIPGREP.strip().split("\n") for case in line.split(" | ")]
WITHOUT_RIPGREP = [
    c for c in CASES if not {"always", "--max-depth", "-u", "-r", "--sort", "=="} & set(c.split())
]
WITHOUT_RIPGREP = [c for c in WITHOUT_RIPGREP if "without" not in c and "zero" not in c]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("grep") / "tree", FILES)
    Index(root.parent / "index.db").sync(root, only="text")
    return root


@pytest.mark.parametrize("case", CASES)
def test_output_and_status_are_ripgreps(root, cli, case):
    ours, theirs = (
        cli("grep", *shlex.split(case), cwd=root, text=False),
        rg(*shlex.split(case), cwd=root),
    )
    assert (lines(ours.stdout), ours.returncode) == (lines(theirs.stdout), theirs.returncode)
    assert ours.stderr == b""


@pytest.mark.parametrize("case", WITHOUT_RIPGREP)
def test_re2_stands_in_with_a_notice(root, cli, case, monkeypatch):
    monkeypatch.setenv("SOURCETTE_RIPGREP", "no-such-program")
    arguments = [*shlex.split("-g !big"), *shlex.split(case)]
    ours, theirs = cli("grep", *arguments, cwd=root, text=False), rg(*arguments, cwd=root)
    assert (lines(ours.stdout), ours.returncode) == (lines(theirs.stdout), theirs.returncode)
    assert b"RE2 confirms" in ours.stderr


def test_json_is_one_stream_with_one_summary(root, cli):
    def read(output):
        *messages, summary = map(json.loads, output.splitlines())
        kept = [json.dumps(m) for m in messages if m["type"] != "end"]
        return sorted(kept), summary["type"], summary["data"]["stats"]["matches"]

    for pattern in ("needle", "absent"):
        ours = cli("grep", "--json", pattern, cwd=root).stdout
        assert read(ours) == read(rg("--json", pattern, cwd=root).stdout)


def test_a_subfolder_is_searched_from_within(root, cli):
    assert lines(cli("grep", "needle", cwd=root / "src", text=False).stdout) == lines(
        rg("needle", cwd=root / "src").stdout
    )


def test_outside_any_project_all_are_searched(root, cli):
    assert (
        cli("grep", "-l", "hay$", cwd=root.parent).stdout
        == "tree/patterns.lst\ntree/src/none.txt\n"
    )


def test_a_glob_never_brings_back_an_ignored_file(root, cli):
    assert cli("grep", "-g", "*.log", "needle", cwd=root).returncode == 1
    assert cli("grep", "-g", "*.log", ".", cwd=root).returncode == 1


@pytest.mark.parametrize("pattern", ["absent(", "[", r"needle\y"])
def test_a_bad_pattern_gets_ripgreps_message(root, cli, pattern):
    ours = cli("grep", pattern, cwd=root)
    assert ours.returncode == 2
    assert rg(pattern, cwd=root).stderr.decode().strip().splitlines()[-1] in ours.stderr


def test_explain_shows_the_work(root, cli):
    explained = cli("grep", "--explain", "needles", cwd=root).stderr
    assert "'needles'" in explained
    assert "candidates: 1 of 10 files" in explained


def test_the_language_filter_covers_files_that_are_not_stored_yet(indexed, cli, tmp_path):
    indexed({"a.py": "needle\n", "a.go": "needle\n"}, only="text")
    root = write_tree(tmp_path / "project", {"new/b.py": "needle\n", "new/b.go": "needle\n"})
    assert (
        cli("grep", "-l", "--language", "python", "needle", cwd=root).stdout == "a.py\nnew/b.py\n"
    )


def test_the_language_filter_knows_a_changed_or_new_script_by_its_content(indexed, tmp_path):
    script = "#!/usr/bin/env python3\n"
    index = indexed({"old": script, "notes": "needle\n"}, only="text")
    write_tree(tmp_path / "project", dict.fromkeys(("old", "new"), script + "needle = 1\n"))
    assert index.grep("needle", language="python")["path"].to_list() == ["new", "old"]


def test_a_new_empty_file_is_one_without_a_match(indexed, cli, tmp_path):
    indexed({"a": "needle\n"}, only="text")
    root = write_tree(tmp_path / "project", {"empty": ""})
    assert cli("grep", "--files-without-match", "needle", cwd=root).stdout == "empty\n"


def test_grep_is_fresh_without_writing(indexed, cli, tmp_path):
    index = indexed(
        {"a": "old text\n", "gone": "new text\n", "now_ignored": "new text\n"}, only="text"
    )
    root = write_tree(
        tmp_path / "project", {"a": "new text\n", "d/b": "new text\n", ".ignore": "now_*"}
    )
    (root / "gone").unlink()
    before = (tmp_path / "index.db").read_bytes()
    assert cli("grep", "-l", "new text", cwd=root).stdout == "a\nd/b\n"
    assert index.grep("new text")["path"].to_list() == ["a", "d/b"]
    assert (tmp_path / "index.db").read_bytes() == before
    assert cli("grep", "-l", "--no-sync", "new text", cwd=root).stdout == "now_ignored\n"


@pytest.mark.parametrize("pattern", ["needle", "n"])
def test_built_in_ignores_and_the_index_stay_out_of_any_search(cli, tmp_path, pattern):
    names = ["a", "node_modules/b", "x/target/c", "x/Cargo.toml", "y/target/d", ".git/e"]
    write_tree(tmp_path, dict.fromkeys(names, "needle\n"))
    cli("index", "--only", "text")
    for arguments, prefix in ([], ""), (["."], "./"), ([str(tmp_path)], f"{tmp_path}/"):
        found = cli("grep", "--hidden", "-l", pattern, *arguments).stdout.split()
        assert sorted(found) == [prefix + name for name in ("a", "x/Cargo.toml", "y/target/d")]


@needs_posix
def test_a_fifo_in_a_files_place_does_not_block(indexed, cli, tmp_path):
    indexed({"a": "needle\n"}, only="text")
    (tmp_path / "project/a").unlink()
    os.mkfifo(tmp_path / "project/a")
    assert cli("grep", "--no-sync", "needle", timeout=60).returncode == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pattern_file_may_have_a_bom_and_crlf(root, cli, tmp_path, encoding):
    (tmp_path / "p").write_bytes("needles\r\nhay$\r\n".encode(encoding))
    assert (
        cli("grep", "-l", "-f", tmp_path / "p", "src", cwd=root).stdout
        == "src/b.go\nsrc/none.txt\n"
    )


def test_an_empty_line_in_a_pattern_file_is_pointed_out(root, cli, tmp_path):
    (tmp_path / "p").write_text("absent\n\n")
    result = cli("grep", "-c", "-f", tmp_path / "p", "a.py", cwd=root)
    assert (result.stdout, "line 2 is empty" in result.stderr) == ("a.py:6\n", True)


def test_thousands_of_patterns_work(root, cli, tmp_path):
    (tmp_path / "p").write_text("".join(f"pattern{n}\n" for n in range(9000)) + "needles\n")
    assert cli("grep", "-lF", "-f", tmp_path / "p", cwd=root).stdout == "src/b.go\n"


@needs_posix
def test_control_characters_in_a_name_do_not_reach_a_terminal(indexed, tmp_path):
    indexed({"a\x1b]0;title\x07.txt": "needle\n"}, only="text")
    for arguments in (
        ["grep", "--color=never", "needle"],
        ["grep", "--color=never", "."],
        ["files"],
    ):
        reader, writer = os.openpty()
        subprocess.run(
            [sys.executable, "-m", "sourcette", *arguments], cwd=tmp_path / "project", stdout=writer
        )
        shown = os.read(reader, 10_000)
        os.close(reader), os.close(writer)
        assert b"a\\x1b]0;title\\x07.txt" in shown
        assert b"\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "also_too_slow"),
    [
        (["grep", "needle"], {"click", "dataclasses"}),
        (["--help"], {"sourcette.index"}),
        (["status"], set()),
        (["files", "--csv"], set()),
        (["symbols", "needle"], set()),
        (["impact", "."], set()),
    ],
)
def test_quick_commands_import_nothing_heavy(root, cli, arguments, also_too_slow, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {
        line.rpartition("| ")[2].strip() for line in cli(*arguments, cwd=root).stderr.splitlines()
    }
    assert "sourcette.cli" in imported
    assert not imported & {"numba", "numpy", "polars", "datasette", "rich", *also_too_slow}


def test_edits_all_over_a_large_tree_are_seen(indexed, cli, tmp_path):
    indexed({f"d{n % 100}/{n}": "" for n in range(10_100)}, only="text")
    edited = ["d0/0", "d49/49", "d99/10099"]
    root = write_tree(tmp_path / "project", dict.fromkeys(edited, "needle"))
    assert cli("grep", "-l", "needle", cwd=root).stdout.split() == edited
