import json

import pytest

FILES = {"a.py": "x = 1\n", "src/b.cc": "", "=cmd.txt": ""}


def test_files_lists_as_text_json_and_csv(indexed, cli):
    indexed(FILES, only="files")
    assert cli("files", "--language", "C++").stdout.split() == ["src/b.cc", "cpp", "0"]
    assert json.loads(cli("files", "--json", "--extension", "py").stdout)["path"] == "a.py"
    assert "\nproject,'=cmd.txt,file," in cli("files", "--csv").stdout


def test_a_path_is_taken_from_the_working_directory(indexed, cli, tmp_path):
    indexed(FILES, only="files")
    details = cli("files", "b.cc", "--json", cwd=tmp_path / "project/src").stdout
    assert json.loads(details)["path"] == "src/b.cc"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["files", "--language", "pyton"], 0, "did you mean 'python'"),
        (["grep", "--language", "pyton", "x"], 1, "did you mean 'python'"),
        (["files", "--limit", "9" * 30], 0, ""),
        (["files", "--project", "other"], 2, "it has: project"),
        (["stats"], 2, "did you mean 'status'"),
        (["status", "--db", "nowhere.db"], 2, "run `sourcette index DIR`"),
    ],
)
def test_a_slip_gets_a_hint_and_no_traceback(indexed, cli, arguments, status, message):
    indexed(FILES, only="files")
    result = cli(*arguments)
    assert (result.returncode, message in result.stderr) == (status, True)
    assert "Traceback" not in result.stderr
