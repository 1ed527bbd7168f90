"""Tools that go from a name to its definition and its uses. A docstring is what the agent reads."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from sourcette.core.table import Table
from sourcette.mcp.answers import Offset, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.graph import calls, inheritance, references

Name = Annotated[str, Field(description="name, Class.method, path::name or path:line[:col]")]


def definition(
    index: FreshIndex,
    place: Annotated[str, Field(description="path:line, or path:line:col for one name")],
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """Show where the names on a line are defined, by the language's own rules."""
    place, project = index.locate_definition(place, project)
    found = index.ask(references.definition, place, project=project)

    def describe(row: Row) -> str:
        return f"{row['kind']} {row['qualified_name']}  {row['signature'] or ''}"

    return _page(index, found, offset, "definitions", describe)


def refs(index: FreshIndex, name: Name, project: ProjectName = None, offset: Offset = 0) -> str:
    """List every use of a definition, and none of other things of the same name."""
    name, project = index.locate_definition(name, project)
    found = index.ask(references.refs, name, project=project)
    return _page(index, found, offset, "uses", lambda row: row["text"] or row["kind"])


def callers(index: FreshIndex, name: Name, project: ProjectName = None, offset: Offset = 0) -> str:
    """List what calls a function, method or class, also through an interface or a base class."""
    name, project = index.locate_definition(name, project)
    found = index.ask(calls.callers, name, possible=True, project=project)
    return _page(index, found, offset, "calls", _call)


def callees(index: FreshIndex, name: Name, project: ProjectName = None, offset: Offset = 0) -> str:
    """List the project's own definitions that a function, method or class calls."""
    name, project = index.locate_definition(name, project)
    found = index.ask(calls.callees, name, possible=True, project=project)
    return _page(index, found, offset, "calls", _call)


def implementations(
    index: FreshIndex, name: Name, project: ProjectName = None, offset: Offset = 0
) -> str:
    """List the types that extend or implement a type, or the methods that override a method."""
    name, project = index.locate_definition(name, project)
    found = index.ask(inheritance.implementations, name, project=project)

    def describe(row: Row) -> str:
        return f"{row['kind']} {row['qualified_name']} < {row['parent']}"

    return _page(index, found, offset, "implementations", describe)


def _call(row: Row) -> str:
    return f"{row['caller']} -> {row['callee']} ({row['callee_path']})"


def _page(
    index: FreshIndex, found: Table, offset: int, noun: str, describe: Callable[[Row], str]
) -> str:
    def line(row: Row) -> str:
        mark = "" if row.get("certain", True) else "(possible) "
        place = index.place(row["project"], row["path"], row["line"])
        return f"{place}  {mark}{one_line(describe(row))}"

    return page_of(found, offset, noun, line)
