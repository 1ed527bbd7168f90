"""The routes that files have by their places, as `file_conventions` lists them."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from sourcette.stages.graph.routes.facts import Export, Fact, Router, of_kind
from sourcette.stages.graph.routes.file_conventions import FILE_ROUTINGS, FileRouting
from sourcette.stages.graph.routes.linking.rows import MAY_SERVE, Row, join
from sourcette.stages.graph.routes.linking.symbols import Symbols
from sourcette.store.run import Run


def file_based_rows(
    run: Run, symbols: Symbols, facts: Mapping[int, Sequence[Fact]]
) -> Iterator[Row]:
    for routing in FILE_ROUTINGS:
        bases = {
            posixpath.dirname(symbols.node(file).path): symbols.text(file, router.prefix)
            for file, router in of_kind(facts, Router)
            if router.framework == routing.framework
        }
        sql = "SELECT manifest FROM declarations WHERE project = ? AND package = ?"
        for (manifest,) in run.db.execute(sql, (run.project.name, routing.package)).fetchall():
            folder = manifest.removesuffix(posixpath.basename(manifest))
            files = run.db.execute(
                f"SELECT id, path FROM files WHERE project = ? AND {MAY_SERVE}"
                " AND path > ? AND path < ?",
                (run.project.name, folder, folder + "\U0010ffff"),
            )
            base = bases.get(posixpath.dirname(manifest), "")
            for file, path in files.fetchall():
                for row in _rows(symbols, routing, file, path[len(folder) :], facts.get(file, ())):
                    yield row._replace(route=join(routing.framework, [base, row.route]))


def _rows(
    symbols: Symbols, routing: FileRouting, file: int, path: str, facts: Sequence[Fact]
) -> Iterator[Row]:
    """Where no function can be named, the file itself is the handler."""
    for files in routing.files:
        if found := re.fullmatch(files.path, path):
            break
    else:
        return
    route = re.sub(files.no_segment, "", found["route"])
    if files.method:
        method = (found.groupdict().get("method") or files.method).upper()
        yield Row(method, route, file, 1, routing.framework, file, posixpath.basename(path))
        return
    for fact in facts:
        if isinstance(fact, Export):
            nodes = (symbols.find(file, each) for each in fact.handler.candidates)
            handler = next(filter(None, nodes), file)
            name = fact.handler.written if handler == file else symbols.node(handler).name
            yield Row(fact.method, route, file, fact.line, routing.framework, handler, name)
