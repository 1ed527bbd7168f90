"""Go: a package is a folder, and an import path is found through modules."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import ELEMENT, KEY, NOTHING, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import EVERYTHING, FILE, Import
from sourcette.stages.graph.manifests.formats import prefixes
from sourcette.stages.graph.manifests.go import is_standard
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export, Extractor
from sourcette.stages.graph.parsing.walker import all_ruled, parts
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import MODULE, TUPLE, Value, external, space

_IGNORED = re.compile(rb"^//(?:go:build| \+build) ignore\b(?! *\|)", re.M)
_TYPE_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_call = rules.call("function", "arguments", "type_arguments")


class Extraction(Extractor):
    grammar = "tree_sitter_go.language"
    implicit_interfaces = True
    name_kinds = ("identifier", "field_identifier")
    branches = ("if_statement", "for_statement")
    decisions = ("expression_case", "type_case", "communication_case")
    nests = ("expression_switch_statement", "type_switch_statement", "select_statement")
    rules: ClassVar = {
        **all_ruled(rules.name, "identifier package_identifier"),
        **all_ruled(rules.literal("string"), "interpreted_string_literal raw_string_literal"),
        **all_ruled(rules.as_type(), "pointer_type parenthesized_type"),
        **all_ruled(rules.through(), "parenthesized_expression literal_element"),
        **all_ruled(
            rules.container_type("_slice_", "element"),
            "slice_type array_type implicit_length_array_type",
        ),
        **all_ruled(
            rules.block,
            "block if_statement for_statement expression_switch_statement expression_case"
            " type_case default_case communication_case",
        ),
        "type_identifier": rules.type_name,
        "nil": rules.nothing,
        "selector_expression": rules.member("operand", "field"),
        "qualified_type": rules.member("package", "name"),
        "generic_type": rules.generic("type", "type_arguments"),
        "type_elem": rules.union_type,
        "map_type": rules.container_type("_map_", "key", "value"),
        "channel_type": rules.container_type("_slice_", "value"),
        "function_type": rules.lambda_(returns="result", body=None),
        "func_literal": rules.lambda_(returns="result"),
        "function_declaration": rules.function(returns="result", type_parameters="type_parameters"),
        "type_alias": rules.type_alias("name", "type"),
        "type_assertion_expression": rules.cast("type", "operand"),
        "type_conversion_expression": rules.cast("type", "operand"),
        "index_expression": rules.subscript("operand"),
        "unary_expression": rules.unary("operand"),
        "binary_expression": rules.binary,
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._package, self._is_built = "", False

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return self.definitions[position].name[:1].isupper()

    def on_package_clause(self, node: Node, use: int) -> Expr:
        self.notes["package"] = self._package = self.text(self.child(node, 0))
        self.file_signature = f"package {self._package}"
        self._is_built = not _IGNORED.search(self.source, 0, node.start_byte)
        return NOTHING

    def on_import_spec(self, node: Node, use: int) -> Expr:
        path, alias = self.text(self.child(node, "path"))[1:-1], self.text(self.child(node, "name"))
        package = self.add_import(node, path, EVERYTHING if alias == "." else "", alias)
        if alias not in ("", ".", "_"):
            self.bind(alias, package)
        return NOTHING

    def on_type_spec(self, node: Node, use: int) -> Expr:
        outer, name, type = self.scope, self.child(node, "name"), self.child(node, "type")
        if name is None or type is None:
            return self.descend(node)
        kind = _TYPE_KINDS.get(type.type, "type")
        definition = self.definitions[self.define(node, kind, name)]
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        if kind == "type":
            self.scope.shared = False
            definition.type = self.type(type)
        else:
            self._read_members(type)
        self.scope = outer
        return NOTHING

    def _read_members(self, type: Node) -> None:
        for each in parts(self.child(type, "field_declaration_list") or type):
            declared, name = self.child(each, "type"), self.child(each, "name")
            if each.type == "method_elem":
                rules.function(returns="result")(self, each, TYPE)
            elif each.type == "type_elem":
                rules.bases(self, each, TYPE) if each.named_child_count == 1 else self.type(each)
            elif name:
                value = self.variable(each, name, declared)
                for other in each.children_by_field_name("name")[1:]:
                    self.declare(other, value)
            elif declared:  # An embedded type, which is also a field of its own name.
                named = self.child(declared, "type") or declared
                self.declare(self.child(named, "name") or named, self.instance(self.base(declared)))

    def on_struct_type(self, node: Node, use: int) -> Expr:
        members: dict[str, Expr] = {}
        for each in parts(self.child(node, "field_declaration_list")):
            type = self.type(self.child(each, "type"))
            members |= {self.text(name): type for name in each.children_by_field_name("name")}
        return self.record(members)

    def on_method_elem(self, node: Node, use: int) -> Expr:
        return rules.lambda_(returns="result", body=None)(self, node, use)

    def on_method_declaration(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        receiver = self.child(self.child(node, "receiver"), 0)
        type = self.child(receiver, "type")
        if name is None or type is None:
            return self.descend(node)
        owner, _, generics = self.text(type).strip("*() ").rstrip("]").partition("[")
        position = self.define(node, "function", name, body, owner=owner)
        for each in re.findall(r"\w+", generics):
            self.scope.names[each] = self.type_parameter(each)
        self.definitions[position].receiver = self.type(type)
        if variable := self.child(receiver, "name"):
            self.declare(variable, self.definitions[position].receiver)
        self.function(position, self.child(node, "parameters"), self.child(node, "result"), body)
        self.scope = outer
        return NOTHING

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        for count, name in enumerate(node.children_by_field_name("name")):
            yield self.text(name), [] if count else node.children_by_field_name("type")

    def parameters(self, node: Node) -> None:
        """The names are bound last, as one may hide the package of a later type."""
        typed = [(each, self.type(self.child(each, "type"))) for each in parts(node)]
        for each, type in typed:
            collected = "_slice_" if each.type.startswith("variadic") else ""
            names: Sequence[Node | None] = each.children_by_field_name("name")
            for name in names or [None]:
                self.parameter(name, type, collected=collected)

    def on_parameter_list(self, node: Node, use: int) -> Expr:
        """This is a list of results, which may have names."""
        types = []
        for each in parts(node):
            type, names = self.type(self.child(each, "type")), each.children_by_field_name("name")
            types += [type] * max(1, len(names))
            for name in names:
                self.declare(name, type)
        return types[0] if len(types) == 1 else self.tuple_of(types)

    def on_var_spec(self, node: Node, use: int) -> Expr:
        left, type = self.child(node, "left"), self.child(node, "type")
        names = (
            parts(left) if left else [n for n in node.children_by_field_name("name") if n.is_named]
        )
        right = self.child(node, "right") or self.child(node, "value")
        values = parts(right) if right and right.type == "expression_list" else [right]
        if len(names) == 1 and self.text(names[0]) != "_":
            self.variable(node, names[0], type, values[0] if values else None)
            return NOTHING
        declared, given = self.type(type), [self.visit(each) for each in values]
        for index, name in enumerate(names):
            value = given[index] if len(given) == len(names) else self._result(given, index)
            if name.type == "identifier" and self.text(name) != "_":
                self.declare(name, declared or value)
        return NOTHING

    on_const_spec = on_short_var_declaration = on_receive_statement = on_var_spec

    def _result(self, values: list[Expr], index: int) -> Expr:
        """Return one of several results, or the value before an `ok`."""
        if not values:
            return UNKNOWN
        return self.part(values[0], str(index)) if index else self.special("first", values[0])

    def on_range_clause(self, node: Node, use: int) -> Expr:
        items = self.visit(self.child(node, "right"))
        for name, part in zip(parts(self.child(node, "left")), (KEY, ELEMENT), strict=False):
            self.bind_pattern(name, self.part(items, part))
        return NOTHING

    def on_type_switch_statement(self, node: Node, use: int) -> Expr:
        outer, alias = self.enter_block(), self.child(node, "alias")
        cases = [each for each in parts(node) if each.type.endswith("_case")]
        self.visit_rest(node, alias, *cases)
        if alias:
            self.bind_pattern(alias, UNKNOWN)
        for each in cases:
            self.visit(each)
        self.scope = outer
        return NOTHING

    def on_call_expression(self, node: Node, use: int) -> Expr:
        if not self.source.startswith((b"new(", b"make("), node.start_byte):
            return _call(self, node, use)
        arguments = self.child(node, "arguments")
        if arguments is None or self.text(self.child(node, "function")) not in ("new", "make"):
            return _call(self, node, use)
        self.visit_rest(arguments, first := self.child(arguments, 0))
        return self.type(first)

    def on_composite_literal(self, node: Node, use: int) -> Expr:
        type = self.type(self.child(node, "type"))
        self.visit(self.child(node, "body"))
        return type

    def on_keyed_element(self, node: Node, use: int) -> Expr:
        """A key that is a lone name is most often a field's."""
        key = self.child(self.child(node, 0), 0)
        if key and key.type != "identifier":
            self.visit(key)
        return self.visit(self.child(node, 1))

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        package, folder = self._package, folder_of(self.path)
        if not package or not self._is_built or name_of(self.path).startswith(("_", ".")):
            return
        if not self.path.endswith("_test.go"):
            yield f"package {folder}", FILE, package
        for position, each in enumerate(self.definitions):
            if each.parent == FILE and not each.owner:
                yield f"{folder} {package} {each.name}", position, each.kind


class Resolution(Resolver):
    ecosystem = "go"
    libraries = ("go.go",)
    outside_methods = True
    implicit_interfaces = True

    def target(self, file: int, entry: Import) -> Target:
        members = self._package(self.tree.folder(file), entry.specifier)
        return [member.file for member in members] or entry.specifier

    def loads(self, entry: Import) -> bool:
        return False

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        members = self._package(self.tree.folder(file), entry.specifier)
        return space(f"{self.tree.folder(members[0].file)} {members[0].kind}") if members else None

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        if found := self._imported_names(file).get(name):
            return found
        own = space(f"{self.tree.folder(file)} {self.tree.unit(file).notes.get('package')}")
        return self.member(own, name, use) or super().outer(file, scope, name, use)

    @remembered({})
    def _imported_names(self, file: int) -> dict[str, Value]:
        """An import without an alias binds the name that the package gives itself."""
        names = {}
        for entry in self.tree.unit(file).imports:
            if not entry.form:
                found = self.imported(file, entry, 0) or external(name_of(entry.specifier), MODULE)
                names[found.name.rpartition(" ")[2]] = found
        return names

    def in_namespace(self, namespace: Value, name: str, use: int) -> Value | None:
        found = self.exported(f"{namespace.name} {name}")
        return found[0] if len(found) == 1 else None  # With several, it depends on the platform.

    def special(self, file: int, name: str, operands: Sequence[Value]) -> Value:
        """Return the first of several results."""
        value = operands[0]
        return value.arguments[0] if value.kind == TUPLE and value.arguments else value

    @remembered()
    def _package(self, folder: str, path: str) -> Sequence[Value]:
        """Return the files of an imported package, each with the package's name as its kind."""
        for place in self._places(folder, path):
            members = self.exported(f"package {place}")
            if members := [member for member in members if member.kind != "main"] or members:
                return members
        return []

    def _places(self, folder: str, path: str) -> Iterator[str]:
        if path.startswith("."):
            yield join(folder, path)
            return
        modules, home = self._modules(folder)
        for name in prefixes(path, "/", modules):
            place = join(modules[name], path[len(name) + 1 :])
            owner = self.tree.nearest(place, "go.mod")
            if (
                not owner
                or folder_of(owner[0]) == modules[name]
                or not place.startswith(modules[name])
            ):
                yield place
        if is_standard(path) and "std" in modules:
            yield join(modules["std"], path)
        for above in upwards(folder):
            if home is None or above == home:
                yield join(above, "vendor", path)
            if home is None and name_of(above) == "src" and not is_standard(path):  # A GOPATH.
                yield join(above, path)

    @remembered()
    def _modules(self, folder: str) -> tuple[dict[str, str], str | None]:
        """Return the folder of each module that is in use from here, and of the nearest one."""
        modules: dict[str, str] = {}
        home = None
        for above in upwards(folder):
            manifest = self.tree.manifest(join(above, "go.mod"))
            if manifest and (home is None or manifest["publishes"] == ["std"]):
                home = above if home is None else home
                modules |= {name: join(above, to) for name, to in manifest["replaces"].items()}
                modules |= dict.fromkeys(manifest["publishes"], above)
        if work := self.tree.nearest(folder, "go.work"):
            top = folder_of(work[0])
            modules |= {name: join(top, to) for name, to in work[1]["replaces"].items()}
            for used in work[1]["uses"]:
                manifest = self.tree.manifest(join(top, used, "go.mod")) or {}
                modules |= dict.fromkeys(manifest.get("publishes", ()), join(top, used))
        return modules, home
