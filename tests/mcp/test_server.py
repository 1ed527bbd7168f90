"""The SDK's own client against the real command."""

import os
import shutil
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp.types import ListRootsResult, Root

from mcp import Client, StdioServerParameters
from sourcette import Index
from sourcette.cli.launcher import launcher
from trees import SAMPLE, write_tree


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def _call(self, tool, arguments):
        """Do as an agent does: ask again for as long as the answer says to."""
        while True:
            result = self._portal.call(self._client.call_tool, tool, arguments)
            text = result.content[0].text
            if not any(advice in text for advice in ("try again shortly", "ask again for")):
                return result.is_error, text

    def __call__(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert not is_error, text
        return text

    def error(self, tool, **arguments):
        is_error, text = self._call(tool, arguments)
        assert is_error, text
        return text


@contextmanager
def serving(cwd, *arguments, open_folders=None, **variables):
    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in open_folders])

    options = {"list_roots_callback": list_roots} if open_folders else {}
    program, *rest = [*launcher(), "mcp", *map(str, arguments)]
    environment = os.environ | {"SOURCETTE_SKIP": "embeddings"} | variables
    server = StdioServerParameters(command=program, args=rest, cwd=cwd, env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Session(portal, client)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    copy = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("mcp") / "shop")
    many = "".join(f"haystack {number}\n" for number in range(120))
    extras = {
        ".env": "TOKEN=hush_hush\n",
        "notes/many.txt": many + "x" * 5000 + " pin " + "y" * 5000,
        "notes/bell\a.txt": "ding \x1b[31m\n",
        "json.py": "raise SystemExit('the project was imported')\n",
    }
    return write_tree(copy, extras)


@pytest.fixture(scope="module")
def ask(root):
    """A server that was started with no index, as an editor starts it: from another folder."""
    with serving(root.parent, root) as session:
        yield session


CASES = {
    "context": ({"task": "format a price"}, "shop/money.py:25-28  function format_price"),
    "grep": ({"pattern": r"def format_\w+"}, "shop/money.py\n  25: def format_price("),
    "find": ({"query": "retry with backoff", "limit": 1}, "shop/billing/retry.py:"),
    "symbols": ({"text": "format_price"}, "shop/money.py:25  function format_price"),
    "files": ({"language": "c", "contains": "bars.c"}, "[files 1-1 of 1]\nbarcode/bars.c"),
    "file": ({"path": "shop/money.py"}, "25-28  def format_price(amount: Money) -> str"),
    "definition": ({"place": "shop/notify/receipts.py:12"}, "shop/money.py:25  function format_"),
    "refs": ({"name": "shop/money.py:25"}, "shop/notify/receipts.py:12  return RECEIPT.render("),
    "callers": ({"name": "format_price"}, "shop/notify/receipts.py:12"),
    "callees": ({"name": "render_receipt"}, "render_receipt -> format_price (shop/money.py)"),
    "implementations": ({"name": "Channel"}, "shop/notify/mail.py:9  class MailChannel < Channel"),
    "deps": ({"path": "shop/billing/gateway.py"}, "-> requests (package)"),
    "dependents": ({"path": "shop/money.py"}, "shop/billing/invoice.py:4 -> shop/money.py"),
    "impact": ({"paths": ["shop/money.py"], "tests_only": True}, "tests/test_cart.py"),
    "routes": ({"pattern": "ORDERS"}, "shop/app.py:21  POST /orders  create_app.orders"),
    "cycles": ({"type_only": True}, "cycle 1 ("),
    "duplicates": ({}, "shop/billing/export_refunds.py ~ shop/billing/export_sales.py"),
    "unreferenced": ({}, "[definitions 1-"),
    "untested": ({"indirect": True}, "(reached indirectly)"),
    "packages": ({}, "flask >=3.0  (runtime; 1 importer)"),
    "undeclared": ({}, "shop/billing/gateway.py:3  requests  (1 importer; not in pyproject.toml)"),
    "unimported": ({}, "pyproject.toml:9  redis >=5.0"),
    "hotspots": ({}, "has no git history"),
    "owners": ({"path": "shop"}, "has no git history"),
    "log": ({"path": "shop/money.py"}, "has no git history"),
    "trends": ({}, "cycles=1"),
    "overview": ({}, "3 files: shop/"),
    "status": ({}, "shop  /"),
}


def test_every_tool_is_described_and_tried_here(ask):
    tools = ask.tools()
    assert sorted(tool.name for tool in tools) == sorted(CASES)
    assert not any("roots" in tool.input_schema.get("properties", ()) for tool in tools)
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


@pytest.mark.parametrize("tool", CASES)
def test_a_tool_answers(ask, tool):
    arguments, expected = CASES[tool]
    assert expected in ask(tool, **arguments)


def test_the_overview_counts_own_source_and_says_what_was_read(ask):
    answer = ask("overview")
    assert "Its own source (lines): python " in answer
    assert "Coverage: parsed " in answer


def test_pages_together_hold_every_match_and_every_file(ask, root):
    lines, page = [], ask("grep", pattern="^haystack")
    while True:
        lines += [line.split()[-1] for line in page.splitlines() if "haystack" in line]
        if "next: cursor=" not in page:
            break
        page = ask("grep", cursor=page.rpartition("next: cursor=")[2])
    assert lines == list(map(str, range(120)))
    total = Index(root / "index.db").files().height
    assert ask("files").endswith("next: offset=50")
    assert ask("files", offset=50).startswith(f"[files 51-{total} of {total}]")


def test_long_lines_are_cut_and_control_characters_escaped(ask):
    assert len(answer := ask("grep", pattern=" pin ")) < 300 and "x pin y" in answer
    assert "bell\\x07.txt\n  1: ding \\x1b[31m" in ask("grep", pattern="^ding")


def test_secrets_are_never_shown(ask):
    for options in ({"hidden": True}, {"hidden": True, "glob": ".env"}):
        assert "hush" not in ask("grep", pattern="TOKEN|hush", **options)
    assert "hush" not in ask("find", query="hush_hush TOKEN") + ask("file", path=".env")


def test_an_answer_right_after_a_write_sees_it(ask, root):
    path = root / "shop/fresh.py"
    for name in ("first_one", "other_one"):
        path.write_text(f"import shop.money\ndef {name}(): ...\n")
        assert "shop/fresh.py" in ask("grep", pattern=name)
        assert f"shop/fresh.py:2  function {name}" in ask("symbols", text=name, exact=True)
        assert "shop/fresh.py" in ask("dependents", path=str(root / "shop/money.py"))
    path.unlink()
    assert ask("symbols", text="other_one") == "[no definitions]"
    assert ask("grep", pattern="other_one") == "[no matches]"


def test_mistakes_come_back_as_errors_that_name_the_cause(ask):
    assert "unclosed group" in ask.error("grep", pattern="(")
    assert "cursor" in ask.error("grep", cursor="nonsense")
    assert "not in the index" in ask.error("file", path="../outside.py")
    assert "in no indexed project" in ask.error("file", path=sys.executable)
    assert "it has: shop" in ask.error("files", project="other")
    assert "limit" in ask.error("find", query="cart", limit=10_000)


def test_the_home_folder_is_not_indexed_unasked(tmp_path):
    with serving(tmp_path, "${workspaceFolder}", HOME=str(tmp_path)) as ask:
        assert "too wide to index" in ask.error("grep", pattern="a")
    assert list(tmp_path.iterdir()) == []


def test_started_in_the_home_folder_it_serves_what_the_editor_has_open(tmp_path):
    first = write_tree(tmp_path / "first one", {"a.txt": "needle\n"})
    second = write_tree(tmp_path / "second", {"b.txt": "needle\n"})
    with serving(tmp_path, open_folders=[first, second], HOME=str(tmp_path)) as ask:
        note, *answer = ask("grep", pattern="needle").splitlines()
    assert f"{second} is open in the editor but not in this index" in note
    assert "a.txt" in answer and (first / "index.db").exists()
