"""Ruby: constants are global, classes are open, and `require` searches the load path."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import DEFERRED, FILE, TYPES, Import, dotted
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.walker import all_ruled, parts
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import Value, space

_ROOT = "::"
_LITERAL = re.compile(r"""["']((?:#\{__dir__\})?[^"'#]+)["']""")
_EXPANDED = re.compile(r"""File\.expand_path\(["']([^"'#]+)["'], *(__dir__|__FILE__)\)""")
_MIXINS = ("include", "prepend", "extend")
_LOADERS = ("require", "require_relative", "load", "autoload")


class Extraction(NamespaceExtractor):
    grammar = "tree_sitter_ruby.language"
    comment_marker = b"#"
    defers = True
    tuple_patterns = ("left_assignment_list", "destructured_parameter")
    branches = ("if", "unless", "while", "until", "for", "rescue")
    decisions = (
        *("elsif", "when", "in_clause", "conditional", "if_modifier", "unless_modifier"),
        *("while_modifier", "until_modifier", "rescue_modifier"),
    )
    nests = ("case", "case_match")
    rules: ClassVar = {
        **all_ruled(rules.lambda_(), "block do_block lambda"),
        **all_ruled(rules.branch, "then else do"),
        **all_ruled(
            rules.parameter("name", default="value"), "optional_parameter keyword_parameter"
        ),
        **all_ruled(rules.parameter("name", collected="Array"), "splat_parameter"),
        **all_ruled(rules.parameter("name"), "block_parameter hash_splat_parameter"),
        "constant": rules.name,
        "self": rules.this,
        "nil": rules.nothing,
        "string": rules.template("String"),
        "integer": rules.literal("Integer"),
        "array": rules.collection("Array"),
        "parenthesized_statements": rules.through(-1),
        "element_reference": rules.subscript("object"),
        "binary": rules.binary,
        "superclass": rules.bases,
        "for": rules.for_each("pattern", "value", scoped=False),
    }

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return self.definitions[position].kind != "field" or self.rows[position].name[0].isupper()

    def on_class(self, node: Node, use: int) -> Expr:
        outer, named = self.scope, self.child(node, "name")
        if named is None:
            return self.descend(node)
        *owner, name = self.text(named).lstrip(":").split("::")
        self.visit(self.child(named, "scope"))
        last = self.child(named, "name") or named
        self.define(node, node.type, last, name=name, owner=".".join(owner))
        self.scope.parent = None  # No local is seen inside.
        self.visit_rest(node, named)
        self.scope = outer
        return NOTHING

    on_module = on_class

    def on_method(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name)
        self.scope.parent = None
        self.function(position, self.child(node, "parameters"), None, self.child(node, "body"))
        self.scope = outer
        return NOTHING

    on_singleton_method = on_method

    def on_body_statement(self, node: Node, use: int) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return values[-1] if values else NOTHING

    on_block_body = on_body_statement

    def on_return(self, node: Node, use: int) -> Expr:
        return rules.returned(self, self.child(node, 0) or node, use)

    def on_destructured_parameter(self, node: Node, use: int) -> Expr:
        return self.parameter(node)

    def on_exception_variable(self, node: Node, use: int) -> Expr:
        self.bind_pattern(node, UNKNOWN)
        return NOTHING

    def declare(self, name: Node, value: Expr, typed: bool = False) -> None:
        self.set_local(self.text(name), value)

    def on_assignment(self, node: Node, use: int) -> Expr:
        left, right = self.child(node, "left"), self.child(node, "right")
        if left is None:
            return self.descend(node)
        outer, name = self.scope, self.text(left)
        if left.type == "constant" and outer.shared:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self.define(node, kind, left, right)
            self.definitions[position].type = self.visit(right)
            self.scope = outer
            return self.definition(position)
        value = self.visit(right)
        if left.type == "identifier" and (scope := self.scope_of(name)):
            is_plain = node.type == "assignment"
            self.assign(scope, name, value if is_plain else self.either((scope.names[name], value)))
        elif left.type in ("identifier", "left_assignment_list"):
            self.bind_pattern(left, value)
        elif (
            left.type != "instance_variable"
            or (holder := self.this_position()) is None
            or not self.assign_member(holder, node, left, value)
        ):
            self.visit(left)
        return value

    on_operator_assignment = on_assignment

    def on_instance_variable(self, node: Node, use: int) -> Expr:
        return self.use_member(self.instance(self.scope.this), node, VALUE)

    def on_scope_resolution(self, node: Node, use: int) -> Expr:
        left = self.child(node, "scope")
        holder = self.visit(left) if left else self.global_name(_ROOT, FILE)
        return self.use_member(holder, self.child(node, "name"), use)

    def on_identifier(self, node: Node, use: int) -> Expr:
        """A name alone is a call unless it is a variable."""
        name = self.text(node)
        if scope := self.scope_of(name):
            return scope.names[name]
        if name == "new":
            return self._construct(node, self.scope.this)
        return self.result(self.use_name(node, CALL))

    def on_super(self, node: Node, use: int) -> Expr:
        if self.kind_at(self.scope.position) != "method":
            return UNKNOWN
        name = self.definitions[self.scope.position].name
        method = self.member(self.super_of(self.scope.this), name, CALL)
        self.note(node, method, "super", CALL)
        return self.result(method)

    def _construct(self, node: Node, type: Expr) -> Expr:
        if self.table[type][0] == Op.DEFINITION:
            self.note(node, type, "new", CALL)
        return self.constructed(type)

    def on_call(self, node: Node, use: int) -> Expr:
        receiver, method = self.child(node, "receiver"), self.child(node, "method")
        name, arguments = self.text(method), parts(self.child(node, "arguments"))
        if receiver is None and name in _MIXINS and self.kind_at(self.scope.position) in TYPES:
            self._mix_in(arguments)
            return NOTHING
        if receiver is None and name in _LOADERS and arguments:
            self._load(node, name, self.text(arguments[-1]))
        since = len(self.sites)
        if method is None or method.type == "super" or name == "new":
            made = self.visit_as(receiver, VALUE, CALL) if receiver else UNKNOWN
            value = self.constructed(made) if receiver else self.visit(method)
            self.arguments(UNKNOWN, arguments)
        elif receiver is None:
            callee = self.global_name(name, self.scope.lookup, CALL)
            self.note(method, callee, name, CALL)
            value = self.call(callee, arguments, since)
        else:
            value = self.call(self.use_member(self.visit(receiver), method, CALL), arguments, since)
        self.visit(self.child(node, "block"))
        return value

    def _mix_in(self, modules: list[Node]) -> None:
        """A mixin comes before the superclass, and may be defined inside the class."""
        definition = self.definitions[self.scope.position]
        earlier, definition.bases = definition.bases, ()
        for each in reversed(modules):
            self.base(each, self.scope.position)
        definition.bases = [*definition.bases, *earlier]

    def _load(self, node: Node, loader: str, written: str) -> None:
        flags = DEFERRED if loader == "autoload" else 0
        if found := _EXPANDED.fullmatch(written):
            path = ("./" if found[2] == "__dir__" else "_/") + found[1]
            self.add_import(node, join("", path), form="relative", flags=flags)
        elif found := _LITERAL.fullmatch(written):
            path = found[1].replace("#{__dir__}", ".")
            relative = loader == "require_relative" or path != found[1]
            self.add_import(node, path, form="relative" if relative else "", flags=flags)


class Resolution(NamespaceResolver):
    ecosystem = "ruby"
    open_types = True
    constructor_names = ("initialize",)

    def loads(self, entry: Import) -> bool:
        return True

    def target(self, file: int, entry: Import) -> Target:
        name, folder = entry.specifier, self.tree.folder(file)
        path = name if name.endswith((".rb", ".rake")) else f"{name}.rb"
        if entry.form == "relative":
            places = [join(folder, path)]
        elif name.startswith("."):
            places = [join(above, path) for above in reversed(list(upwards(folder)))]
        else:
            places = [join(root, path) for root in self._load_path(folder)]
            if path.startswith(f"{self.tree.root_name}/"):  # The root is a folder in `lib`.
                places.append(path.partition("/")[2])
        if found := self.tree.first_file(*places):
            return [found]
        if entry.form or name.startswith((".", "/")):
            return []
        name = name.removesuffix(".rb")
        return name if name.startswith("net/") else name.partition("/")[0]

    @remembered()
    def _load_path(self, folder: str) -> list[str]:
        above = list(upwards(folder))
        roots = [join(each, "lib") for each in above]
        roots += [each for each in above if name_of(each) in ("test", "spec")]
        for path, manifest in self.tree.manifests("ruby").items():
            roots += [join(folder_of(path), root) for root in manifest["roots"]]
        return [root for root in dict.fromkeys(roots) if self.tree.is_folder(root)]

    def lookup(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if name == _ROOT:
            return space("", file)
        unit, types = self.tree.unit(file), []
        while scope != FILE:
            if unit.definitions[scope].kind in TYPES:
                types.append(scope)
            scope = unit.definitions[scope].parent
        if name[0].isupper():  # A constant: through the lexical scopes, then the ancestors.
            for each in types:
                if found := self.in_type(unit.value(each), name, use):
                    return found
        found = self.member(unit.value(types[0]), name, use) if types else None
        if name[0].isupper():
            return found or self.find(file, name, VALUE)
        return found or self.in_scope(file, FILE, name, use)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        """A top-level method is there once its file is required."""
        if not (methods := self.exported(name)):
            return None
        targets = [self.target(file, entry) for entry in self.tree.unit(file).imports]
        required = {each for target in targets if not isinstance(target, str) for each in target}
        return self.closest(file, [method for method in methods if method.file in required])

    def in_type(self, holder: Value, name: str, use: int) -> Value | None:
        if name[0].isupper():
            qualified = dotted(self.prefix(holder.file, holder.position), name)
            if found := self.find(holder.file, qualified, TYPE):
                return found
        return super().in_type(holder, name, use)
