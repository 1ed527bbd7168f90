"""PHP's declarations, statements and expressions."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import DEFERRED, FILE, NAMESPACE, TYPES
from sourcette.stages.graph.languages.php.docblocks import ARRAY, ROOT, Docblocks
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import Kind, all_ruled, parts, skip

_EXIT = re.compile(rb"(?:return|throw|continue|break|exit|die)\b")
_CONSTANT = re.compile(r"""["'][^\W\d]\w*["']""")
_INSTANCEOF = rules.type_test("left", "right")
_INCLUDED = re.compile(
    r"""\(*(?:(?P<up>(?:\\?dirname\()*)(?P<start>__DIR__|__FILE__)(?:,(?P<levels>\d))?\)*\.)?"""
    r"""["'](?P<path>[^"'$]+)["']\)*"""
)


class Extraction(Docblocks):
    """Variables are local names that keep their `$`. Those of a file are no definitions."""

    grammar = "tree_sitter_php.language_php"
    infers_parameters = True
    name_kinds = ("variable_name", "name")
    tuple_patterns = ("list_literal",)
    decorator_kinds = ("attribute",)
    branches = (
        *("if_statement", "for_statement", "foreach_statement", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = (
        *("else_if_clause", "case_statement", "conditional_expression"),
        "match_conditional_expression",
    )
    nests = ("switch_statement",)
    loops = ("for_statement", "foreach_statement", "while_statement", "do_statement")
    rules: ClassVar = {
        **all_ruled(rules.bases, "base_clause class_interface_clause"),
        **all_ruled(
            rules.member("object", "name"),
            "member_access_expression nullsafe_member_access_expression",
        ),
        **all_ruled(
            rules.method_call("object", "name", "arguments"),
            "member_call_expression nullsafe_member_call_expression",
        ),
        **all_ruled(rules.as_type(), "named_type optional_type"),
        **all_ruled(rules.union_type, "union_type type_list"),
        **all_ruled(skip, "goto_statement named_label_statement"),
        "namespace_definition": rules.namespace("name", "body"),
        "class_declaration": rules.type_definition("class"),
        "interface_declaration": rules.type_definition("interface"),
        "trait_declaration": rules.type_definition("trait"),
        "enum_declaration": rules.type_definition("enum"),
        "enum_case": rules.enum_member(),
        "const_element": rules.variable(0, None, 1),
        "arrow_function": rules.lambda_(returns="return_type"),
        "variadic_parameter": rules.parameter("name", "type", collected=ARRAY),
        "null": rules.nothing,
        "scoped_call_expression": rules.method_call("scope", "name", "arguments"),
        "class_constant_access_expression": rules.member(0, 1),
        "object_creation_expression": rules.construct(0, Kind("arguments")),
        "subscript_expression": rules.subscript(0),
        **all_ruled(rules.through(), "parenthesized_expression clone_expression"),
        "unary_op_expression": rules.unary(0),
        "conditional_expression": rules.conditional("condition", "body", "alternative"),
        **all_ruled(rules.branch, "colon_block case_statement default_statement"),
        "compound_statement": rules.branch,
        "return_statement": rules.returned,
        "catch_clause": rules.variable("name", "type"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._announced: dict[str, tuple[Expr, int]] = {}
        """By variable, its type in a `@var` and the end of the statement after that."""

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "private" not in modifiers

    def on_name(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name in ("self", "static"):
            return rules.self_type(self, node, use) if use >= TYPE else self.scope.this
        return self.super_of(self.scope.this) if name == "parent" else self.use_name(node, use)

    on_relative_scope = on_name

    def on_primitive_type(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name == "static":
            return rules.self_type(self, node, use)
        return NOTHING if name in ("null", "void") else UNKNOWN

    def on_variable_name(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name == "$this":
            return self.instance(self.scope.this)
        scope = self.scope_of(name)
        return scope.names[name] if scope else UNKNOWN

    def on_qualified_name(self, node: Node, use: int) -> Expr:
        first, *rest = "".join(self.text(node).split()).split("\\")
        holder = self.global_name(first or ROOT, self.scope.lookup)
        for name in rest[:-1]:
            holder = self.member(holder, name)
        return self.use_member(holder, self.child(node, -1), use)

    def on_relative_name(self, node: Node, use: int) -> Expr:
        holder = self.global_name(ROOT, self.scope.lookup)
        around = self.scope.lookup
        while around != FILE and self.kind_at(around) != NAMESPACE:
            around = self.definitions[around].parent
        namespace = self.definitions[around].name.split(".") if around != FILE else []
        for name in (*namespace, *self.text(node).split("\\")[1:-1]):
            holder = self.member(holder, name)
        return self.use_member(holder, self.child(node, -1), use)

    def on_declaration_list(self, node: Node, use: int) -> Expr:
        self.descend(node)
        if node.parent and self.scope.shared and self.kind_at(self.scope.position) in TYPES:
            self.define_documented_properties(node.parent.prev_named_sibling)
        return NOTHING

    def on_function_definition(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name, body)
        self.scope.parent = None  # No variable is seen inside.
        self.visit(self.child(node, "attributes"))
        self.function(
            position, self.child(node, "parameters"), self.child(node, "return_type"), body
        )
        is_declared = self.scope.function and self.scope.function.returns
        if not is_declared and (documented := self.documented(node, "return")):
            self.definitions[position].type = documented
        self.scope = outer
        return NOTHING

    on_method_declaration = on_function_definition

    def on_anonymous_function(self, node: Node, use: int) -> Expr:
        """It sees only the variables that it lists after `use`."""
        listed = parts(self.child(node, "anonymous_function_use_clause"))
        variables = [self.child(each, 0) if each.type == "by_ref" else each for each in listed]
        captured = {self.text(each): self.visit(each) for each in variables}
        outer = self.enter_block()
        self.scope.parent, self.scope.names = None, captured
        found = [self.child(node, key) for key in ("parameters", "return_type", "body")]
        value = self.function(FILE, found[0], found[1], found[2])
        self.scope = outer
        return value

    def on_simple_parameter(self, node: Node, use: int) -> Expr:
        name, function = self.child(node, "name"), node.parent and node.parent.parent
        self.visit(self.child(node, "attributes"))
        type = self.type(self.child(node, "type"))
        if not type and function:
            written = self.tags(function.prev_named_sibling, "param").get(self.text(name), "")
            type = self.written_type(written)
        return self.parameter(name, type, self.child(node, "default_value"))

    def on_function_call_expression(self, node: Node, use: int) -> Expr:
        function, arguments = self.child(node, "function"), parts(self.child(node, "arguments"))
        if self.text(function) in ("define", "\\define") and len(arguments) == 2:
            name = self.child(self.child(arguments[0], 0), 0)
            if name and _CONSTANT.fullmatch(self.text(arguments[0])):
                value = self.visit(self.child(arguments[1], -1))
                self.add_variable(node, "variable", name, value, body=arguments[1], within=FILE)
                return UNKNOWN
        since = len(self.sites)
        return self.call(self.visit(function, CALL), arguments, since)

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        if self.text(self.child(node, "operator")).lower() == "instanceof":
            return _INSTANCEOF(self, node, use)
        return rules.binary(self, node, use)

    def on_if_statement(self, node: Node, use: int) -> Expr:
        _, if_true, if_false = self.condition(self.child(node, "condition"))
        body, alternatives = self.child(node, "body"), node.children_by_field_name("alternative")
        self.visit_branch(body, if_true)
        for each in alternatives:
            self.visit_branch(each, if_false)
        last = self.child(body, -1) if body and body.type == "compound_statement" else body
        if last and not alternatives and _EXIT.match(self.source, last.start_byte):
            self.narrow(if_false)
        return NOTHING

    on_else_if_clause = on_if_statement

    def on_comment(self, node: Node, use: int) -> Expr:
        """`@var Cart $cart` gives a variable its type, also if the next statement assigns it."""
        for variable, written in self.tags(node, "var").items():
            if variable and self.kind_at(self.scope.position) not in TYPES:
                type, following = self.written_type(written), node.next_named_sibling
                self._set(variable, type)
                self._announced[variable] = type, (following or node).end_byte
        return UNKNOWN

    def argument(self, node: Node) -> tuple[str, Node | None]:
        keyword = self.text(self.child(node, "name"))
        return keyword and f"${keyword}", self.child(node, -1)

    def on_attribute(self, node: Node, use: int) -> Expr:
        self.type(self.child(node, 0))
        self.arguments(UNKNOWN, parts(self.child(node, "parameters")))
        return NOTHING

    def on_scoped_property_access_expression(self, node: Node, use: int) -> Expr:
        name = self.child(self.child(node, "name"), 0)
        return self.use_member(self.visit(self.child(node, "scope")), name, use)

    def declare(self, name: Node, value: Expr, typed: bool = False) -> None:
        """A parameter's type holds only until something else is assigned to it."""
        variable = self.text(name)
        announced, until = self._announced.pop(variable, (UNKNOWN, 0))
        self._set(variable, announced if announced and name.start_byte < until else value)

    def _set(self, variable: str, value: Expr) -> None:
        if variable in self.scope.names:
            self.assign(self.scope, variable, value)
        else:
            self.set_local(variable, value)

    def variable(
        self,
        node: Node,
        pattern: Node | None,
        type: Node | None = None,
        value: Node | None = None,
        heading: Node | None = None,
    ) -> Expr:
        if pattern and pattern.type == "variable_name":
            self.declare(pattern, self.type(type) or self.visit(value))
            return NOTHING
        return super().variable(node, pattern, type, value, heading)

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left, value = self.child(node, "left"), self.visit(self.child(node, "right"))
        if node.type == "augmented_assignment_expression":
            is_fallback = self.text(self.child(node, "operator")) == "??="
            value = self.either((self._held_by(left), value)) if is_fallback else UNKNOWN
        if left and left.type in ("variable_name", "list_literal"):
            self.bind_pattern(left, value)
            return value
        name, position = self.child(left, "name"), self.this_position()
        is_own = self.text(self.child(left, "object")) == "$this" and position is not None
        is_known = is_own and (position, self.text(name)) in self.positions
        if name and position is not None and is_known:
            self.assign_member(position, node, name, value)
        self.visit(left)
        return value

    on_reference_assignment_expression = on_assignment_expression
    on_augmented_assignment_expression = on_assignment_expression

    def _held_by(self, target: Node | None) -> Expr:
        return self.visit(target) if target and target.type == "variable_name" else NOTHING

    def on_foreach_statement(self, node: Node, use: int) -> Expr:
        items, pattern = self.child(node, 0), self.child(node, 1)
        element = self.element_of(self.visit(items))
        names = parts(pattern) if pattern and pattern.type == "pair" else [pattern]
        for each in filter(None, names):
            self.bind_pattern(each, element if each == names[-1] else UNKNOWN)
        self.visit_rest(node, items, pattern)
        return NOTHING

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "property_element":
                name = self.child(self.child(each, "name"), 0)
                position, type = len(self.definitions), self.child(node, "type")
                held = self.variable(node, name, type, self.child(each, "default_value"))
                documented = self.documented(node, "var", f"${self.text(name)}")
                if name and self.scope.shared and documented and not (type and held > NOTHING):
                    self.definitions[position].type = documented
        return self.visit(self.child(node, "attributes"))

    def on_property_promotion_parameter(self, node: Node, use: int) -> Expr:
        value = self.on_simple_parameter(node, use)
        name, position = self.child(self.child(node, "name"), 0), self.this_position()
        if name and position is not None:
            default = self.child(node, "default_value")
            self.add_variable(node, "field", name, value, body=default, within=position)
        return NOTHING

    def on_use_declaration(self, node: Node, use: int) -> Expr:
        """A trait's methods come before those of the parent class."""
        traits = [each for each in parts(node) if each.type in ("name", "qualified_name")]
        if self.kind_at(self.scope.position) not in TYPES or not self.scope.shared:
            for each in traits:  # Of an anonymous class.
                self.type(each)
            return NOTHING
        definition = self.definitions[self.scope.position]
        earlier, definition.bases = definition.bases, ()
        for each in traits:
            self.base(each)
        definition.bases = [*definition.bases, *earlier]
        return NOTHING

    def on_anonymous_class(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.scope.this = UNKNOWN
        for each in parts(node):
            self.descend(each, TYPE if each.type.endswith("clause") else VALUE)
        self.scope = outer
        return UNKNOWN

    def on_namespace_use_declaration(self, node: Node, use: int) -> Expr:
        group = self.child(node, "body")
        prefix = self.text(self.child(node, 0)) + "\\" if group else ""
        for clause in (group or node).named_children:
            if clause.type == "namespace_use_clause" and (written := self.child(clause, 0)):
                name = (prefix + self.text(written)).lstrip("\\")
                taken = self.add_import(clause, name, form="use")
                self.bind(self.text(self.child(clause, "alias")) or name.rpartition("\\")[2], taken)
                self.note_import(self.child(written, -1) or written, taken)
        return NOTHING

    def on_require_expression(self, node: Node, use: int) -> Expr:
        written = self.text(self.child(node, 0))[:500]
        written = re.sub(r"""\s+(?=[^"']*(?:["'][^"']*["'][^"']*)*$)""", "", written)
        if found := _INCLUDED.fullmatch(written):
            path = found["path"]
            if found["start"]:
                up = int(found["levels"] or found["up"].count("(")) - (found["start"] == "__FILE__")
                path = "./" + "../" * up + path.lstrip("/")
            self.add_import(node, path, "", "include", DEFERRED if self.scope.function else 0)
        return self.descend(node)

    on_require_once_expression = on_require_expression
    on_include_expression = on_include_once_expression = on_require_expression
