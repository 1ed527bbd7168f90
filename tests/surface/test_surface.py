"""The public surface is pinned: a program written against one release works in the next.

To record an addition, run this with `UPDATE_SURFACE=1`. That never removes a line. A new optional
argument needs no line, but once it has one it must stay.
"""

import asyncio
import dataclasses
import functools
import importlib
import inspect
import json
import os
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
from datasette.app import Datasette

import sourcette
from datasette_sourcette.pages import NAMES
from sourcette import report
from sourcette.cli import run
from sourcette.cli.commands import COMMANDS
from sourcette.cli.group import load_command
from sourcette.core.record import Record
from sourcette.core.settings import Settings
from sourcette.mcp.server import TOOLS
from sourcette.report import charts
from trees import SAMPLE

PINNED = Path(__file__).with_name("surface.txt")
FILE = "shop/money.py"
LISTINGS = [
    *(["index"], ["status"], ["files"], ["find", "money"], ["symbols", "Money"], ["cycles"]),
    *(["deps", FILE], ["dependents", FILE], ["impact", FILE], ["callers", "Money"]),
    *(["refs", "Money"], ["definition", f"{FILE}:8"], ["callees", "render_receipt"]),
    *(["implementations", "Channel"], ["duplicates"], ["unreferenced"], ["untested"]),
    *(["packages"], ["undeclared"], ["unimported"]),
    *(["trends"], ["routes"]),
]
CALLS = {
    **dict.fromkeys(["files", "communities", "memberships", "community_edges", "cycles"], ()),
    **dict.fromkeys(["reading_order", "hotspots", "co_changes", "duplicates", "unreferenced"], ()),
    **dict.fromkeys(["deps", "dependents", "impact", "similar"], (FILE,)),
    **dict.fromkeys(["grep", "grep_counts", "grep_page", "find", "symbols", "callers"], ("Money",)),
    **dict.fromkeys(["refs", "definition", "callees", "implementations"], ("Money",)),
    "path": (FILE, FILE),
    "untested": (),
    "packages": (),
    "undeclared": (),
    "unimported": (),
    **dict.fromkeys(["owners", "log", "trends", "routes"], ()),
    "status": (),
    "sync": (),
    "embeddings": (),
    "explain": (),
}
IMPORT_PATHS = [
    "sourcette.core.errors.BusyError",
    "sourcette.core.errors.PatternError",
    "sourcette.registered.Registered",
    "sourcette.text.cancel.Cancel",
]
OPTIONAL_ARGUMENT = re.compile(r"python \S+ takes \w+( at \d+)?")


def parameters(name, function):
    yield name
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name not in ("self", "index"):
            place = "" if each.kind == each.KEYWORD_ONLY else f" at {position}"
            required = " required" if each.default is each.empty else ""
            yield f"{name} takes {each.name}{place}{required}"


def class_surface(cls):
    if issubclass(cls, Exception):
        yield from (f"python {cls.__name__} is a {base.__name__}" for base in cls.__mro__[1:-2])
        return
    yield from parameters(f"python {cls.__name__}", cls.__init__)
    for name, member in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_"):
            yield from parameters(f"python {cls.__name__}.{name}", member)


def python_surface():
    classes = [sourcette.Index, sourcette.SourcetteError]
    classes += [getattr(report, name) for name in report.__all__]
    for path in IMPORT_PATHS:
        module, _, name = path.rpartition(".")
        classes.append(getattr(importlib.import_module(module), name))
        yield f"python {path}"
    for cls in classes:
        yield from class_surface(cls)
    for name in charts.__all__:
        yield from parameters(f"python charts.{name}", getattr(charts, name))
    yield from (f"python sourcette.{name}" for name in sourcette.__all__)
    yield from (f"setting {name}" for name in Settings._fields)
    for tool in TOOLS:
        yield from (
            re.sub(r" at \d+", "", line) for line in parameters(f"mcp {tool.__name__}", tool)
        )


def fields(name, value):
    if isinstance(value, list):
        yield from fields(name, value[0]) if value else ()
    elif isinstance(value, Record) or dataclasses.is_dataclass(value):
        for field in type(value).__annotations__:
            yield f"{name}.{field}"
            yield from fields(f"{name}.{field}", getattr(value, field))
    else:
        yield from (f"{name}.{column}" for column in getattr(value, "columns", ()))


def attributes(value):
    """Yield the public attributes and properties of an object, with the columns of its frames."""
    cls = type(value)
    properties = inspect.getmembers(
        cls, lambda member: isinstance(member, property | functools.cached_property)
    )
    for name in {*vars(value), *dict(properties)}:
        if not name.startswith("_"):
            yield f"attribute {cls.__name__}.{name}"
            yield from fields(f"attribute {cls.__name__}.{name}", getattr(value, name))


def object_surface(index):
    yield from attributes(index)
    for name in report.__all__:
        yield from attributes(
            getattr(report, name)(index, patterns="Money", against=index.location)
        )
    chart = charts.bars(index.files(), "path", "size")
    yield f"attribute chart.figure is a {type(chart.figure).__name__}"
    graph = index.graph(external=True)
    yield from (f"result graph vertex {name}" for name in graph.vertex_attributes())
    yield from (f"result graph edge {name}" for name in graph.edge_attributes())
    yield from (f"result file.{column}" for column in index.file(FILE))


def command_surface(index, capsys):
    for name in COMMANDS:
        command = load_command(name)
        for words in [[name], *([name, sub] for sub in getattr(command, "commands", ()))]:
            run([*words, "--help"])
            yield f"command {' '.join(words)}"
            options = capsys.readouterr().out.partition("Options:")[2]
            for spelt in re.findall(r"^  (-\S.*?)(?:  |$)", options, re.MULTILINE):
                yield from (
                    f"command {' '.join(words)} {f}"
                    for f in re.findall(r"(?<![\w-])--?[a-z][\w-]*", spelt)
                )
    for words in LISTINGS:
        assert run([*words, "--json", "--db", index.location]) == 0
        row = json.loads(capsys.readouterr().out.splitlines()[0])
        yield from (f"json {words[0]} {key}" for key in row)


async def page_surface(index):
    client = Datasette([index.location]).client
    for page in NAMES:
        if page == "commit":  # The sample project has no history.
            continue
        given = {"raw": {"path": FILE}, "symbol": {"path": FILE, "name": "Money"}}
        given |= {"file": {"path": FILE}, "search": {"q": "Money"}, "find": {"q": "Money"}}
        reply = await client.get(f"/index/-/{page}.json", params=given.get(page, {}))
        assert reply.status_code == 200
        for key in reply.json():
            yield f"route {page} {key}"


@pytest.fixture
def surface(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("SOURCETTE_SKIP", "embeddings")
    index = sourcette.Index(tmp_path / "index.db")
    index.sync(shutil.copytree(SAMPLE, tmp_path / "shop"))

    async def pages():
        return {line async for line in page_surface(index)}

    columns = sqlite3.connect(index.location).execute(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type IN ('table', 'view') AND t.name NOT GLOB '_*'"
    )
    lines = {f"table {table}.{column}" for table, column in columns}
    for name, arguments in CALLS.items():
        lines.update(fields(f"result {name}", getattr(index, name)(*arguments)))
    lines.update(object_surface(index))
    return lines | {*python_surface(), *command_surface(index, capsys), *asyncio.run(pages())}


def without_positions_of_options(lines):
    """No caller can tell where `**options` stands, and each new keyword moves it."""
    return {re.sub(r" takes options at \d+", " takes options", line) for line in lines}


def test_the_public_surface_is_the_pinned_one(surface):
    pinned = set(PINNED.read_text().splitlines())
    if os.environ.get("UPDATE_SURFACE"):
        pinned |= surface
        PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned)))
    pinned, surface = without_positions_of_options(pinned), without_positions_of_options(surface)
    assert sorted(pinned - surface) == [], "programs rely on these"
    added = [line for line in surface - pinned if not OPTIONAL_ARGUMENT.fullmatch(line)]
    assert sorted(added) == [], "make these private, or pin them"
