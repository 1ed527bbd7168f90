"""Python's functions, classes and calls, on top of `imports`, `annotations` and `variables`."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE, PROPERTY, STATIC
from sourcette.stages.graph.languages.python import fixtures
from sourcette.stages.graph.languages.python.imports import IMPORTERS
from sourcette.stages.graph.languages.python.notebooks import notebook_code
from sourcette.stages.graph.languages.python.variables import Variables
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.comments import MAX_DOC
from sourcette.stages.graph.parsing.scopes import Function, Scope
from sourcette.stages.graph.parsing.walker import all_ruled, parts, skip

_ALL = re.compile(rb"^__all__\s*(?::[^=\n]+)?(\+?=|\.)\s*(?:[\[(]([^\])]*)[\])]\s*$)?", re.M)
_EXITS = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_SPLATS = {"list_splat_pattern": "list", "dictionary_splat_pattern": "_keywords_"}
_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class Extraction(Variables):
    grammar = "tree_sitter_python.language"
    late_binding = True
    defers = True
    infers_parameters = True
    tuple_patterns = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
    contextual = ("lambda",)
    branches = ("if_statement", "for_statement", "while_statement", "except_clause")
    decisions = (
        *("elif_clause", "conditional_expression", "case_clause"),
        *("for_in_clause", "if_clause"),
    )
    nests = ("match_statement",)
    loops = ("for_statement", "while_statement")
    rules: ClassVar = {
        **all_ruled(rules.literal("bool"), "true false"),
        **all_ruled(rules.literal("int"), "integer float"),
        **all_ruled(rules.tuple_of, "tuple expression_list"),
        "pass_statement": skip,
        "identifier": rules.name,
        "attribute": rules.member("object", "attribute"),
        "member_type": rules.member(0, 1),
        "none": rules.nothing,
        "concatenated_string": rules.template("str"),
        "list": rules.collection("list"),
        "set": rules.collection("set"),
        "parenthesized_expression": rules.through(),
        "type": rules.as_type(),
        "union_type": rules.union_type,
        "await": rules.awaited,
        "boolean_operator": rules.binary,
        "not_operator": rules.unary("argument"),
        "keyword_argument": rules.only("value"),
        "keyword_pattern": rules.only(1),
        "conditional_expression": rules.conditional(1, 0, 2),
        "block": rules.branch,
        "return_statement": rules.returned,
        "for_statement": rules.for_each("left", "right", scoped=False),
        "lambda": rules.lambda_(),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, notebook_code(source) if path.lower().endswith(".ipynb") else source)
        self._receiver: Expr | None = None
        """What the next parameter holds, if it is a method's first."""
        self._decorators: dict[int, list[str]] = {}
        """By the position of a function, as written."""
        self._class_body: Scope | None = None
        """That of the method whose parameters come next. Their defaults see its names."""
        self._inner_classes: dict[int, dict[str, Expr]] = {}
        """By the position of a class. The annotations of its methods see them."""
        lists = [found[2] for found in _ALL.finditer(self.source)] if b"__all__" in source else []
        self._all: list[str] | None = None
        if lists and None not in lists:
            listed = b"".join(lists).decode("utf-8", "replace")
            self.notes["all"] = self._all = re.findall(r"""["'](\w+)["']""", listed)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        each = self.definitions[position]
        if each.parent == FILE and self._all is not None:
            return each.name in self._all
        is_public = not each.name.startswith("_") or each.name.endswith("__")
        return is_public and (each.parent == FILE or self.rows[each.parent].exported)

    def doc(self, node: Node, body: Node | None) -> str | None:
        is_suite = body is not None and body.type in ("block", "module")
        first = body.named_child(0) if body and is_suite and body.named_child_count else None
        while first and first.type == "comment":
            first = first.next_named_sibling
        string = first.child(0) if first and first.type == "expression_statement" else None
        if not string or string.type != "string" or string.child_count < 3:
            return None
        return inspect.cleandoc(self.text(string.child(1)))[:MAX_DOC].strip() or None

    def leading_doc(self, root: Node) -> str | None:
        return self.doc(root, root)

    # Definitions

    def on_decorated_definition(self, node: Node, use: int) -> Expr:
        *decorators, inner = parts(node)
        position = len(self.definitions)
        outer = self.enter_block()
        self.scope.position = position if self.child(inner, "name") else outer.position
        for each in decorators:
            self.visit(self.child(each, 0), CALL)
        self.scope = outer
        if inner.type == "function_definition":
            self._read_function(inner, [self.text(each) for each in decorators])
        else:
            self.visit(inner)
        if len(self.definitions) > position:
            self.decorate(position, decorators)
        return NOTHING

    def on_function_definition(self, node: Node, use: int) -> Expr:
        return self._read_function(node, [])

    def _read_function(self, node: Node, decorators: list[str]) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name, body)
        definition = self.definitions[position]
        self._decorators[position] = decorators
        if fixture := fixtures.fixture_name(definition.name, decorators):
            self.aliases[outer.position, fixtures.FIXTURE + fixture] = self.definition(position)
        if definition.kind == "method":
            self._class_body = outer
            self.scope.parent = replace(outer, names=self._inner_classes.get(outer.position, {}))
            if "@classmethod" in decorators or definition.name in _CLASS_METHODS:
                self._receiver = outer.this
            elif "@staticmethod" in decorators:
                definition.flags |= STATIC
            else:
                self._receiver = self.instance(outer.this)
            if any(each.endswith("property") for each in decorators):
                definition.flags |= PROPERTY
        parameters, returns = self.child(node, "parameters"), self.child(node, "return_type")
        self.function(position, parameters, returns, body, self.child(node, "type_parameters"))
        if definition.kind == "method":  # Its body, which is read later, sees none of the class.
            self.scope.parent = outer.parent
            outer.names[definition.name] = self.definition(position)
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        receiver, self._receiver = self._receiver, None
        scope, around = self.scope, self.scope.parent
        around_defaults, self._class_body = self._class_body or around, None
        for each in parts(node):
            name = self.child(each, 0) if "parameter" in each.type else each
            if name is None or each.type.endswith("separator"):
                continue
            type = self.type(self.child(each, "type"))
            if name.type in _SPLATS:
                self.parameter(self.child(name, 0), type, collected=_SPLATS[name.type])
            elif receiver is not None:
                self.set_local(self.text(name), receiver, typed=True)
                self.rows[self.scope.position].parameters = 1
            else:
                scope.parent = around_defaults
                self.parameter(name, type, self.child(each, "value"))
                scope.parent = around
            receiver = None

    def untyped_parameter(self, function: Function, index: int, default: Expr) -> Expr:
        if function.position != FILE and default == NOTHING:
            name, parameter = self.definitions[function.position].name, function.parameters[index]
            decorators = self._decorators.get(function.position, [])
            if fixtures.takes_fixtures(self.path, name, decorators):
                if fixtures.is_given_otherwise(parameter, name, decorators):
                    return UNKNOWN
                around = self.definitions[function.position].parent
                return self.result(self.global_name(fixtures.FIXTURE + parameter, around, CALL))
        return super().untyped_parameter(function, index, default)

    def on_yield(self, node: Node, use: int) -> Expr:
        """What a fixture or a context manager yields is what its user gets."""
        value, function = self.visit(self.child(node, 0)), self.scope.function
        decorators = self._decorators.get(function.position, []) if function else []
        is_manager = any(each.endswith("contextmanager") for each in decorators)
        if function and (is_manager or fixtures.fixture_name("any", decorators)):
            function.results.append(value)
        return UNKNOWN

    def on_class_definition(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "class", name, body)
        if self.kind_at(outer.position) == "class":
            siblings = self._inner_classes.setdefault(outer.position, {})
            siblings[self.text(name)] = outer.names[self.text(name)] = self.definition(position)
        inner, self.scope = self.scope, self.scope.inner()
        inner.lookup = self.scope.lookup = FILE
        generics = self.type_parameters(self.child(node, "type_parameters"))
        self.definitions[position].type_parameters = generics
        if outer is self.top and (replaced := self.aliases.get((FILE, self.text(name)))):
            self.scope.names[self.text(name)] = replaced  # As in `class Command(Command)`.
        for each in parts(self.child(node, "superclasses")):
            if each.type == "keyword_argument":
                self.visit(each)
            else:
                self.base(each, position, TYPE if each.type == "subscript" else VALUE)
        self.scope.names.pop(self.text(name), None)
        # Between the class and what is around it lie its type parameters, and no other class.
        self.scope.parent = outer.parent if self.kind_at(outer.position) == "class" else outer
        inner.parent, self.scope = self.scope, inner
        self.visit(body)
        self.scope = outer
        return NOTHING

    def on_type_alias_statement(self, node: Node, use: int) -> Expr:
        outer, left = self.scope, self.child(self.child(node, "left"), 0)
        is_generic = left is not None and left.type == "generic_type"
        if name := self.child(left, 0) if is_generic else left:
            definition = self.definitions[self.define(node, "type", name)]
            generics = self.child(left, 1) if is_generic else None
            definition.type_parameters = self.type_parameters(generics)
            definition.type = self.type(self.child(node, "right"))
        self.scope = outer
        return NOTHING

    # Expressions

    def on_call(self, node: Node, use: int) -> Expr:
        function = node.child_by_field_name("function")
        arguments = node.child_by_field_name("arguments")
        if self.source.startswith(b"super(", node.start_byte) and self.text(function) == "super":
            self.visit(arguments)
            return self.super_of(self.scope.this)
        since = len(self.sites)
        callee = self.visit(function, CALL)
        if function and since == len(self.sites) and callee == self.content(self.scope.this):
            self.note(function, self.scope.this, "", CALL)  # `cls()`
        given = [arguments] if arguments and arguments.type != "argument_list" else parts(arguments)
        value = self.call(callee, given, since)
        if given and given[0].type == "string" and self.text(function) in IMPORTERS:
            return self.import_by_name(self.text(function), given) or value
        if len(given) == 2 and self.source.startswith(b"isinstance(", node.start_byte):
            tested = self.table[value][4] if self.table[value][0] == Op.CALL else UNKNOWN
            guard = self.guard(self.instance_of_any(tested))
            self.proofs[node.id] = [(self.text(given[0]), guard)], ()
        return value

    def argument(self, node: Node) -> tuple[str, Node | None]:
        if node.type != "keyword_argument":
            return "", node
        return self.text(node.child_by_field_name("name")), node.child_by_field_name("value")

    def on_dictionary(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return self.library("dict", UNKNOWN, UNKNOWN)

    def on_if_statement(self, node: Node, use: int) -> Expr:
        test, body = self.child(node, "condition"), self.child(node, "consequence")
        if test and body and self.source.endswith(b"TYPE_CHECKING", 0, test.end_byte):
            self.type_checking_until = max(self.type_checking_until, body.end_byte)
        _, if_true, if_false = self.condition(test)
        self.visit_branch(body, if_true)
        alternatives = node.children_by_field_name("alternative")
        for each in alternatives:
            self.visit_branch(each, if_false)
        if if_false and not alternatives and (last := self.child(body, -1)) and last.type in _EXITS:
            self.narrow(if_false)
        return NOTHING

    on_elif_clause = on_if_statement
