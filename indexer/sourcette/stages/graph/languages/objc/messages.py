"""What Objective-C adds to C's types, statements and expressions.

A method's name is its whole selector, such as `initWithName:age:`.
"""

import re
from collections.abc import Sequence
from typing import ClassVar, Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.c import Extraction as CExtraction
from sourcette.stages.graph.languages.c.code import declared
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import all_ruled, has_token, parts, skip

PROTOCOL: Final = 7
"""The use of a protocol's name. A class may have the same one."""
ACCESSOR: Final = 8
"""The use of a selector that can only mean a method which is written out."""
CLASS_OF, INSTANCE_OF, SUPER_OF, ITEM = "class of", "instance of", "super of", "item"
"""Special expressions. The last is what a subscript or a loop takes from a container."""

_MAKES_RECEIVER = re.compile(r"(alloc|allocWithZone:|new|init|init[A-Z:].*|retain|autorelease)")
_LITERALS = {
    "string_literal": "NSString",
    "array_literal": "NSArray",
    "dictionary_literal": "NSDictionary",
}
_GIVES_ITEM = (
    *("firstObject", "lastObject", "anyObject", "objectAtIndex:", "objectForKey:"),
    "objectAtIndexedSubscript:",
)


def setter_of(name: str) -> str:
    return f"set{name[:1].upper()}{name[1:]}:"


class MessageReader(CExtraction):
    rules: ClassVar = {
        **CExtraction.rules,
        **all_ruled(skip, "available_expression availability_attribute_specifier"),
        **all_ruled(skip, "protocol_forward_declaration class_declaration"),
        "method_type": rules.as_type(-1),
    }

    # Types

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name == "instancetype":
            return rules.self_type(self, node, use)
        return UNKNOWN if name == "id" else self.use_name(node, max(use, TYPE))

    def protocol(self, node: Node) -> Expr:
        name = self.text(node)
        expr = self.global_name(name, FILE, PROTOCOL)
        self.note(node, expr, name, TYPE)
        return self.instance(expr)

    def on_typedefed_specifier(self, node: Node, use: int) -> Expr:
        """This is `id<Protocol>`, or `Class<Protocol>`."""
        protocols = [self.protocol(e) for e in parts(self.child(node, "protocol_reference_list"))]
        if not protocols:
            return UNKNOWN
        value = protocols[0] if len(protocols) == 1 else self.all_of(protocols)
        is_class = self.source.startswith(b"Class", node.start_byte)
        return self.special(CLASS_OF, value) if is_class else value

    def on_generic_specifier(self, node: Node, use: int) -> Expr:
        """A type argument is a pointer or `id`. Plain names alone are protocols."""
        first, *rest = parts(node)
        named = self.visit(first, TYPE)
        if all(map(self.is_protocol, rest)):
            return self.all_of([self.instance(named), *map(self.protocol, rest)])
        return self.instance(self.applied(named, [self.type(each) for each in rest]))

    def is_protocol(self, argument: Node) -> bool:
        name = self.text(argument)
        return name.isidentifier() and name not in ("id", "Class") and not self.scope_of(name)

    def on_type_name(self, node: Node, use: int) -> Expr:
        type = UNKNOWN
        for each in parts(node):
            if each.type.endswith("declarator"):
                self.visit_declarator(each)
                type = UNKNOWN if b"^" in self.source[each.start_byte : each.end_byte] else type
            elif each.type == "protocol_reference_list":
                type = self.all_of([type, *map(self.protocol, parts(each))])
            elif each.type not in ("type_qualifier", "protocol_qualifier", "identifier"):
                type = self.type(each)
        return type

    def on_typeof_specifier(self, node: Node, use: int) -> Expr:
        inner = self.child(node, 0)
        name = self.text(inner).lstrip("&*")
        return self.name_here(name) if self.scope_of(name) else self.content(self.visit(inner))

    # Messages

    def on_identifier(self, node: Node, use: int) -> Expr:
        is_super = self.source.startswith(b"super", node.start_byte) and self.text(node) == "super"
        if is_super:
            return self.special(SUPER_OF, self.name_here("self"))
        return self.use_name(node, use)

    def on_message_expression(self, node: Node, use: int) -> Expr:
        holder, keywords = self.child(node, "receiver"), node.children_by_field_name("method")
        receiver = self.visit(holder)
        self.visit_rest(node, holder, *keywords)
        if not keywords:
            return UNKNOWN
        selector = "".join(
            ":" if each.type == ":" else self.text(each)
            for each in node.children
            if each.type == ":" or each in keywords
        )
        method = self.use_member(receiver, keywords[0], CALL, selector)
        if _MAKES_RECEIVER.fullmatch(selector):
            return self.special(INSTANCE_OF, receiver)
        return self._given_by(receiver, selector) or self.result(method)

    def _given_by(self, receiver: Expr, selector: str) -> Expr:
        """Return the result of a method that Foundation gives every object or container."""
        if selector == "class":
            return self.special(CLASS_OF, receiver)
        if selector in ("self", "copy", "mutableCopy", "allValues", "allObjects"):
            return self.content(receiver)
        return self.special(ITEM, receiver) if selector in _GIVES_ITEM else UNKNOWN

    def on_field_expression(self, node: Node, use: int) -> Expr:
        """A property's getter or setter runs unnamed, which gives an edge and no reference."""
        if self.is_cpp:
            return super().on_field_expression(node, use)
        holder, field = self.visit(self.child(node, "argument")), self.child(node, "field")
        name, parent = self.text(field), node.parent
        value = self.use_member(holder, field, use)
        if field and has_token(node, "."):
            is_set = parent and parent.type == "assignment_expression" and parent.child(0) == node
            accessor = self.member(holder, setter_of(name) if is_set else name, ACCESSOR)
            self.note(field, accessor, "", CALL)
        return self._given_by(holder, name) or value

    def on_subscript_expression(self, node: Node, use: int) -> Expr:
        return self.special(ITEM, super().on_subscript_expression(node, use))

    def on_selector_expression(self, node: Node, use: int) -> Expr:
        """It does not say whose method it is, so the references are possible ones."""
        written = self.text(node)
        selector = "".join(written.rpartition("(")[2].rstrip(")").split())
        row, column = node.start_point
        start = row, column + written.find(selector.partition(":")[0], written.find("("))
        self.note_at(start, self.member(UNKNOWN, selector), selector, VALUE)
        return UNKNOWN

    def on_string_literal(self, node: Node, use: int) -> Expr:
        """This also reads the other literals that are objects."""
        self.descend(node)
        if not self.source.startswith(b"@", node.start_byte):
            return UNKNOWN
        return self.instance(self.global_name(_LITERALS[node.type], FILE, TYPE))

    on_array_literal = on_dictionary_literal = on_string_literal

    def on_at_expression(self, node: Node, use: int) -> Expr:
        inner = self.child(node, 0)
        if self.text(self.child(inner, "function")) != "protocol":
            return self.descend(node)
        for each in parts(self.child(inner, "arguments")):
            self.protocol(each)
        return UNKNOWN

    # Statements

    def on_block_literal(self, node: Node, use: int) -> Expr:
        outer, listed = self.enter_block(), self.child(node, "parameter_list")
        if returns := self.child(node, "type_name"):
            self.type(self.child(returns, 0))
            listed = listed or _parameters_in(returns)
        self.function(FILE, listed, None, self.child(node, "compound_statement"))
        self.scope = outer
        return UNKNOWN

    def on_for_statement(self, node: Node, use: int) -> Expr:
        written = self.child(node, "type")
        if written is None or not has_token(node, "in"):
            return rules.block(self, node, use)
        *_, variable, items, body = parts(node)
        outer, item = self.enter_block(), self.special(ITEM, self.visit(items))
        self.bind_declarator(variable, self.type(written) or item)
        self.visit(body)
        self.scope = outer
        return NOTHING

    def on_catch_clause(self, node: Node, use: int) -> Expr:
        outer, caught = self.enter_block(), self.child(node, "type_name")
        name, _ = declared(self.child(caught, -1))
        self.set_local(self.text(name), self.type(caught))
        self.visit_rest(node, caught)
        self.scope = outer
        return NOTHING


def _parameters_in(node: Node) -> Node | None:
    inside: Sequence[Node] = parts(node)
    while inside and inside[-1].type != "parameter_list":
        inside = parts(inside[-1])
    return inside[-1] if inside else None
