"""The code cells of a Python notebook, as one source."""

import re

from sourcette.core.decoding import decode
from sourcette.stages.graph.manifests.common.formats import Unreadable, at, read_json

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[\w, ]+=[ \t]*)?[%!][A-Za-z].*")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
_SOURCE_KEY = re.compile(r'^\s*"source": ')


def notebook_code(data: bytes) -> bytes:
    """Return the code, each line on the line that holds it in a file as Jupyter saves it."""
    text = decode(data)
    notebook = read_json(text)
    cells = at(notebook, "cells")
    if not isinstance(cells, list):
        if notebook == {}:
            return b""
        raise Unreadable("line 1: not a notebook of format 4")
    metadata = at(notebook, "metadata")
    language = at(metadata, "kernelspec", "language") or at(metadata, "language_info", "name")
    if not str(language or "python").lower().startswith("python"):
        return b""
    starts = [number for number, line in enumerate(text.split("\n"), 1) if _SOURCE_KEY.match(line)]
    lines: list[str] = []
    for position, cell in enumerate(cells):
        source = at(cell, "source")
        code = "".join(map(str, source)) if isinstance(source, list) else str(source or "")
        foreign = code.startswith("%%") and not code.startswith(_PYTHON_CELL_MAGICS)
        if at(cell, "cell_type") == "code" and not foreign:
            if len(starts) == len(cells):
                lines += [""] * (starts[position] - len(lines))
            lines += _MAGIC.sub(r"\1pass", code.removeprefix("%")).split("\n")
    return "\n".join(lines).encode("utf-8", "replace")
