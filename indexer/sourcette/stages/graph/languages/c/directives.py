"""The preprocessor's `#define` and `#if`."""

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, VALUE, Expr
from sourcette.stages.graph.languages.c import tokens
from sourcette.stages.graph.languages.c.code import TAG
from sourcette.stages.graph.languages.c.platforms import is_for_other_platform
from sourcette.stages.graph.languages.c.preparation import (
    MACRO,
    code_only,
)
from sourcette.stages.graph.languages.c.scanning import Scanning
from sourcette.stages.graph.parsing.walker import has_token
from sourcette.stages.graph.paths import name_of

NOT_NAMES = frozenset({"if", "for", "while", "switch", "void", "int", "bool", ""})
_USES = {"call": (CALL, CALL), "tag": (TAG, TYPE), "value": (VALUE, VALUE)}


class Directives(Scanning):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.foreign_depth = 0
        """How many of the `#if` around the present node are for an unusual platform."""
        self.foreign: dict[str, None] = {}
        """The files that are included, and the names that are declared, inside such an `#if`."""

    def on_preproc_def(self, node: Node, use: int) -> Expr:
        outer = self.scope
        name, parameters = self.child(node, "name"), self.child(node, "parameters")
        found = MACRO.match(self.source, node.start_byte)
        if not name or not found or self.text(name) in NOT_NAMES:
            return NOTHING
        if not parameters and (self.outline or self._is_include_guard(node, found[1])):
            return NOTHING
        self.scope = self.top  # A macro belongs to no scope.
        row = self.rows[self.define(node, "macro", name)]
        row.end_line = row.line + found[0].rstrip(b" \t\n\\").count(b"\n")
        head = parameters or name
        if parameters:
            row.signature = " ".join(f"#define {row.name}{self.text(head)}".split())
        hidden = tokens.words(self.source[name.start_byte : head.end_byte])
        code, start = code_only(found[1]), head.end_point
        if self.outline:
            self.note_all(code, start, tokens.calls(code, hidden), CALL, CALL)
        else:
            names = list(tokens.all_names(code, hidden))
            for way, (use, kind) in _USES.items():
                self.note_all(
                    code, start, [each[:2] for each in names if each[2] == way], use, kind
                )
        self.scope = outer
        return NOTHING

    on_preproc_function_def = on_preproc_def

    def _is_include_guard(self, macro: Node, body: bytes) -> bool:
        test = f"#ifndef {self.text(self.child(macro, 'name'))}\n".encode()
        return body.strip() in (b"", b"1") and self.source.endswith(test, 0, macro.start_byte)

    def on_preproc_if(self, node: Node, use: int) -> Expr:
        condition = self.child(node, "condition") or self.child(node, "name")
        if not self.outline:
            self.visit(condition)
        other = self.child(node, "alternative")
        is_foreign = is_for_other_platform(self.text(condition), has_token(node, "#ifndef"))
        self.foreign_depth += is_foreign
        self.visit_rest(node, condition, other)
        self.foreign_depth -= is_foreign
        return self.visit(other)

    def on_preproc_include(self, node: Node, use: int) -> Expr:
        if self.foreign_depth:
            self.foreign[name_of(self.text(self.child(node, "path"))[1:-1])] = None
        return NOTHING

    on_preproc_ifdef = on_preproc_elif = on_preproc_if
