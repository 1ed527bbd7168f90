"""Table cells that link to pages and show readable sizes and dates."""

import time
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from datasette_sourcette.links import Links
from datasette_sourcette.permissions import may_view
from sourcette.core.strings.units import readable_size
from sourcette.queries.hosting import node_name

IsIndexed = Callable[[str, str], bool]
"""Tells whether a project has a path."""

_PATHS = {"path", "source", "target", "other", "subject", "directory"}
_TIMES = {"indexed_at", "started_at", "first_change", "last_change"}
_TIMES |= {"time", "first_commit", "last_commit"}
_SCORES = {"katz", "pagerank"}
_SIZES = {"size", "total_size"}
COLUMNS = _PATHS | _TIMES | _SCORES | _SIZES | {"project", "target_project", "community"}
COLUMNS |= {"name", "line", "mtime_ms", "duration_ms", "sha", "author", "share"}
"""The columns that `render` may have something for."""


def render(
    links: Links, is_indexed: IsIndexed, table: str | None, column: str, value: Any, row: Any
) -> Markup | None:
    """Return the cell, or None to leave it to Datasette. Queries' cells go by column name."""
    if isinstance(value, str | int | float) and value != "":
        if text := _readable(table, column, value):
            return Markup('<span class="sc-cell" title="{}">{}</span>').format(value, text)
        if address := _address(links, is_indexed, table, column, value, row):
            return Markup('<a href="{}">{}</a>').format(address, value)
    return None


async def node(links: Links, location: str, id: int) -> Markup:
    """Show a node's id as Datasette shows a foreign key, which a view cannot declare.

    Datasette 0.65 does not say who is looking, so the name is shown only if anyone may see it.
    """
    address = f"{links.table('nodes')}/{id}"
    is_public = await may_view(links.datasette, None, links.database, "nodes")
    if is_public and (name := node_name(location, id)):
        return Markup('<a href="{}">{}</a>&nbsp;<em>{}</em>').format(address, name, id)
    return Markup('<a href="{}">{}</a>').format(address, id)


def _readable(table: str | None, column: str, value: str | float) -> str | None:
    if isinstance(value, str):
        return value[:16].replace("T", " ") if column in _TIMES else None
    if column in _SIZES and table == "files":
        return readable_size(value)
    if column == "mtime_ms" and 0 < value < 1e14:
        return time.strftime("%Y-%m-%d %H:%M", time.gmtime(value / 1000))
    if column == "duration_ms":
        return f"{value / 1000:,.2f} s"
    if column == "share":
        return f"{value:.0%}"
    return f"{value:.3g}" if column in _SCORES else None


def _address(
    links: Links, is_indexed: IsIndexed, table: str | None, column: str, value: Any, row: Any
) -> str | None:
    if column in ("project", "target_project") or (table, column) == ("projects", "name"):
        return links.page("overview", project=value)
    project, kind = _field(row, "project"), _field(row, "kind")
    if not isinstance(project, str):
        return None
    if column == "line":
        path = _field(row, "path") or _field(row, "source")
        return (
            links.file(project, path, value)
            if isinstance(path, str) and is_indexed(project, path)
            else None
        )
    if not isinstance(value, str):
        return None
    if column == "community" or (table, column) == ("communities", "name"):
        return links.community(project, value)
    if column == "subject" and kind == "community":
        return links.community(project, value)
    if column == "directory" or (column == "path" and kind == "directory"):
        return links.tree(project, value)
    if column == "sha":
        return links.commit(project, value) if table in ("commits", "commit_files") else None
    if column == "author" or (table, column) == ("authors", "name"):
        return links.author(project, value)
    # A package, a skipped path or a deleted file has no page.
    if column in _PATHS and is_indexed(project, value):
        return links.file(project, value, _field(row, "line") if column == "path" else None)
    return None


def _field(row: Any, name: str) -> Any:
    try:
        return row[name]
    except (IndexError, KeyError, TypeError):
        return None
