"""`graph-html`: one interactive page that needs no server and no network."""

import base64
import html
import sqlite3
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any, TextIO

from sourcette.core.decoding import printable
from sourcette.core.kinds.languages import language_title
from sourcette.drawing import viewer
from sourcette.exchange.formats.file_graph import PACKAGE_COMMUNITY, File, FileGraph
from sourcette.exchange.formats.graphology import compact_json
from sourcette.store.projects import Project

_PAGE = Path(__file__).with_name("page")


def write(db: sqlite3.Connection, project: Project, out: TextIO) -> None:
    scripts = [viewer.script(), _read(_PAGE / "graph.js")]
    digests = (base64.b64encode(sha256(script.encode()).digest()).decode() for script in scripts)
    page = Template(_read(_PAGE / "graph.html")).substitute(
        title=html.escape(printable(project.name)),
        scripts_allowed=" ".join(f"'sha256-{digest}'" for digest in digests),
        style=viewer.stylesheet() + _read(_PAGE / "graph.css"),
        # No `<` is left, so no path or summary can end the element that holds it.
        data=compact_json(_data(db, project)).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )
    out.write(page)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _data(db: sqlite3.Connection, project: Project) -> dict[str, Any]:
    """Return what graph.js unpacks. Imports are pairs of places among files, then packages."""
    graph = FileGraph(db, project)
    keys = [file.path for file in graph.files] + [package.key for package in graph.packages]
    places = {key: place for place, key in enumerate(keys)}
    colors = {file.community: file.color for file in graph.files}
    communities = {name: place for place, name in enumerate(colors)}
    sql = "SELECT subject, semantic_summary, model FROM summaries WHERE project = ? AND kind = ?"
    summaries = {name: rest for name, *rest in db.execute(sql, (project.name, "community"))}
    labels = viewer.short_labels(file.path for file in graph.files)

    def row(file: File) -> list[object]:
        defined = [key for key, name, _ in graph.entities(file) if key == name]
        defined.sort(key=lambda name: name.startswith("_"))
        return [
            *(file.path, labels[file.path], communities[file.community], file.x, file.y),
            *(file.language and language_title(file.language), file.lines),
            *(file.summary, file.summary_model, defined),
        ]

    return {
        "communities": [[name, colors[name], *summaries.get(name, ())] for name in communities],
        "files": [row(file) for file in graph.files],
        "packages": [package.name for package in graph.packages],
        "package_color": PACKAGE_COMMUNITY["color"],
        "imports": [places[key] for ends in graph.dependencies for key in ends],
    }
