"""Turning the names in a file's source into links.

A name with a certain meaning leads to its definition. The name of a definition, and a name whose
meaning is only possible, lead to the symbol page.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter

from datasette_sourcette.links import Links
from datasette_sourcette.reading.listing import Anchor
from datasette_sourcette.reading.moved import ChangedFile
from sourcette.queries.graph.definitions import Definition
from sourcette.queries.graph.references import FileLinks
from sourcette.queries.rows import Row

_DEFINED, _POSSIBLE = "d", "p"
"""Classes of source.css, which are short because there are thousands."""


def name_anchors(
    links: Links,
    file: Row,
    lines: Mapping[int, str],
    references: FileLinks,
    definitions: Iterable[Row],
    changed: ChangedFile | None,
) -> dict[int, list[Anchor]]:
    """Return the links of each line. A name that is not where the index has it gets none."""
    project, path = file["project"], file["path"]
    found: defaultdict[int, list[Anchor]] = defaultdict(list)

    def address_of(target: Definition) -> str:
        line = target.line
        if target.path == path and changed:
            line = changed.line_of(target.name, target.signature, line)
        if target.path == path and line in lines:
            return f"#L{line}"
        return links.file(project, target.path, line)

    for definition in definitions:
        line, name = definition["name_line"] or definition["line"], definition["name"]
        start = _start_of(name, lines.get(line, ""), definition["name_col"])
        if start is not None:
            address = links.symbol(project, path, line, name, definition["name_col"])
            found[line].append(Anchor(start, start + len(name), address, _DEFINED))

    addresses = {id: address_of(target) for id, target in references.targets.items()}
    for (line, col, name), meanings in groupby(references.links, key=lambda link: link[:3]):
        start = _start_of(name, lines.get(line or 0, ""), col)
        if line is None or start is None:
            continue
        certain = [link.target for link in meanings if link.certain]
        if certain:  # Several are overloads, or a declaration and its definition.
            anchor = Anchor(start, start + len(name), addresses[certain[0]])
        else:
            address = links.symbol(project, path, line, name, col)
            anchor = Anchor(start, start + len(name), address, _POSSIBLE)
        found[line].append(anchor)
    return {line: sorted(anchors, key=attrgetter("start")) for line, anchors in found.items()}


def _start_of(name: str, line: str, col: int | None) -> int | None:
    if not name:
        return None
    if col:
        return col - 1 if line.startswith(name, col - 1) else None
    # An index of format 1 has no columns.
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", line)
    return found.start() if found else None
