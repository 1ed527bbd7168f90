"""Reading C from its text: the names in what is not parsed, and all bodies in an outline.

An *outline* is what is read of plain C in a very large project. It has no fields and no
constants, and its bodies are not parsed: `tokens` finds their calls, structs and own names.
"""

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, TYPE, VALUE, Op
from sourcette.stages.graph.facts import (
    FILE,
)
from sourcette.stages.graph.languages.c import tokens
from sourcette.stages.graph.languages.c.code import TAG, Code
from sourcette.stages.graph.languages.c.preparation import (
    code_only,
)
from sourcette.stages.graph.parsing.places import Point


class Scanning(Code):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.blocks: dict[int, tuple[bytes, bytes]] = {}
        """The bodies that were kept from the parser, as `preparation.hollowed` gives them."""
        self.own_names: set[bytes] = set()
        """The functions and variables so far, which an outline looks for in bodies."""

    def scan(self, node: Node, name: Node, body: Node | None) -> None:
        """Read a definition for an outline, from the text of its head and its body."""
        head = self.source[node.start_byte : body.start_byte if body else node.end_byte]
        if b"struct " in head and not node.type.endswith("_specifier"):
            self.note_all(head, node.start_point, tokens.tags(code_only(head)), TAG, TYPE)
        if body is None:
            return
        block, at = self.blocks.get(body.start_byte), body.start_point
        code = block[1] if block else code_only(self.source[body.start_byte : body.end_byte])
        self.note_all(code, at, tokens.tags(code), TAG, TYPE)
        if body.type in ("field_declaration_list", "enumerator_list"):
            return
        words, parameters = (
            tokens.words(code),
            tokens.words(head[name.end_byte - node.start_byte :]),
        )
        values = tokens.mentions(code, self.own_names.intersection(words).difference(parameters))
        self.note_all(code, at, tokens.calls(code, parameters), CALL, CALL)
        if body.type == "initializer_list":
            values = list({*values, *tokens.table_entries(code)})
        elif self.scope.position != FILE:
            measures = self.scope.measures
            measures.complexity, measures.nesting = tokens.measures(code, words)
        self.note_all(code, at, values, VALUE, VALUE)

    def note_all(self, code: bytes, start: Point, found: tokens.Found, use: int, kind: int) -> None:
        """Note names by their offsets in some code, which begins at `start`."""
        if not found:
            return
        row, line_start, counted, source = start[0], -start[1], 0, self.scope.position
        for offset, word in sorted(found):
            if breaks := code.count(b"\n", counted, offset):
                row, line_start = row + breaks, code.rfind(b"\n", counted, offset) + 1
            counted, name = offset, word.decode()
            expr = self.add((Op.NAME, (name, FILE, use)))
            self.sites.append(((row, offset - line_start), expr, name, kind, source))
