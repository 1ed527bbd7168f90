"""An indexed file's bytes, as a download. `serving.py` sends them."""

from datasette_sourcette.file_types import IMAGE_TYPES, extension
from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.permissions import SOURCE
from sourcette import SourcetteError
from sourcette.queries.rows import Row
from sourcette.queries.tree.sources import Sources

TABLES = (SOURCE,)


def build(request: PageRequest) -> Row:
    request.require(SOURCE)
    with request.index.connect() as db:
        project, file = request.file(db)
        try:
            stream = Sources(db, request.location).open(project, file["path"])
        except SourcetteError as error:
            raise PageError(404, f"no source for {file['path']}: {error}") from None
    if not request.html:
        stream.close()
    # Never the type that the index has for it: a browser must not take it for a page or a script.
    other_type = "application/octet-stream" if file["lines"] is None else "text/plain"
    return {
        **{key: file[key] for key in ("project", "path", "name", "size")},
        "content_type": IMAGE_TYPES.get(extension(file["path"]), other_type),
        "_stream": stream,
    }
