"""PHP: `use` goes through Composer's autoloading, `require` through paths."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import DEFERRED, FILE, Import, dotted
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.walker import Kind, all_ruled, parts, skip
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import UNBOUND, Value, space

_ROOT = "\\"
_INCLUDED = re.compile(
    r"""\(*(?:(?P<up>(?:\\?dirname\()*)(?P<start>__DIR__|__FILE__)(?:,(?P<levels>\d))?\)*\.)?"""
    r"""["'](?P<path>[^"'$]+)["']\)*"""
)


class Extraction(NamespaceExtractor):
    """Variables are local names that keep their `$`. Those of a file are no definitions."""

    grammar = "tree_sitter_php.language_php"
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
    rules: ClassVar = {
        **all_ruled(
            rules.function(returns="return_type"), "function_definition method_declaration"
        ),
        **all_ruled(rules.lambda_(returns="return_type"), "anonymous_function arrow_function"),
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
        "simple_parameter": rules.parameter("name", "type", "default_value"),
        "variadic_parameter": rules.parameter("name", "type", collected="array"),
        "null": rules.nothing,
        "function_call_expression": rules.call("function", "arguments"),
        "scoped_call_expression": rules.method_call("scope", "name", "arguments"),
        "class_constant_access_expression": rules.member(0, 1),
        "object_creation_expression": rules.construct(0, Kind("arguments")),
        "subscript_expression": rules.subscript(0),
        "parenthesized_expression": rules.through(),
        "binary_expression": rules.binary,
        "compound_statement": rules.branch,
        "return_statement": rules.returned,
        "catch_clause": rules.variable("name", "type"),
    }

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
        is_visible = scope and (not scope.shared or not self.scope.function)
        return scope.names[name] if scope and is_visible else UNKNOWN

    def on_qualified_name(self, node: Node, use: int) -> Expr:
        first, *rest = "".join(self.text(node).split()).split("\\")
        holder = self.global_name(first or _ROOT, self.scope.lookup)
        for name in rest[:-1]:
            holder = self.member(holder, name)
        return self.use_member(holder, self.child(node, -1), use)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        return self.text(self.child(node, "name")), self.child(node, -1)

    def on_attribute(self, node: Node, use: int) -> Expr:
        self.type(self.child(node, 0))
        self.arguments(UNKNOWN, parts(self.child(node, "parameters")))
        return NOTHING

    def on_scoped_property_access_expression(self, node: Node, use: int) -> Expr:
        name = self.child(self.child(node, "name"), 0)
        return self.use_member(self.visit(self.child(node, "scope")), name, use)

    def declare(self, name: Node, value: Expr, typed: bool = False) -> None:
        variable = self.text(name)
        if variable in self.scope.names and not typed:
            self.assign(self.scope, variable, value)
        else:
            self.set_local(variable, value, typed)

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

    def on_foreach_statement(self, node: Node, use: int) -> Expr:
        items, pattern = self.child(node, 0), self.child(node, 1)
        element = self.element_of(self.visit(items))
        if pattern:
            self.bind_pattern(pattern, UNKNOWN if pattern.type == "pair" else element)
        self.visit_rest(node, items, pattern)
        return NOTHING

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "property_element":
                name = self.child(self.child(each, "name"), 0)
                self.variable(
                    node, name, self.child(node, "type"), self.child(each, "default_value")
                )
        return self.visit(self.child(node, "attributes"))

    def on_property_promotion_parameter(self, node: Node, use: int) -> Expr:
        value = self.rules["simple_parameter"](self, node, use)
        name, position = self.child(self.child(node, "name"), 0), self.this_position()
        if name and position is not None:
            default = self.child(node, "default_value")
            self.add_variable(node, "field", name, value, body=default, within=position)
        return NOTHING

    def on_use_declaration(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type in ("name", "qualified_name"):
                self.base(each)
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


class Resolution(NamespaceResolver):
    ecosystem = "php"
    constructor_names = ("__construct",)

    def loads(self, entry: Import) -> bool:
        return entry.form == "include"

    def target(self, file: int, entry: Import) -> Target:
        folder, name = self.tree.folder(file), entry.specifier
        if entry.form == "include":  # A bare path is also looked for where the entry script is.
            starts = [folder] if name.startswith(".") else upwards(folder)
            found = self.tree.first_file(*(join(start, name) for start in starts))
            return [found] if found else []
        for prefix, root in self._autoloads(folder):
            path = name.removeprefix(prefix).replace("\\", "/") + ".php"
            if name.startswith(prefix) and (found := self.tree.file(join(root, path))):
                return [found]
        qualified = name.replace("\\", ".")
        if values := self.exported(qualified):
            nearest = self.closest(file, values) or UNBOUND
            return [each.file for each in (values if nearest == UNBOUND else [nearest])]
        ours = self.is_namespace(qualified) or self.files_in(qualified.rpartition(".")[0])
        return [] if ours else name.rpartition("\\")[0] or name

    @remembered()
    def _autoloads(self, folder: str) -> list[tuple[str, str]]:
        """Return each prefix with its folder: the nearest package's first, then the longest."""
        above = set(upwards(folder))
        found = [
            (folder_of(path) not in above, -len(prefix), prefix, join(folder_of(path), root))
            for path, manifest in self.tree.manifests("php", "composer.json").items()
            for prefix, root in manifest["autoload"]
        ]
        return [row[2:] for row in sorted(found, key=lambda row: row[:2])]

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self.find(file, entry.specifier.replace("\\", "."), use)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if name == _ROOT:
            return space("", file)
        found = self.find(file, dotted(self.prefix(file, scope), name), use)
        # Only functions and constants fall back to the global namespace.
        if found or scope == FILE or use == CALL:
            return found
        fallback = self.find(file, name, use)
        return UNBOUND if fallback and fallback.kind != "variable" else None
