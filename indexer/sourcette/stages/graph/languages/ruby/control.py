"""Ruby's branches, patterns and exits. Each has a value, and some narrow a variable's class."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, UNKNOWN, Expr
from sourcette.stages.graph.facts import FUNCTIONS
from sourcette.stages.graph.languages.ruby import conventions
from sourcette.stages.graph.languages.ruby.macros import CONSTANTS, Macros
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import parts

CLASS_TEST = "class test"
"""The special expression for a guard that tests for a class."""

_NAMED_GROUP = re.compile(r"\(\?<([a-z_]\w*)>")
_PATTERNS = ("array_pattern", "find_pattern", "hash_pattern", "alternative_pattern", "as_pattern")
_EXIT = re.compile(r"(?:return|next|break|raise)\b")


class Control(Macros):
    _subject = ""
    """That of the `case` whose `when` is visited next."""

    def on_body_statement(self, node: Node, use: int) -> Expr:
        """It has the value of its last statement, or of a `rescue`."""
        value, rescued = NOTHING, []
        for each in node.named_children:
            if each.type == "rescue":
                rescued.append(self.visit_branch(each))
            elif each.type == "ensure" or each.is_extra:  # The text of a heredoc is an extra.
                self.visit(each)
            else:
                value = self.visit(each)
        return self.either([value, *rescued])

    on_block_body = on_begin = on_then = on_else = on_body_statement

    def on_rescue(self, node: Node, use: int) -> Expr:
        classes = [self.instance(self.visit(e)) for e in parts(self.child(node, "exceptions"))]
        if variable := self.child(self.child(node, "variable"), 0):
            self.bind_pattern(variable, self.either(classes or [UNKNOWN]))
        return self.visit(self.child(node, "body"))

    def on_unless(self, node: Node, use: int) -> Expr:
        found = [self.child(node, key) for key in ("condition", "consequence", "alternative")]
        _, if_true, if_false = self.condition(found[0])
        values = [self.visit_branch(found[1], if_false), self.visit_branch(found[2], if_true)]
        self.visit_rest(node, *found)
        return self.either(values if found[2] else values[:1])

    def on_case(self, node: Node, use: int) -> Expr:
        """After `when Item`, the subject is an instance of that class."""
        subject, values = self.child(node, "value"), []
        self.visit(subject)
        branches = [each for each in parts(node) if each != subject]
        for each in branches:
            self._subject = self.text(subject)
            values.append(self.visit_branch(each))
        self.visit_rest(node, subject, *branches)
        return self.either(values)

    def on_when(self, node: Node, use: int) -> Expr:
        subject = self._subject
        listed, body = node.children_by_field_name("pattern"), self.child(node, "body")
        patterns = [self.child(each, 0) for each in listed]
        tested = [self.visit(each) for each in patterns if each]
        if all(each.type in CONSTANTS for each in patterns if each):
            self.narrow([(subject, self.special(CLASS_TEST, self.either(tested)))])
        self.visit_rest(node, *listed, body)
        return self.visit(body)

    def on_yield(self, node: Node, use: int) -> Expr:
        values, _ = self.arguments(UNKNOWN, parts(self.child(node, 0)))
        if values and self.kind_at(self.scope.position) in FUNCTIONS:
            key = self.scope.position, conventions.YIELDED
            self.aliases.setdefault(key, self.function_type(UNKNOWN, values))
        return UNKNOWN

    def on_return(self, node: Node, use: int) -> Expr:
        return rules.returned(self, self.child(node, 0) or node, use)

    def on_if_modifier(self, node: Node, use: int) -> Expr:
        """The body may not run, but the condition already knows its variables."""
        body = self.child(node, "body")
        value = self.visit_branch(body)
        _, if_true, _ = self.condition(self.child(node, "condition"))
        if node.type == "unless_modifier" and _EXIT.match(self.text(body)):
            self.narrow(if_true)
        return value

    on_unless_modifier = on_while_modifier = on_until_modifier = on_if_modifier

    def on_in_clause(self, node: Node, use: int) -> Expr:
        pattern = self.child(node, "pattern")
        self.visit(self.child(node, "value"))
        self._match(pattern)
        self.visit_rest(node, pattern, self.child(node, "value"))
        return UNKNOWN

    on_match_pattern = on_test_pattern = on_in_clause

    def _match(self, pattern: Node | None) -> None:
        """A plain name in a pattern is a new variable, and so is a key without a value."""
        if pattern is None:
            return
        if pattern.type == "identifier":
            self.declare(pattern, UNKNOWN)
        elif pattern.type == "keyword_pattern" and (value := self.child(pattern, "value")):
            self._match(value)
        elif pattern.type == "keyword_pattern":
            self.set_local(self.text(self.child(pattern, "key")), UNKNOWN)
        elif pattern.type in _PATTERNS or pattern.type.endswith("splat_parameter"):
            for each in parts(pattern):
                self._match(each)
        else:
            self.visit(pattern)

    def on_binary(self, node: Node, use: int) -> Expr:
        """`/(?<year>...)/ =~ text` sets a variable for each group that has a name."""
        value, left = rules.binary(self, node, use), self.child(node, "left")
        if left and left.type == "regex" and self.text(self.child(node, "operator")) == "=~":
            for name in _NAMED_GROUP.findall(self.text(left)):
                self.set_local(name, UNKNOWN)
        return value
