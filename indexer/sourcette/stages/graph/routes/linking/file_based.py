"""The routes that files have by their places, as `file_conventions` lists them."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from sourcette.stages.graph.routes.facts import Export, Fact
from sourcette.stages.graph.routes.file_conventions import CONVENTIONS
from sourcette.stages.graph.routes.linking.rows import Row
from sourcette.stages.graph.routes.linking.symbols import Symbols
from sourcette.store.run import Run

_NO_SEGMENT = re.compile(r"/(\([^/]*\)|@[^/]*)(?=/|$)|/index$")
"""Groups and slots, which only arrange files, and the file that stands for its folder."""


def file_based_rows(
    run: Run, symbols: Symbols, facts: Mapping[int, Sequence[Fact]], wanted: str
) -> Iterator[Row]:
    """`wanted` is a condition on `files`."""
    for package in dict.fromkeys(each.package for each in CONVENTIONS):
        sql = "SELECT manifest FROM declarations WHERE project = ? AND package = ?"
        for (manifest,) in run.db.execute(sql, (run.project.name, package)).fetchall():
            folder = manifest.removesuffix(posixpath.basename(manifest))
            files = run.db.execute(
                f"SELECT id, path FROM files WHERE project = ? AND {wanted}"
                " AND path > ? AND path < ?",
                (run.project.name, folder, folder + "\U0010ffff"),
            )
            for file, path in files.fetchall():
                yield from _rows_of(
                    symbols, package, file, path[len(folder) :], facts.get(file, ())
                )


def _rows_of(
    symbols: Symbols, package: str, file: int, path: str, facts: Sequence[Fact]
) -> Iterator[Row]:
    for convention in CONVENTIONS:
        if convention.package == package and (found := re.fullmatch(convention.path, path)):
            route = _NO_SEGMENT.sub("", found["route"]) or "/"
            if convention.method:
                method = (found.groupdict().get("method") or convention.method).upper()
                yield Row(
                    method, route, file, 1, convention.framework, file, posixpath.basename(path)
                )
                return
            for fact in facts:
                if isinstance(fact, Export):
                    nodes = (symbols.find(file, each) for each in fact.handler.candidates)
                    handler = next(filter(None, nodes), file)
                    name = (
                        fact.handler.written
                        if handler == file
                        else symbols.node(handler).qualified_name
                    )
                    yield Row(
                        fact.method, route, file, fact.line, convention.framework, handler, name
                    )
            return
