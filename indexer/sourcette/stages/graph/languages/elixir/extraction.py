"""What an Elixir file defines and uses. A bare name is a variable, so none needs following."""

import inspect
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE, INHERIT, PRIVATE, dotted
from sourcette.stages.graph.languages.elixir import syntax
from sourcette.stages.graph.languages.elixir.directives import DIRECTIVES, Directives
from sourcette.stages.graph.languages.elixir.syntax import arguments_of, left_of, operator_of
from sourcette.stages.graph.parsing.comments import MAX_DOC
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.walker import parts

_MODULES = {"defmodule": "module", "defprotocol": "interface", "defimpl": "module"}
_FUNCTIONS = {
    **dict.fromkeys(("def", "defp", "defdelegate"), "function"),
    **dict.fromkeys(("defmacro", "defmacrop", "defguard", "defguardp"), "macro"),
}
_TYPES = ("type", "typep", "opaque")
_SPECIFICATIONS = ("spec", "callback", "macrocallback")
_RESERVED_NAMES = """after_compile before_compile behaviour compile deprecated derive describetag
dialyzer enforce_keys external_resource file impl moduletag on_definition on_load
optional_callbacks tag typedoc vsn"""
_RESERVED = frozenset(_RESERVED_NAMES.split())
_BRANCHES = ("if", "unless", "for", "with")
_CHOICES = ("case", "cond", "receive", "try")


def module_key(name: str) -> str:
    return f"module {name}"


def prefix_key(name: str) -> str:
    return f"prefix {name}"


class Extraction(Directives):
    grammar = "tree_sitter_elixir.language"
    comment_marker = b"#"

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._functions: dict[tuple[int, str, int], int] = {}
        """By module, name and arity. All the clauses of a function are one definition."""
        self._attributes: dict[tuple[int, str], int] = {}
        self._next_doc: str | None = None
        self._next_decorators: list[Node] = []

    def exports(self) -> Iterator[Export]:
        prefixes: set[str] = set()
        for position, each in enumerate(self.definitions):
            if each.kind in _MODULES.values():
                yield module_key(each.qualified_name), position, each.kind
                names = each.qualified_name.split(".")
                prefixes.update(dotted(*names[:count]) for count in range(1, len(names)))
            elif not each.flags & PRIVATE:
                yield keys.top_name(each.name), position, each.kind
        yield from ((prefix_key(each), FILE, "file") for each in sorted(prefixes))

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return True

    def _make_private(self, position: int) -> None:
        self.definitions[position].flags |= PRIVATE
        self.rows[position].exported = False

    # Expressions

    def on_do_block(self, node: Node, use: int) -> Expr:
        around = self.around
        self.descend(node, use)
        self.around = around
        return UNKNOWN

    on_else_block = on_do_block

    def on_stab_clause(self, node: Node, use: int) -> Expr:
        before = node.prev_named_sibling
        while before is not None and before.is_extra:
            before = before.prev_named_sibling
        self.scope.measures.complexity += before is not None
        return self.on_do_block(node, use)

    def on_alias(self, node: Node, use: int) -> Expr:
        return self.use_module(node, TYPE if use == TYPE else VALUE)

    def on_dot(self, node: Node, use: int) -> Expr:
        return self.on_alias(node, use) or self.visit(self.child(node, "left"))

    def on_struct(self, node: Node, use: int) -> Expr:
        name = self.child(node, 0)
        return self.use_module(name, VALUE) or self.descend(node)

    def on_identifier(self, node: Node, use: int) -> Expr:
        if use == TYPE:
            self._use_function(node, 0, TYPE)
        return UNKNOWN

    def on_binary_operator(self, node: Node, use: int) -> Expr:
        operator, right = operator_of(node), self.child(node, "right")
        left = self.child(node, "left")
        self.scope.measures.complexity += operator in ("and", "or", "&&", "||")
        if not (use == TYPE and operator == "::" and left and left.type == "identifier"):
            self.visit(left, use)
        if operator == "|>" and right and right.type == "call":
            return self.on_call(right, use, piped=1)
        if operator == "|>" and right and right.type == "identifier":
            self._use_function(right, 1, CALL)
            return UNKNOWN
        self.visit(right, use)
        return UNKNOWN

    def on_unary_operator(self, node: Node, use: int) -> Expr:
        operator, operand = operator_of(node), self.child(node, "operand")
        if operator == "@" and operand:
            self._attribute(node, operand)
            return UNKNOWN
        if operator == "&" and operand and operator_of(operand) == "/":
            function, arity = left_of(operand, "/"), self.text(self.child(operand, "right"))
            is_name = function.type == "identifier" or (
                function.type == "call" and not syntax.has_parentheses(function)
            )
            if is_name and arity.isdecimal():
                self._use_function(self.child(function, "target") or function, int(arity), VALUE)
                return UNKNOWN
        return self.descend(node, use)

    def on_call(self, node: Node, use: int, piped: int = 0) -> Expr:
        target = self.child(node, "target")
        name = self.text(target) if target and target.type == "identifier" else ""
        if name in _MODULES and arguments_of(node):
            self._module(name, node)
        elif name in _FUNCTIONS and arguments_of(node):
            self._function(name, node)
        elif name in DIRECTIVES and arguments_of(node):
            self.directive(name, node)
        elif target:
            self._use_function(target, syntax.arity_of(node) + piped, TYPE if use == TYPE else CALL)
            self._arguments(name, node, target, use)
        return UNKNOWN

    def _arguments(self, name: str, call: Node, target: Node, use: int) -> None:
        around, measures = self.around, self.scope.measures
        if name in ("quote", "unquote", "unquote_splicing"):
            self.around = around._replace(is_quoted=name == "quote")
        nests = name in _BRANCHES or name in _CHOICES
        measures.complexity += name in _BRANCHES
        measures.depth += nests
        measures.nesting = max(measures.nesting, measures.depth)
        self.visit_rest(call, target, use=use)
        measures.depth -= nests
        self.around = around

    def _use_function(self, target: Node, arity: int, kind: int) -> None:
        """Record a use of `name` or `Module.name`. Types are a name space of their own."""
        name = self.child(target, "right") if target.type == "dot" else target
        key = f"{self.text(name)}/{arity}"
        if target.type == "dot":
            left = self.child(target, "left")
            module = self.use_module(left, TYPE if kind == TYPE else VALUE)
            if module and name:
                meant = self.member(module, key, TYPE if kind == TYPE else CALL)
                self.note(name, meant, self.text(name), kind)
            elif not module:
                self.visit(left)
        elif target.type != "identifier":
            self.visit(target)
        elif not self.around.is_quoted:
            own = self.definition(self.around.module)
            meant = self.member(own, key, TYPE) if kind == TYPE else self.in_force(key, own)
            self.note(target, meant, self.text(target), kind)

    # Definitions

    def _module(self, form: str, call: Node) -> None:
        name, outer = arguments_of(call)[0], self.scope
        full = "" if self.around.is_quoted else self._defined_name(form, name, call)
        around = self.around
        if not full:
            self.around = around._replace(is_quoted=True)  # Its name is computed.
            self.descend(call)
            self.around = around
            return
        short, body = full.rpartition(".")[2], syntax.block_of(call)
        position = self.define(call, _MODULES[form], name, body, name=short, within=around.module)
        self.definitions[position].qualified_name = self.rows[position].qualified_name = full
        if form == "defimpl":
            self.definitions[position].bases = [self.use_module(name, INHERIT)]
        for each in arguments_of(call)[1:]:
            is_body = "do" in self.options(call)
            self.around = around._replace(module=position) if is_body else around
            self.visit(each)
        self.around = around._replace(module=position)
        self.visit(body)
        self.scope, self.around = outer, around

    def _defined_name(self, form: str, name: Node, call: Node) -> str:
        """Return a new module's full name. One inside another also becomes an alias there."""
        if form == "defimpl":
            types, protocol = self.options(call).get("for"), self.full_name(name)
            first = self.child(types, 0) if types and types.type == "list" else types
            implementer = self.full_name(first) if types else self.module_name()
            return protocol and implementer and dotted(protocol, implementer)
        written = self.text(name)
        if name.type != "alias" or not self.module_name() or written.startswith("Elixir."):
            return self.full_name(name)
        first_name = written.partition(".")[0]
        self.add_alias(first_name, dotted(self.module_name(), first_name))
        return dotted(self.module_name(), written)

    def _function(self, form: str, call: Node) -> None:
        first, *rest = arguments_of(call)
        head, outer, around = left_of(first, "when"), self.scope, self.around
        name, parameters = self.child(head, "target") or head, arguments_of(head)
        if name.type == "identifier" and around.module != FILE and not around.is_quoted:
            self._clause(form, call, name, parameters)
            self.around = around._replace(function=self.text(name))
        self._next_doc, self._next_decorators = None, []
        while first != head:
            self.visit(self.child(first, "right"))
            first = self.child(first, "left") or head
        for each in [*parameters, *rest, syntax.block_of(call)]:
            if each is not None and not (form == "defdelegate" and each in rest):
                self.visit(each)
        if form == "defdelegate":
            options = self.options(call)
            other = self.text(options.get("as"))[1:] or self.text(name)
            if module := self.use_module(options.get("to"), VALUE):
                meant = self.member(module, f"{other}/{len(parameters)}", CALL)
                self.note(options.get("as", name), meant, other, CALL)
        self.scope, self.around = outer, around

    def _clause(self, form: str, call: Node, name: Node, parameters: list[Node]) -> None:
        """Enter the scope of a clause's function, and define that if this is its first."""
        key = self.around.module, self.text(name), len(parameters)
        body = syntax.block_of(call) or next(iter(arguments_of(call)[1:]), None)
        if (position := self._functions.get(key)) is not None:
            row, self.scope = self.rows[position], self.scope.inner()
            self.scope.position, self.scope.measures = position, self.measures[position]
            self.scope.measures.complexity += 1
            row.end_line = call.end_point[0] + 1
            row.digest = keys.digest_of(b"%d %b" % (row.digest, self.whole_text(call, body)))
            return
        position = self._functions[key] = self.define(call, "macro", name, body, within=key[0])
        definition, row = self.definitions[position], self.rows[position]
        definition.kind = row.kind = _FUNCTIONS[form]  # `define` would take it for a method.
        definition.parameters = [""] * len(parameters)
        definition.required = sum(operator_of(each) != "\\\\" for each in parameters)
        row.parameters, row.doc = len(parameters), self._next_doc or row.doc
        row.signature = row.signature.removesuffix(",")
        if self._next_decorators:
            self.decorate(position, self._next_decorators)
        if form.endswith("p"):
            self._make_private(position)

    # Attributes

    def _attribute(self, node: Node, operand: Node) -> None:
        name_node = self.child(operand, "target") or operand
        name, values, module = self.text(name_node), arguments_of(operand), self.around.module
        is_own = module != FILE and not self.around.is_quoted
        if name_node.type != "identifier":
            self.visit(operand)
        elif not values:
            if is_own and (position := self._attributes.get((module, name))) is not None:
                self.note(name_node, self.definition(position), name, VALUE)
        elif name == "doc":
            self._next_doc = self._prose(values[0]) or self._next_doc
        elif name == "moduledoc" and is_own:
            self.rows[module].doc = self._prose(values[0]) or self.rows[module].doc
            self.file_doc = self.file_doc or self.rows[module].doc
        elif name in _TYPES or name in _SPECIFICATIONS:
            self._specification(node, name, values[0], is_own)
        elif name == "behaviour" and is_own:
            self.use_module(values[0], INHERIT)
        elif name in _RESERVED or not is_own:
            self._next_decorators += [node] if name == "impl" else []
            self.visit(values[0])
        else:
            outer = self.scope
            position = self.define(node, "field", name_node, values[0], within=module)
            self._make_private(position)
            self.visit(values[0])
            self._attributes[module, name], self.scope = position, outer

    def _prose(self, node: Node) -> str:
        pieces = parts(node) if node.type in ("string", "sigil") else []
        text = "".join(self.text(each) for each in pieces if each.type != "sigil_name")
        return inspect.cleandoc(text).strip()[:MAX_DOC]

    def _specification(self, node: Node, form: str, written: Node, is_own: bool) -> None:
        """Read `name(parameters) :: result`, which defines a type or describes a function."""
        outer, typed = self.scope, left_of(written, "when")
        head, result = left_of(typed, "::"), self.child(typed, "right")
        name = self.child(head, "target") or head
        if form in _TYPES and is_own and name.type == "identifier":
            position = self.define(node, "type", name, result, within=self.around.module)
            self.definitions[position].required = count = len(arguments_of(head))
            self.definitions[position].parameters = [""] * count
            if form == "typep":
                self._make_private(position)
        else:
            for each in arguments_of(head):
                self.visit(each, TYPE)
        self.visit(result, TYPE)
        if typed != written:
            self.visit(self.child(written, "right"), TYPE)
        if form != "spec":
            self._next_doc = None
        self.scope = outer
