"""A file as it is meant to be seen, for the file page and for a folder's README."""

from dataclasses import dataclass, field
from sqlite3 import Connection

from markupsafe import Markup

from datasette_sourcette.file_types import preview_kind
from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.reading.markdown import Document, render_markdown
from datasette_sourcette.reading.notebook import Block, render_notebook
from sourcette import SourcetteError
from sourcette.core.decoding import decode
from sourcette.queries.asking import Project
from sourcette.queries.tree.browsing import entry_at
from sourcette.queries.tree.sources import Sources

_LARGEST_BYTES = {"markdown": 1_000_000, "notebook": 50_000_000}


@dataclass(frozen=True)
class Preview:
    kind: str
    """image, markdown or notebook."""
    html: Markup = field(default_factory=Markup)
    cells: list[Block] = field(default_factory=list)


def preview(request: PageRequest, db: Connection, project: Project, path: str) -> Preview:
    """Return the preview, or raise an error that says why there is none."""
    kind, sources = preview_kind(path), Sources(db, request.location)
    if kind is None:
        raise SourcetteError("this kind of file has none")
    if kind == "image":
        sources.open(project, path).close()
        return Preview(kind)
    source = sources.read(project, path, _LARGEST_BYTES[kind])
    if source.content is None:
        raise SourcetteError(source.missing)
    document = Document(
        request.links, project.name, path, lambda other: entry_at(db, project, other) is not None
    )
    if kind == "markdown":
        return Preview(kind, html=render_markdown(decode(source.content), document))
    cells = render_notebook(decode(source.content), document)
    if cells is None:
        raise SourcetteError("this is not a notebook of format 4")
    return Preview(kind, cells=cells)
