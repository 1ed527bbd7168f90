"""Scala's patterns, and the expressions that are made of them: `match`, `catch` and `for`."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, Expr
from sourcette.stages.graph.languages.scala.names import NameReader
from sourcette.stages.graph.parsing.walker import QUALIFIER, has_token, parts

MATCHED, EXTRACTED = "matched", "extracted"
"""Special expressions of an extractor and a value: the value as the extractor has typed it, and
the parts that it takes out."""
ARGUMENTS = "arguments"
"""The special expression for what a function type takes: one value, or a tuple of several."""
_SEEN_AHEAD = ("function_definition", "class_definition", "object_definition", "trait_definition")


class PatternReader(NameReader):
    def expression(self, node: Node | None, expected: Expr = UNKNOWN) -> Expr:
        """Visit what can bind an underscore: an argument, a statement or a right-hand side."""
        return self.visit_expecting(node, expected)

    def statements(self, nodes: Sequence[Node], expected: Expr = UNKNOWN) -> Expr:
        value = NOTHING
        for each in nodes if self.scope.shared else self._in_reading_order(nodes):
            if each.type != "end_marker":
                value = self.expression(each, expected if each == nodes[-1] else UNKNOWN)
        return value

    def _in_reading_order(self, nodes: Sequence[Node]) -> Iterator[Node]:
        """A block may use a definition before its place, so that one is read first.

        A function's body can wait, as it is read last anyway.
        """
        unread = {e: self.text(self.child(e, "name")) for e in nodes if e.type in _SEEN_AHEAD}
        for each in nodes:
            if each.type in _SEEN_AHEAD and unread.pop(each, None) is None:
                continue
            if unread and each.type != "function_definition":
                words = set(re.findall(r"\w+", self.text(each)))
                for used in [later for later, name in unread.items() if name in words]:
                    del unread[used]
                    yield used
            yield each

    def match(self, pattern: Node | None, value: Expr) -> Expr:
        """Bind a pattern's variables, and return the value as the pattern has typed it."""
        if pattern is None:
            return value
        kind, inside = pattern.type, parts(pattern)
        if kind == "identifier" and self._is_variable(pattern):
            self.declare(pattern, value)
        elif kind == "typed_pattern":
            return self.match(inside[0], self.type(self.child(pattern, "type")))
        elif kind == "capture_pattern":
            value = self.match(inside[-1], value)
            self.declare(inside[0], value)
        elif kind == "case_class_pattern":
            return self._extract(inside[0], inside[1:], value)
        elif kind == "infix_pattern":
            return self._extract(inside[1], [inside[0], inside[-1]], value)
        elif kind == "tuple_pattern" and len(inside) > 1:
            for index, each in enumerate(inside):
                self.match(each, self.part(value, str(index)))
        elif kind == "given_pattern":
            self.type(self.child(pattern, "type"))
        elif kind == "named_pattern":
            self.match(inside[-1], UNKNOWN)
        elif kind.endswith("_pattern"):
            return self.either([self.match(each, value) for each in inside])
        elif kind != "wildcard":
            self.visit(pattern)
        return value

    def _is_variable(self, name: Node) -> bool:
        """A name with a capital or in backticks is a constant to compare with."""
        first = self.source[name.start_byte : name.start_byte + 1]
        return first != b"`" and not self.text(name)[:1].isupper()

    def _extract(self, named: Node, patterns: Sequence[Node], value: Expr) -> Expr:
        """The grammar takes the extractor for a type, though it is an object."""
        if named.type == "stable_type_identifier":
            holder = self.visit(self.child(named, 0), QUALIFIER)
            extractor = self.use_member(holder, self.child(named, -1), QUALIFIER)
        else:
            extractor = self.on_identifier(named, QUALIFIER)
        self.note(named, self.member(extractor, "unapply", CALL), "", CALL)
        taken = self.special(EXTRACTED, extractor, value)
        for index, each in enumerate(patterns):
            self.match(each, self.part(taken, str(index)))
        return self.special(MATCHED, extractor, value)

    def on_match_expression(self, node: Node, use: int) -> Expr:
        subject = self.visit(self.child(node, "value"))
        return self._read_cases(self.child(node, "body"), subject, self.expected(node))

    def on_case_block(self, node: Node, use: int) -> Expr:
        """Cases with no subject are a function, of a tuple if it takes several arguments."""
        wanted = self.expected(node)
        subject = wanted and self.special(ARGUMENTS, wanted)
        return self.function_type(self._read_cases(node, subject, UNKNOWN), [UNKNOWN])

    on_indented_cases = on_case_block

    def _read_cases(self, node: Node | None, subject: Expr, expected: Expr) -> Expr:
        return self.either([self._read_case(each, subject, expected) for each in parts(node)])

    def _read_case(self, node: Node, subject: Expr, expected: Expr) -> Expr:
        outer, pattern = self.enter_block(), self.child(node, "pattern")
        self.scope.measures.complexity += pattern is not None and pattern.type != "wildcard"
        self.match(pattern, subject)
        value = self.statements([each for each in parts(node) if each != pattern], expected)
        self.scope = outer
        return value

    def on_catch_clause(self, node: Node, use: int) -> Expr:
        if self.child(node, "pattern"):
            return self._read_case(node, UNKNOWN, UNKNOWN)
        return self.parameter_of(self.visit(self.child(node, -1)), -1)

    def on_try_expression(self, node: Node, use: int) -> Expr:
        values = [(each.type, self.expression(each)) for each in parts(node)]
        return self.either(value for kind, value in values if kind != "finally_clause")

    def on_for_expression(self, node: Node, use: int) -> Expr:
        """What it yields is what the first generator's `map` would give."""
        outer, sources = self.enter_block(), []
        listed = next((each for each in parts(node) if each.type == "enumerators"), None)
        for each in parts(listed):
            inside = parts(each)
            if len(inside) > 1:
                value = self.expression(inside[1])
                if not has_token(each, "="):
                    sources.append(value)
                    value = self.element_of(value)
                self.enter_block()
                self.match(inside[0], value)
            self.statements(inside[2:] if len(inside) > 1 else inside)
        body = self.statements([each for each in parts(node) if each != listed])
        self.scope = outer
        if not sources or not has_token(node, "yield"):
            return NOTHING
        mapping = self.member(sources[0], "map", CALL)
        return self.result(mapping, [self.function_type(body, [UNKNOWN])])
