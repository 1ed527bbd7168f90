"""Extraction for languages whose definitions are found by qualified name, in whichever file."""

from collections.abc import Iterator

from sourcette.stages.graph.facts import FILE, LOCAL, NAMESPACE, TYPES
from sourcette.stages.graph.parsing.extractor import Export, Extractor

ALL_NAMESPACES = "all namespaces"
"""Exported by each namespace, with its name for a kind."""


def enclosing(namespace: str) -> Iterator[str]:
    """Yield a namespace and each one around it, but not the global one."""
    while namespace:
        yield namespace
        namespace = namespace.rpartition(".")[0]


class NamespaceExtractor(Extractor):
    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for position, each in enumerate(self.definitions):
            name = each.qualified_name
            if each.kind == NAMESPACE:
                yield ALL_NAMESPACES, position, name
                yield f"in {name}", FILE, "file"
                yield from ((f"under {outer}", FILE, "file") for outer in enclosing(name))
            elif each.flags & LOCAL:
                continue
            elif each.kind in TYPES or self.kind_at(each.parent) in ("file", NAMESPACE):
                yield name, position, each.kind
