"""A Jupyter notebook's cells and stored outputs. Nothing in it is run."""

import base64
import json
import re
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup, escape

from datasette_sourcette.reading.listing import snippet
from datasette_sourcette.reading.markdown import Document, render_markdown, sanitised

_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BASE64_IMAGES = ("image/png", "image/jpeg", "image/gif")


@dataclass(frozen=True)
class Block:
    """A cell, or one of its outputs."""

    kind: str
    """markdown, code, or for an output: text, error, html or image."""
    content: str
    """Markup, or for an image its `data:` address."""
    number: int | None = None
    outputs: list["Block"] = field(default_factory=list)


def render_notebook(text: str, document: Document) -> list[Block] | None:
    """Return the cells, or None if this is not a notebook of format 4."""
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata", {})
        language = metadata.get("language_info", {}).get("name")
        language = str(language or metadata.get("kernelspec", {}).get("language") or "python")
        return [_cell(cell, language, document) for cell in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _joined(lines: str | list[str]) -> str:
    return "".join(lines)


def _cell(cell: dict[str, Any], language: str, document: Document) -> Block:
    source = _joined(cell.get("source", ""))
    if cell["cell_type"] == "markdown":
        for name, bundle in cell.get("attachments", {}).items():
            source = source.replace(f"attachment:{name}", _image(bundle) or "")
        return Block("markdown", render_markdown(source, document))
    code = snippet(source, language if cell["cell_type"] == "code" else None)
    outputs = [_output(output, document) for output in cell.get("outputs", ())]
    return Block("code", code, cell.get("execution_count"), outputs)


def _output(output: dict[str, Any], document: Document) -> Block:
    if output["output_type"] == "error":
        return Block("error", _plain("\n".join(output["traceback"])))
    bundle = output.get("data", {"text/plain": output.get("text", "")})
    if image := _image(bundle):
        return Block("image", image)
    if "text/markdown" in bundle:
        return Block("html", render_markdown(_joined(bundle["text/markdown"]), document))
    html = sanitised(_joined(bundle.get("text/html", "")), document)
    if html.striptags():  # Of an interactive chart, nothing is left.
        return Block("html", html)
    return Block("text", _plain(_joined(bundle.get("text/plain", "(This output needs scripts.)"))))


def _plain(text: str) -> Markup:
    return escape(_TERMINAL_COLOR.sub("", text))


def _image(bundle: dict[str, Any]) -> str | None:
    """Return an address for an `<img>`, in which even an SVG runs and loads nothing."""
    for media_type in _BASE64_IMAGES:
        if media_type in bundle:
            return f"data:{media_type};base64,{''.join(_joined(bundle[media_type]).split())}"
    if "image/svg+xml" in bundle:
        encoded = base64.b64encode(_joined(bundle["image/svg+xml"]).encode()).decode()
        return f"data:image/svg+xml;base64,{encoded}"
    return None
