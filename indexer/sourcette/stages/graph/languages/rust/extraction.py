"""Rust's items and expressions."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, DECLARED, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import EVERYTHING, FILE, INHERIT, TYPES
from sourcette.stages.graph.languages.rust.macros import opened
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export, Extractor
from sourcette.stages.graph.parsing.walker import QUALIFIER, Rule, all_ruled, parts, skip
from sourcette.stages.graph.paths import name_of

AS_MODULE = "::"
"""Ends the name under which a module is bound: a function can have the same name."""
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')
_POINTERS = ("Box", "Rc", "Arc")
_function = rules.function(returns="return_type", type_parameters="type_parameters")
_generic = rules.generic("type", "type_arguments")


def _type(kind: str) -> Rule:
    return rules.type_definition(kind, type_parameters="type_parameters")


class Extraction(Extractor):
    grammar = "tree_sitter_rust.language"
    comment_marker = b"///"
    name_kinds = ("identifier", "field_identifier", "shorthand_field_identifier")
    tuple_patterns = ("tuple_pattern",)
    contextual = ("closure_expression",)
    branches = ("if_expression", "for_expression", "while_expression", "loop_expression")
    decisions = ("match_arm",)
    nests = ("match_expression",)
    rules: ClassVar = {
        **all_ruled(_type("struct"), "struct_item union_item"),
        **all_ruled(rules.variable("name", "type", "value"), "const_item static_item"),
        **all_ruled(rules.variable("pattern", "type", "value"), "let_declaration let_condition"),
        **all_ruled(rules.block, "if_expression while_expression"),
        **all_ruled(rules.as_type("type"), "reference_type pointer_type"),
        **all_ruled(rules.as_type("trait"), "dynamic_type abstract_type"),
        **all_ruled(rules.tuple_of, "tuple_type tuple_expression"),
        **all_ruled(rules.name, "crate super"),
        **all_ruled(
            skip,
            "attribute_item inner_attribute_item lifetime label visibility_modifier token_tree",
        ),
        "enum_item": _type("enum"),
        "trait_item": _type("trait"),
        "enum_variant": rules.enum_member(),
        "field_declaration": rules.variable("name", "type"),
        "parameter": rules.parameter("pattern", "type"),
        "string_literal": rules.literal("str"),
        "field_expression": rules.member("value", "field"),
        "call_expression": rules.call("function", "arguments"),
        "generic_function": rules.generic("function", "type_arguments"),
        "generic_type_with_turbofish": _generic,
        "struct_expression": rules.cast("name", "body"),
        "type_cast_expression": rules.cast("type", "value"),
        "index_expression": rules.subscript(0),
        "reference_expression": rules.through("value"),
        "parenthesized_expression": rules.through(),
        "await_expression": rules.awaited,
        "binary_expression": rules.binary,
        "closure_expression": rules.lambda_(returns="return_type"),
        "for_expression": rules.for_each("pattern", "value"),
        "block": rules.valued_block,
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, opened(source))
        self._impl: tuple[str, Expr] | None = None
        """The spelling of the type and the trait, while the items of an `impl` are read."""
        self._traits: list[tuple[int, str, Expr]] = []

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "pub" in modifiers

    def on_identifier(self, node: Node, use: int) -> Expr:
        if self.text(node) == "Self":
            return self.scope.this
        return self.use_name(node, max(use, TYPE) if node.type == "type_identifier" else use)

    on_type_identifier = on_identifier

    def on_self(self, node: Node, use: int) -> Expr:
        if self.source.startswith(b"::", node.end_byte):
            return self.use_name(node, VALUE)
        return self.instance(self.scope.this)

    def on_self_parameter(self, node: Node, use: int) -> Expr:
        if self.scope.position != FILE:
            self.rows[self.scope.position].parameters = 1
        return NOTHING

    def on_scoped_identifier(self, node: Node, use: int) -> Expr:
        path, name = self.child(node, "path"), self.child(node, "name")
        if path is None:
            return self.visit(name, use)
        if path.type == "identifier" and self.text(path) != "Self":
            holder = self.global_name(self.text(path), self.scope.lookup)
            local = self.scope_of(self.text(path))
            if local and self.table[local.names[self.text(path)]][0] in DECLARED:
                holder = local.names[self.text(path)]
            self.note(path, holder, self.text(path), TYPE if use >= TYPE else VALUE)
        else:
            holder = self.visit(path, QUALIFIER if use >= TYPE else VALUE)
        return self.use_member(holder, name, use)

    on_scoped_type_identifier = on_scoped_identifier

    def on_generic_type(self, node: Node, use: int) -> Expr:
        if self.text(self.child(node, "type")) not in _POINTERS:
            return _generic(self, node, use)
        return self.visit(self.child(self.child(node, "type_arguments"), 0), TYPE)

    def on_macro_invocation(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "macro"), CALL)
        return UNKNOWN

    def on_macro_definition(self, node: Node, use: int) -> Expr:
        outer = self.scope
        if name := self.child(node, "name"):
            self.define(node, "macro", name)
        self.scope = outer
        return NOTHING

    def on_trait_bounds(self, node: Node, use: int) -> Expr:
        if node.parent and node.parent.type == "trait_item":
            return rules.bases(self, node, use)
        return rules.intersection_type(self, node, use)

    def on_match_arm(self, node: Node, use: int) -> Expr:
        outer, pattern = self.enter_block(), self.child(node, "pattern")
        guard = self.child(pattern, "condition")
        for each in parts(pattern):
            self.visit(each) if each == guard else self.bind_pattern(each, UNKNOWN)
        value = self.visit(self.child(node, "value"))
        self.scope = outer
        return value

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        kind, type = pattern.type, self.child(pattern, "type")
        if kind == "scoped_identifier" or (
            kind == "identifier" and self.text(pattern)[0].isupper()
        ):
            self.visit(pattern)
        elif kind == "field_pattern":
            self.bind_pattern(parts(pattern)[-1], UNKNOWN)
        elif type:
            self.visit(type)
            for each in parts(pattern)[1:]:
                self.bind_pattern(each, UNKNOWN)
        else:
            super().bind_pattern(pattern, value, typed)

    def on_impl_item(self, node: Node, use: int) -> Expr:
        outer, type = self.enter_block(), self.child(node, "type")
        self.type_parameters(self.child(node, "type_parameters"))
        self.scope.this = self.visit(type, TYPE)
        trait = self.instance(self.visit_as(self.child(node, "trait"), TYPE, INHERIT))
        self.visit(self.child(node, "where_clause"))
        while type and (inner := self.child(type, "type")):
            type = inner
        spelled = self.text(type).replace("::", ".")
        spelled = spelled if spelled.replace(".", "").isidentifier() else "impl"
        if trait:
            self._traits.append((outer.position, spelled, trait))
        for each in parts(self.child(node, "body")):
            self._impl = spelled, trait
            self.visit(each)
        self._impl, self.scope = None, outer
        return NOTHING

    def on_function_item(self, node: Node, use: int) -> Expr:
        impl, self._impl = self._impl, None
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if impl is None or name is None:
            return _function(self, node, use)
        position = self.define(node, "function", name, body, owner=impl[0])
        self.definitions[position].receiver = self.instance(outer.this)
        self.definitions[position].bases = [impl[1]] if impl[1] else ()
        parameters, returns = self.child(node, "parameters"), self.child(node, "return_type")
        self.function(position, parameters, returns, body, self.child(node, "type_parameters"))
        self.visit(self.child(node, "where_clause"))
        self.scope = outer
        return NOTHING

    on_function_signature_item = on_function_item

    def on_type_item(self, node: Node, use: int) -> Expr:
        if self._impl:
            return self.type(self.child(node, "type"))
        return rules.type_alias("name", "type", "type_parameters")(self, node, use)

    def on_associated_type(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, "bounds"))

    def finish(self) -> None:
        for scope, name, trait in self._traits:
            position = self.positions.get((scope, name))
            if position is not None and self.kind_at(position) in TYPES:
                self.definitions[position].bases = [*self.definitions[position].bases, trait]

    def on_mod_item(self, node: Node, use: int) -> Expr:
        """Without a body, an import of the form "mod", whose name is any path attribute."""
        named = self.child(node, "name")
        name, path, above = self.text(named), "", node.prev_named_sibling
        if self.child(node, "body"):
            self.bind(name + AS_MODULE, self.definition(len(self.definitions)))
            return rules.namespace("name", "body")(self, node, use)
        while above and (above.type == "attribute_item" or above.is_extra):
            found = _PATH_ATTRIBUTE.match(self.text(above))
            path, above = found[1] if found else path, above.prev_named_sibling
        module = self.add_import(named or node, name.removeprefix("r#"), path, "mod")
        self.bind(name + AS_MODULE, module)
        return NOTHING

    def on_use_declaration(self, node: Node, use: int) -> Expr:
        if argument := self.child(node, "argument"):
            self._use(argument, [])
        return NOTHING

    def on_extern_crate_declaration(self, node: Node, use: int) -> Expr:
        if name := self.text(self.child(node, "name")):
            alias = self.text(self.child(node, "alias"))
            self.bind(alias or name, self.add_import(node, name, form="crate"))
        return NOTHING

    def _use(self, node: Node, path: list[str]) -> None:
        if node.type == "use_list":
            for each in parts(node):
                self._use(each, path)
            return
        is_glob, listed = node.type == "use_wildcard", self.child(node, "list")
        own = self.child(node, "path") if listed or node.type == "use_as_clause" else node
        path = path + re.findall(r"[\w#]+", self.text(own))
        if listed:
            self._use(listed, path)
        elif path:
            path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
            taken = self.add_import(node, "::".join(path), EVERYTHING if is_glob else "")
            if not is_glob:
                self.bind(self.text(self.child(node, "alias")) or path[-1], taken)
                self.note_import(self.child(own, "name") or own, taken)

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for entry in self.imports:
            if entry.form == "mod":
                yield f"mod {name_of(entry.name) or entry.specifier + '.rs'}", FILE, "file"
