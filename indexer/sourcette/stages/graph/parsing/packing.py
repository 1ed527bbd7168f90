"""From an extractor that has read its file to the facts that are stored."""

from collections import defaultdict
from operator import itemgetter

from sourcette.stages.graph.expressions import Excerpt, Expr
from sourcette.stages.graph.facts import (
    TYPES,
    Body,
    Interface,
    NodeRow,
    Occurrence,
    Parsed,
    node_values,
)
from sourcette.stages.graph.keys import export_key, hashed
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.places import Columns


def packed(extractor: Extractor, ecosystem: str) -> Parsed:
    """This uses the extractor up."""
    columns = Columns(extractor.original)
    exports = [
        (hashed(export_key(ecosystem, name)), position, kind)
        for name, position, kind in extractor.exports()
    ]
    return Parsed(
        ecosystem,
        body=_body(extractor, columns).pack(),
        nodes=list(map(node_values, node_rows(extractor, columns))),
        containers=_containers(extractor),
        exports=exports,
        interface=take_interface(extractor).pack(),
        complexity=_complexity(extractor),
        doc=extractor.file_doc,
        signature=extractor.file_signature,
        error_lines=len(extractor.error_rows),
    )


def _complexity(extractor: Extractor) -> int:
    """Count one for each named function and one for each branch, wherever it is."""
    measured = [each for at, each in extractor.measures.items() if extractor.rows[at].complexity]
    return extractor.top.measures.branches() + sum(1 + each.branches() for each in measured)


def node_rows(extractor: Extractor, columns: Columns) -> list[NodeRow]:
    rows = extractor.rows
    for row in rows:
        row.name_col = columns.column(row.name_line - 1, row.name_col)
    for position, measures in extractor.measures.items():
        if rows[position].kind != "macro":
            rows[position].complexity = measures.reported()
            rows[position].nesting = measures.deepest()
    return rows


def take_interface(extractor: Extractor) -> Interface:
    """Return the interface. The extractor's definitions then refer to its table."""
    excerpt = Excerpt(extractor.table)
    copy = excerpt.copy
    for each in extractor.definitions:
        each.type = copy(each.type)
        if each.receiver:
            each.receiver = copy(each.receiver)
        if each.bases:
            each.bases = [copy(base) for base in each.bases]
        if each.parameter_types:
            each.parameter_types = [copy(type) for type in each.parameter_types]
    aliases = {key: copy(expr) for key, expr in extractor.aliases.items()}
    return Interface(
        extractor.definitions, extractor.imports, aliases, extractor.notes, excerpt.table
    )


def _containers(extractor: Extractor) -> list[int]:
    """A method that is written outside its type belongs to it, if they share a scope."""
    containers = []
    for each in extractor.definitions:
        owner = extractor.positions.get((each.parent, each.owner)) if each.owner else None
        is_type = owner is not None and extractor.kind_at(owner) in TYPES
        containers.append(owner if owner is not None and is_type else each.parent)
    return containers


def _body(extractor: Extractor, columns: Columns) -> Body:
    points = [site[0] for site in extractor.sites] + extractor.import_points
    width = max(map(itemgetter(1), points), default=0) + 2
    groups: dict[tuple[Expr, str, int], list[Occurrence]] = defaultdict(list)
    is_ascii = columns.is_ascii
    for point, expr, name, kind, scope in extractor.sites:
        row, byte = point[0], point[1]
        column = byte + 1 if is_ascii else columns.column(row, byte)
        groups[expr, name, kind].append(((row + 1) * width + column, scope))
    sites = [(expr, name, kind, each) for (expr, name, kind), each in groups.items()]
    imports = [
        (row + 1) * width + columns.column(row, byte) for row, byte in extractor.import_points
    ]
    return Body(width, imports, extractor.table, sites)
