"""JavaScript's expressions and statements.

A function or class that is a value is a definition if something gives it a name: a variable, a
field, an export, or a member of a named object or of a prototype.
"""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE, LOCAL, PRIVATE, VARIABLES
from sourcette.stages.graph.languages.javascript.bundlers import CONFIG_NAMES, aliases_in
from sourcette.stages.graph.languages.javascript.functions import FUNCTION_VALUES
from sourcette.stages.graph.languages.javascript.modules import EXPORT, WHOLE
from sourcette.stages.graph.languages.javascript.typescript import TYPE_RULES
from sourcette.stages.graph.languages.javascript.variables import TRANSPARENT, Variables
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.places import blanked
from sourcette.stages.graph.parsing.walker import (
    QUALIFIER,
    Proof,
    all_ruled,
    has_token,
    parts,
    skip,
)

GLOBAL = "global "
"""Starts the name under which a declaration file exports what needs no import."""
_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")
_MODULE_TYPE = re.compile(rb"""<typeof import\(["'][^"'\n]*["']\)>(?=\()""")
"""A type argument that the grammar cannot read, as in `importOriginal<typeof import("a")>()`."""
_EXPORTS = ("exports", "module.exports")
_call = rules.call("function", "arguments", "type_arguments")


def grammar_for(path: str, source: bytes) -> str:
    extension = path.rpartition(".")[2].lower()
    if extension == "tsx" or b"@flow" in source[:1000]:  # Flow is close enough.
        return "tree_sitter_typescript.language_tsx"
    if extension.endswith("ts"):
        return "tree_sitter_typescript.language_typescript"
    return "tree_sitter_javascript.language"


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


class Extraction(Variables):
    late_binding = True
    name_kinds = (
        *("identifier", "shorthand_property_identifier_pattern"),
        *("property_identifier", "private_property_identifier"),
    )
    decorator_kinds = ("decorator",)
    contextual = frozenset(
        {*FUNCTION_VALUES, *TRANSPARENT, "object", "array", "ternary_expression"}
    )
    branches = (
        *("if_statement", "for_statement", "for_in_statement", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("switch_case", "ternary_expression")
    nests = ("switch_statement",)
    loops = ("for_statement", "for_in_statement", "while_statement", "do_statement")
    lambdas_apart = True
    rules: ClassVar = {
        **TYPE_RULES,
        **all_ruled(rules.name, "identifier shorthand_property_identifier"),
        **all_ruled(rules.nothing, "null undefined"),
        **all_ruled(rules.literal("Boolean"), "true false"),
        **all_ruled(rules.through(), "parenthesized_expression jsx_expression"),
        **all_ruled(rules.block, "for_statement switch_body"),
        **all_ruled(skip, "jsx_text property_identifier statement_identifier"),
        "this": rules.this,
        "super": rules.super_,
        "string": rules.literal("String"),
        "number": rules.literal("Number"),
        "regex": rules.literal("RegExp"),
        "template_string": rules.template("String"),
        "array": rules.collection("Array"),
        "await_expression": rules.awaited,
        "unary_expression": rules.unary("argument"),
        "return_statement": rules.returned,
        "if_statement": rules.conditional("condition", "consequence", "alternative", _EXITS),
        "ternary_expression": rules.conditional("condition", "consequence", "alternative"),
        "switch_case": rules.branch,
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.grammar = grammar_for(path, source)
        self._is_bundler_config = path.rpartition("/")[2] in CONFIG_NAMES

    def read(self, watched: bool = False) -> None:
        self.infers_parameters = not self.is_typed
        super().read(watched)

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        yield self.grammar, _MODULE_TYPE.sub(lambda found: blanked(found[0]), self.source)

    def finish(self) -> None:
        if self.is_typed:
            self.mark_erased_imports()
        self.mark_exported_definitions()

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        """This is only a start: see `mark_exported_definitions`."""
        if self.definitions[position].name.startswith("#"):
            self.definitions[position].flags |= PRIVATE
        return not self.definitions[position].flags & PRIVATE

    def exports(self) -> Iterator[Export]:
        unwanted = keys.outside_method("", "").rstrip() + " "
        yield from (each for each in super().exports() if not each[0].startswith(unwanted))
        yield from ((name, FILE, "file") for _, name in self.aliases if name.startswith("<"))
        is_script = self.is_typed and not self.is_module
        for position in range(len(self.definitions)) if is_script else self.globals:
            each = self.definitions[position]
            if each.parent == FILE and not each.owner and not each.flags & LOCAL:
                yield GLOBAL + each.name, position, each.kind

    # Expressions

    def on_member_expression(self, node: Node, use: int) -> Expr:
        """This goes by position: after `typeof`, the parser gives `a.b.c` the fields of `a.b`."""
        children = node.named_children
        receiver = self.visit(children[0], QUALIFIER if use >= TYPE else VALUE)
        return self.use_member(receiver, children[-1], use) if len(children) > 1 else UNKNOWN

    on_nested_identifier = on_member_expression

    def on_call_expression(self, node: Node, use: int) -> Expr:
        function = node.child_by_field_name("function")
        if function and (module := self.loaded_by(node, function, use)) is not None:
            return module
        if function and function.type == "super":
            self.note(function, self.special("base", self.scope.this), "super", CALL)
        if function and self.source.endswith((b".component", b".directive"), 0, function.end_byte):
            self._register(node, function)
        return _call(self, node, use)

    def _register(self, call: Node, function: Node) -> None:
        """After `app.component("x-button", Button)`, any template can use that name as a tag."""
        tag, meant = (self.child(self.child(call, "arguments"), at) for at in (0, 1))
        if tag and meant and tag.type == "string" and meant.type == "identifier":
            prefix = "v-" if self.text(function).endswith("directive") else ""
            name = f"<{pascal_case(prefix + self.unquoted(tag))}>"
            self.aliases.setdefault((FILE, name), self.name_here(self.text(meant)))

    def on_new_expression(self, node: Node, use: int) -> Expr:
        if self.source.startswith(b"new URL(", node.start_byte):
            self.add_own_url(parts(self.child(node, "arguments")))
        made = self.visit(self.child(node, "constructor"), CALL)
        types = parts(self.child(node, "type_arguments"))
        made = self.applied(made, [self.type(each) for each in types])
        return self.constructed(made, *self.arguments(made, parts(self.child(node, "arguments"))))

    def on_subscript_expression(self, node: Node, use: int) -> Expr:
        whole, index = self.visit(self.child(node, "object")), self.child(node, "index")
        if index and index.type in ("string", "number"):
            return self.part(whole, self.unquoted(index))
        self.visit(index)
        return self.part(whole, INDEXED)

    def on_spread_element(self, node: Node, use: int) -> Expr:
        return self.element_of(self.visit(self.child(node, 0)))

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        operator, left = node.child_by_field_name("operator"), node.child_by_field_name("left")
        if operator is None or operator.type != "instanceof":
            return rules.binary(self, node, use)
        self.visit(left)
        type = self.instance(self.visit(self.child(node, "right")))
        self.proofs[node.id] = [(self.text(left), self.guard(type))], ()
        return UNKNOWN

    def shown_by(self, condition: Node, value: Expr) -> tuple[Proof, Proof]:
        """Any call may be to a type guard, such as `isText(element)`."""
        if condition.type == "call_expression" and self.is_typed:
            first = self.child(self.child(condition, "arguments"), 0)
            if first and first.type == "identifier":
                return [(self.text(first), value)], ()
        return super().shown_by(condition, value)

    def on_object(self, node: Node, use: int) -> Expr:
        members: dict[str, Expr] = {}
        spread: list[Expr] = []
        wanted = self.expected(node)
        for each in parts(node):
            if each.type == "spread_element":
                spread.insert(0, self.visit(self.child(each, 0)))
            elif each.type == "shorthand_property_identifier":
                members[self.text(each)] = self.content(self.visit(each))
            elif key := self.child(each, "key") or self.child(each, "name"):
                members[self.unquoted(key)] = self._property(node, each, key, wanted)
        record = self.record(members)
        return self.all_of([record, *spread]) if spread else record

    def _property(self, holder: Node, node: Node, key: Node, wanted: Expr) -> Expr:
        value = node if node.type == "method_definition" else self.child(node, "value")
        if key.type == "computed_property_name":
            self.descend(key)
        if value is None:
            return UNKNOWN
        if self._is_bundler_config and self.unquoted(key) == "alias":
            self.notes.setdefault("aliases", dict(aliases_in(self, value)))
        is_function = value is node or value.type in FUNCTION_VALUES
        wanted = self.part(wanted, self.unquoted(key)) if is_function or value.child_count else 0
        owner = self.object_names.get(holder.id)
        in_variable = not self.scope.function and self.kind_at(self.scope.position) in VARIABLES
        if is_function and key.type == "property_identifier" and (owner is not None or in_variable):
            kind = "function" if owner == "" else "method"
            return self.named_function(node, key, value, kind, owner or "", wanted)
        given = self.visit_expecting(value, wanted)
        return self.content(given) if self.table[given][0] == Op.DEFINITION else given

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left, right = self.child(node, "left"), self.child(node, "right")
        if left is None or right is None:
            return self.descend(node)
        if left.type == "member_expression":
            return self._assign_to_member(node, left, right)
        if left.type != "identifier":
            self.visit(left)
            return self.visit(right)
        name, target = self.text(left), self.visit(left)
        value = self.visit_expecting(right, target if self.is_typed else UNKNOWN)
        if scope := self.scope_of(name):
            self.assign(scope, name, value)
        elif (FILE, name) in self.positions and not self.is_typed:
            self.assign_member(FILE, node, left, value)
        return value

    def on_augmented_assignment_expression(self, node: Node, use: int) -> Expr:
        """`x ??= y` assigns, or else leaves `x` as it is."""
        left = self.child(node, "left")
        if left is None or left.type != "identifier" or not has_token(node, "??=", "||=", "&&="):
            return self.descend(node)
        mark = self.begin_branch()
        value = self.on_assignment_expression(node, use)
        self.end_branch(mark)
        return self.either((self.name_here(self.text(left)), value))

    def _assign_to_member(self, node: Node, left: Node, right: Node) -> Expr:
        name, holder = self.child(left, "property"), self.text(self.child(left, "object"))
        if name is None:
            return self.descend(node)
        if self.text(left) == "module.exports":
            return self._assign_to_module(node, right)
        if holder in _EXPORTS:
            self.is_module = True
            if self.source.endswith(b"= void 0", 0, node.end_byte):
                return NOTHING  # TypeScript's output announces its exports so, in one chain.
            value = self.exported_value(node, right, self.text(name), name)
            self.aliases.setdefault((FILE, EXPORT + self.text(name)), value)
            return value
        owner = holder.removesuffix(".prototype")
        if right.type in FUNCTION_VALUES and owner.isidentifier() and owner != "this":
            wanted = self.part(self.visit(self.child(left, "object")), self.text(name))
            return self.named_function(node, name, right, "method", owner, wanted)
        position = self.this_position() if holder == "this" and not self.is_typed else None
        if position is None:
            return self.visit_expecting(right, self.visit(left))
        value = self.visit(right)
        if not self.assign_member(position, node, name, value):
            self.visit(left)
        return value

    def _assign_to_module(self, node: Node, right: Node) -> Expr:
        self.is_module = True
        if right.type == "object":
            self.object_names[right.id] = ""
            value = self.visit(right)
            record = self.table[value][2] if self.table[value][0] == Op.ALL_OF else value
            _, names, *members = self.table[record]
            for name, each in zip(names, members, strict=True):
                named = self.table[each][2] if self.table[each][0] == Op.CONTENT else each
                self.aliases.setdefault((FILE, EXPORT + name), named)
        else:
            value = self.exported_value(node, right, "default")
        self.aliases.setdefault((FILE, EXPORT + WHOLE), value)
        return value

    def exported_value(
        self, statement: Node, value: Node, name: str, name_node: Node | None = None
    ) -> Expr:
        inner = self.unwrapped(value)
        if inner.type in ("identifier", "member_expression", "assignment_expression"):
            visited = self.visit(value)
            is_wrapped_name = inner != value and inner.type == "identifier"
            return self.name_here(self.text(inner)) if is_wrapped_name else visited
        if self.text(self.child(inner, "function")) == "require" or not self.scope.shared:
            return self.visit(value)
        own = self.child(inner, "name") if name_node is None else None
        return self.define_value(
            statement, name_node or own or value, None, value, self.text(own) or name
        )

    # JSX

    def on_jsx_opening_element(self, node: Node, use: int) -> Expr:
        name, generics = self.child(node, "name"), self.child(node, "type_arguments")
        component = self.visit(name, CALL) if self._is_component(name) else UNKNOWN
        self.visit(generics)
        for each in node.children_by_field_name("attribute"):
            if each.type != "jsx_attribute":
                self.visit(each)
            elif (value := self.child(each, 1)) and value.type != "string":
                wanted = self.expected_argument(component, (), 1)
                self.visit_expecting(value, self.part(wanted, self.text(self.child(each, 0))))
        return UNKNOWN

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node, use: int) -> Expr:
        """The name occurs here too, and a rename must find it, but it is not a second call."""
        name = self.child(node, "name")
        return self.visit(name) if self._is_component(name) else UNKNOWN

    def _is_component(self, name: Node | None) -> bool:
        """A name that starts in lower case is HTML's."""
        if name is None or name.type == "jsx_namespace_name":
            return False
        return name.type != "identifier" or not self.text(name)[:1].islower()

    # Statements

    def on_statement_block(self, node: Node, use: int) -> Expr:
        outer, mark = self.enter_block(), self.begin_branch()
        others = []
        for each in node.named_children:
            if each.type == "function_declaration":  # It can be called before it stands.
                self.visit(each)
            else:
                others.append(each)
        for each in others:
            self.visit(each)
        self.end_branch(mark)
        self.scope = outer
        return NOTHING

    def on_for_in_statement(self, node: Node, use: int) -> Expr:
        left, right = self.child(node, "left"), self.child(node, "right")
        items, outer = self.visit(right), self.enter_block()
        if left and self.child(node, "kind"):
            is_of = has_token(node, "of")
            self.bind_pattern(left, self.element_of(items) if is_of else self.library("String"))
        else:
            self.visit(left)
        self.visit(self.child(node, "body"))
        self.scope = outer
        return NOTHING

    def on_catch_clause(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.variable(node, self.child(node, "parameter"), self.child(node, "type"))
        self.visit(self.child(node, "body"))
        self.scope = outer
        return NOTHING

    def on_decorator(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, 0), CALL)
