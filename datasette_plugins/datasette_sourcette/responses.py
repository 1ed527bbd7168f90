"""The kinds of response: a page within Datasette's frame, JSON, a download and the viewer."""

import asyncio
import json
from typing import Any, BinaryIO
from urllib.parse import quote

from datasette import Forbidden, Response
from datasette.utils.asgi import AsgiStream

from datasette_sourcette.links import static
from datasette_sourcette.rendering import Rendered
from sourcette.drawing import viewer
from sourcette.queries.rows import Row

_CHUNK_BYTES = 1 << 20


def as_json(values: Row) -> str:
    return json.dumps(_public(values), default=str)


def _public(value: Any) -> Any:
    """Leave out the keys that start with an underscore, which are only for templates."""
    if isinstance(value, dict):
        return {key: _public(each) for key, each in value.items() if not key.startswith("_")}
    return [_public(each) for each in value] if isinstance(value, list) else value


def refuse(request: Any) -> Any:
    message = "You do not have permission to view this page"
    if request.url_vars["json"]:
        return Response.json({"ok": False, "error": message, "status": 403}, status=403)
    raise Forbidden(message)


async def respond(
    datasette: Any, request: Any, status: int, body: Rendered | str, database: str | None
) -> Any:
    if isinstance(body, str):
        return Response(body, status, content_type="application/json; charset=utf-8")
    context = {
        "rendered": body,
        "crumb_database": database,
        "alternate_url_json": body.json_address,
        "asset": lambda name: static(datasette, name),
    }
    html = await datasette.render_template("sourcette/shell.html", context, request)
    # A folder's name need not be UTF-8.
    return Response.html(html.encode("utf-8", "replace"), status)


def download(file: BinaryIO, name: str, content_type: str) -> Any:
    """Send a file so that a browser saves it, or shows it in an `<img>`, and never opens it."""
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
        "x-content-type-options": "nosniff",
        "cache-control": "private, no-cache",
    }

    async def send_chunks(writer: Any) -> None:
        with file:
            # The writer's own `write` takes only text.
            while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
                await writer.send({"type": "http.response.body", "body": chunk, "more_body": True})

    return AsgiStream(send_chunks, headers=headers, content_type=content_type)


def viewer_file(extension: str) -> Any:
    if extension == "css":
        return Response(viewer.stylesheet(), content_type="text/css; charset=utf-8")
    return Response(viewer.script(), content_type="text/javascript; charset=utf-8")
