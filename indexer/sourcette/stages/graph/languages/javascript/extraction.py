"""JavaScript's expressions and declarations.

A function or class that is a value is a definition if something gives it a name: a variable, a
field, an export, or a member of a named object or of a prototype.
"""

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
from sourcette.stages.graph.facts import FILE, IMPORT, LOCAL, PRIVATE, PROPERTY, VARIABLES
from sourcette.stages.graph.languages.javascript.bundlers import CONFIG_NAMES, aliases_in
from sourcette.stages.graph.languages.javascript.modules import EXPORT, WHOLE
from sourcette.stages.graph.languages.javascript.typescript import TYPE_RULES, TypeScript
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Function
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
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_WRAPPERS = ("memo", "forwardRef", "observer", "useCallback")
"""What these are given is, for a reader, what they return."""
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")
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


class Extraction(TypeScript):
    late_binding = True
    name_kinds = (
        *("identifier", "shorthand_property_identifier_pattern"),
        *("property_identifier", "private_property_identifier"),
    )
    decorator_kinds = ("decorator",)
    contextual = frozenset({*_FUNCTIONS, *_TRANSPARENT, "object", "array", "ternary_expression"})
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
        **all_ruled(skip, "jsx_text jsx_closing_element property_identifier statement_identifier"),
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
        self._named: dict[int, int] = {}
        """By the node id of a function that is a value, the position of its definition."""
        self._is_bundler_config = path.rpartition("/")[2] in CONFIG_NAMES
        self._object_names: dict[int, str] = {}
        self._asynchronous: set[int] = set()

    @property
    def is_typed(self) -> bool:
        return "typescript" in self.grammar

    def read(self, watched: bool = False) -> None:
        self.infers_parameters = not self.is_typed
        super().read(watched)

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
        is_function = value is node or value.type in _FUNCTIONS
        wanted = self.part(wanted, self.unquoted(key)) if is_function or value.child_count else 0
        owner = self._object_names.get(holder.id)
        in_variable = not self.scope.function and self.kind_at(self.scope.position) in VARIABLES
        if is_function and key.type == "property_identifier" and (owner is not None or in_variable):
            kind = "function" if owner == "" else "method"
            return self._named_function(node, key, value, kind, owner or "", wanted)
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

    def _assign_to_member(self, node: Node, left: Node, right: Node) -> Expr:
        name, holder = self.child(left, "property"), self.text(self.child(left, "object"))
        if name is None:
            return self.descend(node)
        if self.text(left) == "module.exports":
            return self._assign_to_module(node, right)
        if holder in _EXPORTS:
            self.is_module = True
            value = self.exported_value(node, right, self.text(name), name)
            self.aliases.setdefault((FILE, EXPORT + self.text(name)), value)
            return value
        owner = holder.removesuffix(".prototype")
        if right.type in _FUNCTIONS and owner.isidentifier() and owner != "this":
            wanted = self.part(self.visit(self.child(left, "object")), self.text(name))
            return self._named_function(node, name, right, "method", owner, wanted)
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
            self._object_names[right.id] = ""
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
        inner = self._unwrapped(value)
        if inner.type in ("identifier", "member_expression", "assignment_expression"):
            visited = self.visit(value)
            is_wrapped_name = inner != value and inner.type == "identifier"
            return self.name_here(self.text(inner)) if is_wrapped_name else visited
        if self.text(self.child(inner, "function")) == "require" or not self.scope.shared:
            return self.visit(value)
        own = self.child(inner, "name") if name_node is None else None
        return self._define_value(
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

    # Variables

    def on_variable_declarator(self, node: Node, use: int) -> Expr:
        name, value = self.child(node, "name"), self.child(node, "value")
        type = self.child(node, "type")
        if name is None:
            return self.descend(node)
        if value and self._is_loading(value):
            self._bind_imported(name, self.visit(value))
        elif value and name.type == "identifier":
            self._define_value(node, name, type, value)
        else:
            self.variable(node, name, type, value)
        return NOTHING

    def on_variable_declaration(self, node: Node, use: int) -> Expr:
        """What `var` declares in a block belongs to the function around it."""
        block = home = self.scope
        while home.parent and not home.parent.shared and home.parent.function is block.function:
            home = home.parent
        self.descend(node)
        for each in parts(node) if home is not block else ():
            if (name := self.text(self.child(each, "name"))) in block.names:
                home.names.setdefault(name, NOTHING)
                self.assign(home, name, block.names.pop(name))
        return NOTHING

    def _is_loading(self, value: Node) -> bool:
        starts = (b"require(", b"await import(")
        if not self.source.startswith(starts, value.start_byte):
            return False
        while value.type in ("member_expression", "await_expression"):
            value = value.named_children[0]
        return self.text(self.child(value, "function")) in ("require", "import")

    def _bind_imported(self, pattern: Node, module: Expr) -> None:
        """The names that take what `require` gives are imports, and not variables."""
        if self.table[module][0] == Op.AWAITED and self.imports:
            module = self.imported(len(self.imports) - 1)
        if pattern.type == "identifier":
            self.bind(self.text(pattern), module)
            self.note_import(pattern if self.table[module][0] == Op.IMPORT else None, module)
            return
        for each in parts(pattern):
            key, local = self.child(each, "key") or each, self.child(each, "value") or each
            if local.child_count or self.table[module][0] != Op.IMPORT:
                self._bind_property(each, module)
                continue
            whole = self.imports[self.table[module][1]]
            point = self.import_points[self.table[module][1]]
            taken = self.add_import(point, whole.specifier, self.text(key), whole.form, whole.flags)
            self.bind(self.text(local), taken)
            self.note(key, taken, self.text(key), IMPORT)

    def _define_value(
        self, node: Node, name: Node, type: Node | None, value: Node, spelled: str = ""
    ) -> Expr:
        """Read `name = value`, which defines a function, a class or a variable."""
        inner, outer, position = self._unwrapped(value), self.scope, len(self.definitions)
        if inner.type in _FUNCTIONS:
            self.define(node, "function", name, self.child(inner, "body"), name=spelled)
            self._named[inner.id] = position
            self._set_this(inner, position)
            self.visit_expecting(value, self.type(type))
        elif inner.type == "class":
            self.type(type)
            self._read_class(node, inner, name, spelled)
        elif outer.shared:
            kind = "field" if self.kind_at(outer.position) == "class" else "variable"
            self.define(node, kind, name, value, name=spelled)
            declared = self.type(type)
            given = self.visit_expecting(value, declared)
            self.definitions[position].type = declared or given
        else:
            if inner.type == "object":
                self._object_names[inner.id] = self.text(name)
            self.set_local(self.text(name), UNKNOWN)
            return self.variable(node, name, type, value)
        self.scope = outer
        return self.definition(position)

    def _unwrapped(self, value: Node) -> Node:
        """Look through brackets, casts, and calls such as `memo(...)`."""
        while True:
            if value.type in _TRANSPARENT:
                inner = self.child(value, 0)
            elif value.type == "call_expression":
                callee = self.text(self.child(value, "function"))[-20:].rpartition(".")[2]
                inner = self.child(self.child(value, "arguments"), 0)
                inner = inner if callee in _WRAPPERS else None
            else:
                return value
            if inner is None:
                return value
            value = inner

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        kind = pattern.type
        if kind == "object_pattern":
            for each in parts(pattern):
                self._bind_property(each, value)
        elif kind == "array_pattern":
            index = 0
            for each in pattern.children:
                index += each.type == ","
                if each.is_named and not each.is_extra:
                    is_rest = each.type == "rest_pattern"
                    self.bind_pattern(each, value if is_rest else self.part(value, str(index)))
        elif kind == "assignment_pattern":
            self._bind_with_default(pattern, value)
        elif kind == "rest_pattern" and (inner := self.child(pattern, 0)):
            self.bind_pattern(inner, value, typed)
        elif kind in self.name_kinds:
            self.declare(pattern, value, typed or (self.is_typed and value > NOTHING))

    def _bind_property(self, node: Node, whole: Expr) -> None:
        key = self.child(node, "key") or self.child(node, "left") or node
        if node.type == "rest_pattern":
            self.bind_pattern(node, whole)
            return
        if key.type == "computed_property_name":
            self.descend(key)
            value = self.part(whole, INDEXED)
        else:
            value = self.use_member(whole, key, VALUE, self.unquoted(key))
        if node.type == "object_assignment_pattern":
            self._bind_with_default(node, value)
        else:
            self.bind_pattern(self.child(node, "value") or node, value)

    def _bind_with_default(self, node: Node, value: Expr) -> None:
        self.visit_expecting(self.child(node, "right"), value)
        if left := self.child(node, "left"):
            self.bind_pattern(left, value)

    # Functions

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name, self.child(node, "body"))
        self._set_this(node, position)
        self.read_function(node, position)
        self.scope = outer
        return NOTHING

    on_generator_function_declaration = on_function_declaration

    def _set_this(self, function: Node, position: int) -> None:
        """In a plain function, `this` is known only if the function is a constructor."""
        definition = self.definitions[position]
        if function.type != "arrow_function" and definition.kind == "function":
            is_constructor = definition.name[:1].isupper() and not self.is_typed
            self.scope.this = self.definition(position) if is_constructor else UNKNOWN

    def on_arrow_function(self, node: Node, use: int) -> Expr:
        position, outer = self._named.pop(node.id, FILE), self.enter_block()
        if node.type != "arrow_function":
            self.scope.this = self.scope.this if position != FILE else UNKNOWN
            if node.type != "method_definition" and (own := self.text(self.child(node, "name"))):
                self.scope.names[own] = UNKNOWN if position == FILE else self.definition(position)
        value = self.read_function(node, position)
        self.scope = outer
        return value

    on_function_expression = on_generator_function = on_arrow_function

    def _named_function(
        self, node: Node, name: Node, function: Node, kind: str, owner: str, wanted: Expr
    ) -> Expr:
        """Read a function that is a member of an object."""
        outer = self.scope
        this = self.name_here(owner) if owner else UNKNOWN
        if not owner and self.kind_at(outer.position) in VARIABLES:
            this = self.definition(outer.position)
        position = self.define(node, kind, name, self.child(function, "body"), owner=owner)
        if function.type != "arrow_function":
            self.scope.this = this
        self._named[function.id] = position
        self._mark_accessor(function, position)
        self.visit_expecting(function, wanted)
        self.scope = outer
        return self.definition(position)

    def read_function(self, node: Node, position: int) -> Expr:
        if self.source.startswith(b"async", node.start_byte) or (
            node.type == "method_definition" and has_token(node, "async")
        ):
            self._asynchronous.add((self.child(node, "body") or node).id)
        return super().read_function(node, position)

    def inferred_result(self, function: Function, body: Node) -> Expr:
        result = super().inferred_result(function, body)
        if body.id in self._asynchronous:
            return self.library("Promise", self.awaited(result))
        return result

    def parameters(self, node: Node) -> None:
        for each in [node] if node.type == "identifier" else parts(node):
            if each.type in ("required_parameter", "optional_parameter"):
                self._typed_parameter(each)
            elif each.type == "assignment_pattern":
                self.parameter(self.child(each, "left"), default=self.child(each, "right"))
            else:
                self.parameter(each, collected="Array" if each.type == "rest_pattern" else "")

    def _typed_parameter(self, node: Node) -> None:
        pattern, default = self.child(node, "pattern"), self.child(node, "value")
        type = self.type(self.child(node, "type"))
        for each in node.children_by_field_name("decorator"):
            self.visit(each)
        if pattern is None or pattern.type == "this":
            self.scope.this = type
        elif pattern.type == "rest_pattern":
            self.parameter(pattern, self.projection(type, INDEXED), collected="Array")
        else:
            value = self.parameter(pattern, type, default, optional=node.type[0] == "o")
            holder = self.this_position()
            is_field = has_token(node, "accessibility_modifier", "readonly")
            if is_field and holder is not None and pattern.type == "identifier":
                self.add_variable(node, "field", pattern, value, body=default, within=holder)

    def untyped_parameter(self, function: Function, index: int, default: Expr) -> Expr:
        value = super().untyped_parameter(function, index, default)
        return value or (default if self.is_typed and default != NOTHING else UNKNOWN)

    # Classes

    def on_class_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            self.enter_block()
            self.scope.this = UNKNOWN
            self.descend(node)
            self.scope = outer
            return UNKNOWN
        position = self._read_class(node, node, name)
        self.scope = outer
        return self.definition(position)

    on_abstract_class_declaration = on_class = on_class_declaration

    def _read_class(self, node: Node, literal: Node, name: Node, spelled: str = "") -> int:
        generics, own = self.child(literal, "type_parameters"), self.child(literal, "name")
        position = self.define(node, "class", name, self.child(literal, "body"), name=spelled)
        if own and own != name:
            self.scope.names[self.text(own)] = self.definition(position)
        self.definitions[position].type_parameters = self.type_parameters(generics)
        self.visit_rest(literal, own, generics)
        return position

    def on_class_heritage(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "implements_clause":
                self.visit(each)
                continue
            named = self.child(each, "value") if each.type == "extends_clause" else each
            base = self.base(named, use=VALUE)
            types = self.child(each, "type_arguments") if each.type == "extends_clause" else None
            base = self.applied(base, [self.type(one) for one in parts(types)])
            if self.scope.shared and self.kind_at(self.scope.position) == "class":
                definition = self.definitions[self.scope.position]
                definition.bases = [*definition.bases[:-1], self.instance(base)]
        return NOTHING

    def on_class_body(self, node: Node, use: int) -> Expr:
        decorators: list[Node] = []
        for each in parts(node):
            if each.type == "decorator":
                decorators.append(each)
                continue
            position = len(self.definitions)
            self.visit(each)
            if decorators and len(self.definitions) > position:
                self.visit_decorators(position, decorators)
            decorators = []
        return NOTHING

    def on_method_definition(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if not outer.shared or name is None or (node.parent and node.parent.type == "object"):
            return self.on_arrow_function(node, use)
        position = self.define(node, "function", name, self.child(node, "body"))
        self._mark_accessor(node, position)
        for each in (*node.children_by_field_name("decorator"), *name.named_children):
            self.visit(each)
        self.read_function(node, position)
        if has_token(node, "set") and self.definitions[position].parameter_types:
            self.definitions[position].type = self.definitions[position].parameter_types[0]
        self.scope = outer
        return NOTHING

    def _mark_accessor(self, node: Node, position: int) -> None:
        if node.type == "method_definition" and has_token(node, "get", "set"):
            self.definitions[position].flags |= PROPERTY

    def on_public_field_definition(self, node: Node, use: int) -> Expr:
        name = self.child(node, "name") or self.child(node, "property")
        type, value = self.child(node, "type"), self.child(node, "value")
        position = len(self.definitions)
        if name is None or name.type not in self.name_kinds or not self.scope.shared:
            return self.descend(node)
        if value:
            self._define_value(node, name, type, value)
        else:
            self.variable(node, name, type)
        if decorators := node.children_by_field_name("decorator"):
            self.visit_decorators(position, decorators)
        return NOTHING

    on_field_definition = on_public_field_definition
