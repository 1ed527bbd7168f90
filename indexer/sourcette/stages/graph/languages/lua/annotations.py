"""The types in comments such as `---@param item Item`, as Lua's language server reads them."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, UNKNOWN, Expr
from sourcette.stages.graph.parsing.extractor import Extractor

ANNOTATED = "annotated "
"""Starts the special expression, and the export, of a class that `---@class` names."""

_TAG = re.compile(
    r"---\s?@(?:param\s+(?P<parameter>\w+)\??|(?P<tag>return|type|class)(?:\s+\(\w+\))?)"
    r"\s+(?P<type>[\w.|?\[\]<(]+)"
)
_CLASS = re.compile(r"([\w.]+)\??")


class Annotations(Extractor):
    def annotations(self, statement: Node) -> dict[str, str]:
        """Return the types above a statement, by a parameter's name or by a tag such as `@type`."""
        found: dict[str, str] = {}
        end = self.source.rfind(b"\n", 0, statement.start_byte)
        while end > 0:
            start = self.source.rfind(b"\n", 0, end) + 1
            line = self.source[start:end].decode("utf-8", "replace").strip()
            if not line.startswith("--"):
                break
            if tag := _TAG.match(line):
                found[tag["parameter"] or f"@{tag['tag']}"] = tag["type"]
            end = start - 1
        return found

    def annotated_type(self, written: str | None) -> Expr:
        return self.either(map(self._alternative, written.split("|"))) if written else UNKNOWN

    def _alternative(self, written: str) -> Expr:
        if written == "nil":
            return NOTHING
        found = _CLASS.fullmatch(written)
        is_plain = found and found[1] in ("table", "any", "function", "unknown")
        return (
            self.instance(self.special(ANNOTATED + found[1])) if found and not is_plain else UNKNOWN
        )
