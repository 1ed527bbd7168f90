import json
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.agents.catalog import known_agents, named_agents
from sourcette.agents.json_settings import remove_member, set_member
from sourcette.core.strings.jsonc import parse_jsonc
from trees import write_tree

SETTINGS = {
    "claude": (".claude.json", "mcpServers", ".claude/skills"),
    "codex": (".codex/config.toml", "mcp_servers", ".agents/skills"),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/skills"),
    "gemini": (".gemini/settings.json", "mcpServers", ".gemini/skills"),
    "vscode": ("config/Code/User/mcp.json", "servers", ".copilot/skills"),
}
COMMENTED = """\
// My settings
{ // the top
\t"theme": "http://dark /* really */", /* kept */
\t"mcpServers": {
\t\t// The other one
\t\t"other": {"command": "x", "env": {"KEY": "hush"}}, // é
\t},
}
"""
TOML = """\
# My settings
model = "big"  # the best

[mcp_servers.other]
command = "x"  # kept

# About the next
[tui]
theme = "dark"
"""


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def entry_of(home, agent):
    path, key, _ = SETTINGS[agent]
    load = tomllib.loads if path.endswith(".toml") else json.loads
    return load((home / path).read_text())[key]["sourcette"]


def test_every_agent_gets_the_server_and_the_skill_once_and_loses_them_again(command, home):
    assert command("agent", "install", "all").returncode == 0
    for agent, (_, _, skills) in SETTINGS.items():
        assert "mcp" in entry_of(home, agent)["args"]
        assert (home / skills / "sourcette/SKILL.md").read_text() == command(
            "agent", "skill"
        ).stdout
    assert entry_of(home, "vscode")["type"] == "stdio"
    assert entry_of(home, "cursor")["args"][-1] == "${workspaceFolder}"
    listed = map(json.loads, command("agent", "list", "--json").stdout.splitlines())
    assert {row["agent"]: row["state"] for row in listed} == dict.fromkeys(SETTINGS, "installed")

    before = files_in(home)
    assert command("agent", "install").stderr.count("already installed") == 5
    assert files_in(home) == before
    for _ in range(2):
        assert command("agent", "uninstall").returncode == 0
        assert files_in(home) == {}


def test_with_no_name_only_the_agents_on_this_machine_are_set_up(command, home):
    assert "name one of claude" in command("agent", "install").stderr
    (home / ".gemini").mkdir()
    command("agent", "install")
    assert [path.name for path in home.iterdir()] == [".gemini"]
    assert "choose from claude, codex" in command("agent", "install", "emacs").stderr


def test_the_project_scope_leaves_the_home_folder_alone(command, home, tmp_path):
    command("agent", "install", "Claude Code", "vs-code", "--scope", "project")
    assert files_in(home) == {}
    assert {path.relative_to(tmp_path).as_posix() for path in files_in(tmp_path)} == {
        *(".mcp.json", ".claude/skills/sourcette/SKILL.md"),
        *(".vscode/mcp.json", ".github/skills/sourcette/SKILL.md"),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("agent", "text"), [("gemini", COMMENTED), ("codex", TOML)])
def test_the_rest_of_the_settings_is_kept_to_the_byte(
    command, home, agent, text, newline, encoding
):
    saved = text.replace("\n", newline).encode(encoding)
    path = write_tree(home, {SETTINGS[agent][0]: saved}) / SETTINGS[agent][0]
    assert command("agent", "install", agent).returncode == 0
    installed = path.read_bytes().decode(encoding)
    assert "sourcette" in installed
    assert set(text.splitlines()) <= set(installed.split(newline))
    assert installed.count("\n") == installed.count(newline)
    command("agent", "uninstall", agent)
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "big"',
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n[tui]\n',
        '[mcp_servers]\nother = { command = "x" }\n',
        '[mcp_servers.sourcette]\ncommand = "old"\n\n# About the next\n[tui]\nx = 1\n',
        "[mcp_servers.a]\n[tui]\n[mcp_servers.sourcette]\nargs = []\n[mcp_servers.sourcette.env]\n",
    ],
)
def test_toml_is_edited_however_it_is_laid_out(command, home, text):
    path = write_tree(home, {".codex/config.toml": text}) / ".codex/config.toml"
    assert command("agent", "install", "codex").returncode == 0
    assert entry_of(home, "codex")["args"][-1] == "mcp"
    assert command("agent", "uninstall", "codex").returncode == 0
    left = path.read_text() if path.exists() else ""
    assert "sourcette" not in left
    assert left.count("#") == text.count("#")


def test_a_moved_installation_is_updated_and_keeps_what_the_user_added(command, home):
    old = {"mcpServers": {"sourcette": {"command": "/gone", "env": {"A": "1"}}}}
    write_tree(home, {".gemini/settings.json": json.dumps(old)})
    command("agent", "install", "gemini")
    assert entry_of(home, "gemini")["env"]["A"] == "1"
    assert entry_of(home, "gemini")["command"] != "/gone"


@pytest.mark.parametrize("agent", SETTINGS)
def test_the_entry_carries_the_variables_that_change_what_is_indexed(
    command, home, monkeypatch, agent
):
    monkeypatch.setenv("SOURCETTE_SECRETS", "creds.yaml")
    monkeypatch.setenv("SOURCETTE_API_TOKEN", "not a setting")
    command("agent", "install", agent)
    variables = entry_of(home, agent)["env"]
    assert variables["XDG_CONFIG_HOME"] == str(home / "config")
    assert variables["XDG_STATE_HOME"] == str(home / "state")
    assert [name for name in variables if "SOURCETTE" in name] == ["SOURCETTE_SECRETS"]

    monkeypatch.setenv("SOURCETTE_SECRETS", "other.yaml")
    monkeypatch.setenv("SOURCETTE_DB", "mine.db")
    command("agent", "install", agent)
    changed = {"SOURCETTE_SECRETS": "other.yaml", "SOURCETTE_DB": "mine.db"}
    assert entry_of(home, agent)["env"] == variables | changed


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("gemini", '{"mcpServers": {"sourcette": {"env": {\n"A": "1" // mine\n}}}}'),
        ("codex", '[mcp_servers.sourcette]\n[mcp_servers.sourcette.env]\nA = "1"  # mine\n'),
        ("codex", '[mcp_servers.sourcette]\nenv = { A = "1" }  # mine\n'),
    ],
)
def test_our_variables_join_the_users_own_and_their_comments(command, home, agent, text):
    path = write_tree(home, {SETTINGS[agent][0]: text}) / SETTINGS[agent][0]
    assert command("agent", "install", agent).returncode == 0
    assert all(word in path.read_text() for word in ('"1"', "mine", "XDG_STATE_HOME"))


def test_vs_code_is_given_a_folder_only_where_it_can_always_resolve_one(command, home, tmp_path):
    command("agent", "install", "vscode")
    assert entry_of(home, "vscode")["args"][-1] == "mcp"
    command("agent", "install", "vscode", "--scope", "project")
    assert "${workspaceFolder}" in (tmp_path / ".vscode/mcp.json").read_text()


def test_on_macos_vs_code_has_its_settings_in_the_library(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    [vscode] = named_agents(["vscode"], known_agents())
    assert vscode.settings == home / "Library/Application Support/Code/User/mcp.json"


def test_a_dry_run_shows_our_lines_only_and_writes_nothing(command, home):
    before = files_in(write_tree(home, {".gemini/settings.json": COMMENTED}))
    shown = command("agent", "install", "all", "--dry-run").stdout
    assert '+\t\t"sourcette": {' in shown
    assert "hush" not in shown
    assert files_in(home) == before


def test_a_linked_private_file_stays_linked_and_private(command, home, tmp_path):
    real = write_tree(tmp_path, {"dotfiles/claude.json": '{"a": 1}'}) / "dotfiles/claude.json"
    real.chmod(0o600)
    (home / ".claude.json").symlink_to(real)
    command("agent", "install", "claude")
    assert "sourcette" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"a": 1\n"b"}', "line 3"), ("[]", "whole file"), ('{"mcpServers": [1]}', "mcpServers")],
)
def test_broken_settings_are_named_and_untouched_and_the_others_are_done(
    command, home, text, cause
):
    write_tree(home, {".claude.json": text})
    done = command("agent", "install", "claude", "gemini")
    assert done.returncode == 2
    assert ".claude.json" in done.stderr and cause in done.stderr
    assert (home / ".claude.json").read_text() == text
    assert entry_of(home, "gemini")


GAPS = st.sampled_from(["", " ", "\n  ", "/* , } # */", ' // "{ #\n', "\r\n"])


@st.composite
def objects(draw, depth=2):
    members = []
    for key in draw(st.lists(st.sampled_from("abc"), unique=True)):
        value = draw(objects(depth - 1) if depth else st.sampled_from(['"//}"', "[1, {}]", "null"]))
        members.append(f'{draw(GAPS)}"{key}": {value}{draw(GAPS)}')
    comma = draw(st.sampled_from(["", ","])) if members else ""
    return "{" + ",".join(members) + comma + draw(GAPS) + "}"


@given(objects())
def test_a_member_comes_and_goes_in_any_layout_with_every_comment_kept(text):
    original = parse_jsonc(text, "")
    added = set_member(text, ["a", "new"], {"x": [1]})
    assert parse_jsonc(added, "") == original | {"a": original.get("a", {}) | {"new": {"x": [1]}}}
    removed = remove_member(added, ["a", "new"])
    assert {"a": {}} | parse_jsonc(removed, "") == {"a": {}} | original
    assert removed.count("#") == added.count("#") == text.count("#")
    for key in original:
        rest = {name: value for name, value in original.items() if name != key}
        assert parse_jsonc(remove_member(text, [key]), "") == rest
