"""The names in the arguments of Rust's macros, which the parser sees as mere tokens.

No macro is expanded. Most take plain code, so their arguments are parsed again: as a list of
expressions, else as a block, else one by one. In what is still no code, paths and calls are
picked out of the tokens.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node, Parser, Range, Tree

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.languages.rust.code import Code
from sourcette.stages.graph.languages.rust.types import MACRO
from sourcette.stages.graph.parsing.grammars import load_grammar
from sourcette.stages.graph.parsing.walker import parts

_NEVER_RETURN = ("panic", "unreachable", "unimplemented", "todo", "bail")
_NOT_CODE = ("cfg", "stringify", "quote", "quote_spanned", "parse_quote")
"""Their tokens mean nothing here, though they may in the code that a program writes."""
_PLACEHOLDER = re.compile(rb"(?<!\{)\{([A-Z][A-Z0-9_]*)[:}]")
_PATH_PARTS = ("identifier", "crate", "super", "self")
_MAX_DEPTH = 12
"""Each macro inside another is parsed once more."""
_ITEMS = re.compile(rb"([ \t]*)(?:\w+::)?(?:cfg_\w+|feature)! *\{ *")
_BRANCH = re.compile(rb"([ \t]*)(?:(?:\} else )?if #\[cfg.*\{|\} else \{) *")


class Macros(Code):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.source = opened(source)
        self._parser = Parser(load_grammar(self.grammar))
        self._trees: list[Tree] = []
        """Kept, so that no two nodes have the same id."""
        self._depth = 0

    def on_macro_invocation(self, node: Node, use: int) -> Expr:
        macro, tokens = self.child(node, "macro"), self.child(node, "token_tree")
        if macro is None or tokens is None:
            return UNKNOWN
        self.named(macro, MACRO, CALL)
        name = self.text(macro).rpartition(":")[2]
        if name in _NOT_CODE:
            return UNKNOWN
        self._depth += 1
        listed = self._read_arguments(name, tokens)
        self._depth -= 1
        if name in ("vec", "smallvec"):
            return listed
        if name in ("dbg", "pin"):
            return self.element_of(listed)
        if name in _NEVER_RETURN:
            return NOTHING
        return self.library("String") if name == "format" else UNKNOWN

    def on_string_literal(self, node: Node, use: int) -> Expr:
        """A format string can name a constant."""
        if self._depth:
            row, column = node.start_point
            first_line = self.source[node.start_byte : node.end_byte].partition(b"\n")[0]
            for found in _PLACEHOLDER.finditer(first_line):
                name, point = found[1].decode(), (row, column + found.start(1))
                constant = self.global_name(name, self.scope.lookup, CALL)
                self.note_at(point, constant, name, VALUE)
        return self.library("str")

    def _read_arguments(self, macro: str, tokens: Node) -> Expr:
        """Returns a list of them, if they are expressions."""
        children = tokens.children
        if len(children) <= 2:
            return self.library("Vec", UNKNOWN)
        if self._depth > _MAX_DEPTH:
            self.pick_names(children)
            return UNKNOWN
        first, last = children[0], children[-1]
        commas = [at for at, each in enumerate(children) if each.type == ","]
        has_two = len(commas) - (children[-2].type == ",") == 1
        if macro.endswith("matches") and has_two and self._read_match(children, commas):
            return UNKNOWN
        if first.type != "{" and (listed := self._parsed(b"[", first, last, b"];")):
            return self.visit(self.child(listed, 0))
        if block := self._parsed(b"{", first, last, b"}"):
            if self.scope.shared:  # Its items are the module's.
                return self.descend(parts(block)[0])
            self.visit(block)
            return UNKNOWN
        for start, end in pairwise([0, *commas, len(children) - 1]):
            if commas and (one := self._parsed(b"[", children[start], children[end], b"];")):
                self.visit(one)
            else:
                self.pick_names(children[start + 1 : end])
        return UNKNOWN

    def _read_match(self, children: Sequence[Node], commas: Sequence[int]) -> bool:
        """`matches!(value, pattern if guard)` is read as the arm of a `match`."""
        ends = [children[at] for at in (*commas, -1)]
        value = self._parsed(b"[", children[0], ends[0], b"];")
        arms = self._parsed(b"match a{", ends[0], ends[1], b"=>0}")
        if not value or not arms:
            return False
        subject = self.element_of(self.visit(self.child(value, 0)))
        arm = self.child(self.child(self.child(arms, 0), "body"), 0)
        self.visit_expecting(arm, subject)
        return True

    def _parsed(self, opening: bytes, before: Node, after: Node, closing: bytes) -> Node | None:
        """Parse the text between two tokens as part of one statement, in its true place."""
        text = opening + self.source[before.end_byte : after.start_byte] + closing
        start = before.end_byte - len(opening)
        row, column = before.end_point
        if column < len(opening):
            return None
        end = after.start_point[0], after.start_point[1] + len(closing)
        span = Range((row, column - len(opening)), end, start, start + len(text))
        self._parser.included_ranges = [span]
        tree = self._parser.parse(lambda offset, _: text[offset - start : offset - start + 4096])
        self._trees.append(tree)
        return None if tree.root_node.has_error else self.child(tree.root_node, 0)

    def pick_names(self, tokens: Sequence[Node]) -> None:
        """Note what is surely a use among some tokens: paths, calls, types and constants."""
        holder: Expr | None = None
        kinds = ["", *(each.type for each in tokens), "", ""]
        for at, each in enumerate(tokens):
            before, kind, after, next_but_one = kinds[at : at + 4]
            is_called = after == "token_tree" and self.text(tokens[at + 1]).startswith("(")
            if kind in ("token_tree", "token_repetition"):
                self.pick_names(each.children)
                holder = self.result(holder) if holder and before == "identifier" else UNKNOWN
            elif kind == "metavariable":
                is_crate = self.text(each) == "$crate"
                holder = self.global_name("crate", self.scope.lookup, TYPE) if is_crate else UNKNOWN
            elif kind not in _PATH_PARTS:
                holder = holder if kind in ("::", ".") else UNKNOWN
            elif before == ".":
                holder = self.use_member(holder or UNKNOWN, each, CALL if is_called else VALUE)
            elif before in ("fn", "struct", "enum", "mod", "type", "trait", "const", "'"):
                holder = UNKNOWN
            else:
                holder = holder if before == "::" else None
                if after == "::":
                    holder = self.step(holder, each, TYPE, TYPE)
                elif after == "!" and next_but_one == "token_tree":
                    self.step(holder, each, MACRO, CALL)
                elif holder is not None:
                    holder = self.step(holder, each, CALL, CALL if is_called else VALUE)
                elif is_called or after == "." or self.text(each)[:1].isupper():
                    holder = self.visit(each, CALL if is_called else VALUE)


def opened(source: bytes) -> bytes:
    """Take away `cfg_if! { .. }` and its like around items.

    Every line stays where it is. A block ends at the next brace with its indentation.
    """
    if b"cfg_" not in source and b"feature!" not in source:
        return source
    lines, closers = source.split(b"\n"), list[bytes]()
    for number, line in enumerate(lines):
        found = _ITEMS.fullmatch(line) or (closers and _BRANCH.fullmatch(line))
        closes = bool(closers) and line.startswith(closers[-1])
        if found and (closes or b"}" not in line):
            closers += [] if closes else [found[1] + b"}"]
            lines[number] = b""
        elif closes:
            closers.pop()
            lines[number] = b""
    return b"\n".join(lines)
