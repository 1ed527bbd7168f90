"""SQL scripts: the tables, views, types and routines that they create, and where they name them.

Dialects differ too much for one grammar, but all put such a name after a few keywords, so a scan
finds them. Case does not matter, and a schema before a name is ignored. Columns are not read.
"""

import re

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE
from sourcette.stages.graph.facts import FILE, Import
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.places import blanked
from sourcette.stages.graph.parsing.scanned import ScannedDefinitions
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import Value, external, one_of

_KINDS = {b"table": "struct", b"view": "struct", b"type": "type"}
"""Anything else that is created is a function."""
_NOT_CODE = re.compile(rb"--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\'(?![\s,);])|[^'])*+'", re.S)
"""A backslash escapes a quote in some dialects only, so it counts if more text follows."""
_NAME = rb"""(?:["`\[]?\w++["`\]]?\.){0,2}["`\[]?(?P<name>[A-Za-z_]\w*+)["`\]]?"""
_IF_EXISTS = rb"(?:if\s+(?:not\s+)?exists\s+|only\s+)*+"
_CREATE = re.compile(
    rb"\bcreate\s+(?:(?:or|replace|alter|temp|temporary|unlogged|virtual|materialized)\s+)*+"
    rb"(?P<what>table|view|type|function|procedure)\s+" + _IF_EXISTS + _NAME,
    re.I,
)
_NAMED = re.compile(
    rb"\b(?:from|join|into|update|references|table|view|truncate"
    rb"|(?:index|before|after)\s[^;()]{0,200}?\bon)\s+(?!table\b)" + _IF_EXISTS + _NAME,
    re.I,
)
_CALLED = re.compile(rb"\b(?P<name>[A-Za-z_]\w*+)\(")
_COMMON_TABLE = re.compile(rb"\b(\w++)\s+as\s+(?:materialized\s+)?\(\s*select\b", re.I)
_STATEMENT_END = re.compile(rb"(\$\w*\$).*?\1|\sbegin\s.*?\nend\b|(?P<end>;|\Z)", re.I | re.S)
"""A semicolon, or the body of a routine, which hides semicolons."""


class Extraction(Extractor):
    def read(self, watched: bool = False) -> None:
        self._code = _NOT_CODE.sub(lambda found: blanked(found[0]), self.source).rstrip()
        self._scanned = ScannedDefinitions(self, self._code)
        at = 0
        while created := _CREATE.search(self._code, at):
            self._read_uses(at, created.start(), FILE)
            kind = _KINDS.get(created["what"].lower(), "function")
            key = created["name"].decode().lower()
            position = self._scanned.begin(kind, created.span(), created.span("name"), key=key)
            ends = _STATEMENT_END.finditer(self._code, created.end())
            at = next(each.start() for each in ends if each["end"] is not None)
            self._scanned.end(position, at)
            self._read_uses(created.end(), at, position)
        self._read_uses(at, len(self._code), FILE)

    def _read_uses(self, start: int, end: int, position: int) -> None:
        self.scope.position = position
        local = {name.lower() for name in _COMMON_TABLE.findall(self._code, start, end)}
        uses = {
            each.start("name"): (each, use)
            for pattern, use in ((_CALLED, CALL), (_NAMED, TYPE))  # `into pets(id)` is no call.
            for each in pattern.finditer(self._code, start, end)
        }
        for offset, (found, use) in uses.items():
            if found["name"].lower() not in local:
                name = found["name"].decode()
                meaning = self.global_name(name.lower(), FILE, use)
                self.note_at(self._scanned.point(offset), meaning, name, use)


class Resolution(Resolver):
    ecosystem = "sql"

    def target(self, file: int, entry: Import) -> Target:
        return []

    def meaning(self, file: int, scope: int, name: str, use: int) -> Value:
        """Each dialect's folder may have a table of one name, so the nearest is taken."""
        created = self.exported(keys.top_name(name))
        found = [each for each in created if (each.kind == "function") == (use == CALL)]
        if not found:
            return external(name)
        nearest = self.closest(file, found)
        return nearest if nearest and nearest.node else one_of(found)
