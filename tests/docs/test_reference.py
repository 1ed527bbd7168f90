"""The reference pages cover every command, flag, setting, public table and column."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

from sourcette.cli.commands import COMMANDS
from sourcette.core.settings import PROJECT_MAY_SET, Settings, checked
from sourcette.store.schema.catalog import own_tables, own_views
from trees import REPOSITORY

FLAG = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")


def page(name):
    return (REPOSITORY / "docs" / name).read_text(encoding="utf-8")


def sections(name):
    parts = re.split(r"^## `?(.+?)`?$", page(name), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def first_cells(text):
    """Return the names in backticks in the first column of a table."""
    cells = re.findall(r"^\| ([^|]*)", text, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`(\w+)`", cell)}


def test_every_command_has_a_section():
    assert set(sections("cli.md")) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_documented(name):
    help_texts = runpy.run_path(str(Path(__file__).with_name("cli_reference.py")))["help_texts"]
    flags = set(FLAG.findall("\n".join(help_texts(name))))
    documented = set(FLAG.findall(sections("cli.md")[name]))
    assert "--help" in flags
    assert flags == documented, "run `python tests/docs/cli_reference.py`"


def test_every_setting_is_documented_with_its_variable():
    found = sections("settings.md")
    assert first_cells(found["For a project or for you"]) == set(PROJECT_MAY_SET)
    assert first_cells(found["For you only"]) == set(Settings._fields) - set(PROJECT_MAY_SET)
    for name in Settings._fields:
        assert f"| `{name}` | `SOURCETTE_{name.upper()}` |" in page("settings.md")


def test_the_documented_defaults_are_the_real_ones():
    text = page("settings.md")
    for name, default in Settings().as_dict().items():
        if type(default) is int:
            assert f"_{name.upper()}` | {default:,} |" in text
        elif isinstance(default, tuple):
            assert [entry for entry in default if f"`{entry}`" not in text] == []


def test_the_example_settings_are_valid():
    [example] = re.findall(r"```toml\n(.*?)```", page("settings.md"), re.DOTALL)
    for name, value in tomllib.loads(example).items():
        assert checked(name, value, "settings.md")


def test_every_public_table_and_column_is_documented():
    public = {
        name: set(columns)
        for name, columns in (own_tables() | own_views()).items()
        if name[0] != "_"
    }
    assert {name: first_cells(text) for name, text in sections("tables.md").items()} == public
