"""How an `Index` shows itself in Jupyter: a table of its projects."""

from __future__ import annotations

import os
from collections.abc import Iterable
from html import escape
from sqlite3 import Connection
from typing import TYPE_CHECKING

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted, readable_size
from sourcette.queries.files import languages, totals
from sourcette.queries.status import ProjectStatus, index_status
from sourcette.store.projects import list_projects

if TYPE_CHECKING:
    from sourcette.queries.asking import Readable

_MAX_PROJECTS = 20
_HEADINGS = ("Project", "Files", "Lines", "Size", "Main languages", "Stages", "Indexed (UTC)")
_CALLS = (
    "files()", "grep(pattern)", "find(query)", "symbols(name)", "graph()", "communities()",
    "cycles()", "hotspots()", "sql(query)",
)  # fmt: skip


def index_html(index: Readable) -> str:
    """Describe what is stored, without a sync: showing an index never changes it."""
    try:
        with index.connect() as db:
            body = _description(db, index.location)
    except SourcetteError as error:
        body = f"<p>{_text(str(error))}</p>"
    # These classes keep MathJax from reading `$` in a name.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _description(db: Connection, location: str) -> str:
    status = index_status(db, location)
    shown = status.projects[:_MAX_PROJECTS]
    rows = "".join(_row("td", _cells(db, project)) for project in shown)
    rest = f"; the first {len(shown)} are shown" if len(status.projects) > len(shown) else ""
    return (
        f"<p><b>{_text(os.path.basename(location))}</b>: "
        f"{counted(len(status.projects), 'project')} in {readable_size(status.size)}{rest}.</p>"
        f"<table>{_row('th', _HEADINGS)}{rows}</table>"
        f"<p>Ask it: {', '.join(f'<code>{call}</code>' for call in _CALLS)}.</p>"
    )


def _cells(db: Connection, status: ProjectStatus) -> list[str]:
    project = list_projects(db, status.name)
    total = totals(db, project)
    known_languages = [name for name in languages(db, project).column("language") if name]
    return [
        status.name + (" (partly indexed)" if status.partial else ""),
        f"{total.files:,}",
        f"{total.lines:,}",
        readable_size(total.size),
        ", ".join(map(language_title, known_languages[:3])),
        ", ".join(stage for stage, state in status.stages.items() if state != "not built"),
        (status.indexed_at or "")[:16].replace("T", " "),
    ]


def _row(tag: str, values: Iterable[str]) -> str:
    cells = "".join(f'<{tag} style="text-align:left">{_text(value)}</{tag}>' for value in values)
    return f"<tr>{cells}</tr>"


def _text(value: str) -> str:
    return escape(printable(value))
