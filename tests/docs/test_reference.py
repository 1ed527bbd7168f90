"""The reference pages are what the code says, and the manual stays short."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

from datasette_sourcette.tables.descriptions import DESCRIPTIONS
from sourcette.core.settings import checked
from sourcette.mcp.server import TOOLS
from sourcette.store.schema.catalog import own_tables, own_views
from trees import REPOSITORY

REFERENCE = runpy.run_path(str(Path(__file__).with_name("reference.py")))
MOST_WORDS = 22_000


def page(name):
    return (REPOSITORY / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", REFERENCE["PAGES"])
def test_a_generated_page_is_current(name):
    assert page(name) == REFERENCE["page"](name), "run `python tests/docs/reference.py`"


def test_every_public_table_is_described_by_columns_that_it_has():
    stored = own_tables() | own_views()
    assert DESCRIPTIONS.keys() == {name for name in stored if not name.startswith("_")}
    for table, (_, meanings) in DESCRIPTIONS.items():
        assert set(meanings) <= set(stored[table]), table


def test_every_tool_for_agents_is_named():
    assert [tool.__name__ for tool in TOOLS if f"`{tool.__name__}`" not in page("agents.md")] == []


def test_the_example_settings_are_valid():
    [example] = re.findall(r"```toml\n(.*?)```", page("settings.md"), re.DOTALL)
    for name, value in tomllib.loads(example).items():
        assert checked(name, value, "settings.md")


def test_the_manual_stays_short_enough_to_read():
    pages = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]
    assert sum(len(each.read_text(encoding="utf-8").split()) for each in pages) <= MOST_WORDS
