"""C and C++, which include one another's headers and link together."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Extractor, Parts, part
from sourcette.stages.graph.facts import (
    CALL,
    EVERYTHING,
    FILE,
    INSTANCE,
    NAMESPACE,
    TYPES,
    Call,
    Import,
    dotted,
    member_key,
)
from sourcette.stages.graph.languages.c_bodies import (
    called_names,
    code_only,
    hollowed,
    without_attributes,
    without_dead_code,
)
from sourcette.stages.graph.languages.c_includes import Includes
from sourcette.stages.graph.resolution import space
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import UNKNOWN, Value

_INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*(["<])([^">\n]+)[">]')
_CONSTANT = re.compile(rb"\n#define[ \t]++\w++[ \t][^\n\\/]*+(?:/\*[^\n*]*+\*/[ \t\r]*+)?(?=\n)")
_CPP_IN_HEADER = re.compile(
    rb"\n[ \t]*(?:class \w[\w ]*\s*[:{;]|namespace[ \w:]*\s*\{|template ?<)"
)
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
_SMART_POINTERS = ("unique_ptr", "shared_ptr")
_NOT_NAMES = frozenset({"if", "for", "while", "switch", "void", "int", "bool"})


def _declared(node: Node | None) -> tuple[Node | None, Node | None]:
    """Return the name in a declarator, and the declarator that is directly around it."""
    around = None
    while node and node.type.endswith("declarator"):
        around = node
        node = node.child_by_field_name("declarator") or child(node, "-1")
    return node, around


class Extraction(Extractor):
    shapes: ClassVar = {
        **dict.fromkeys(("identifier", "type_identifier", "namespace_identifier"), "name"),
        "this": "this",
        "field_expression": "argument .field",
        "call_expression": "function ()",
        "new_expression": "type :",
        "pointer_expression": "argument",
        "parenthesized_expression": "0",
        "type_descriptor": "type",
        **dict.fromkeys(("template_function", "struct_specifier", "class_specifier"), "name?"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        # Constants give no facts, and tables of them are a third of some code bases.
        super().__init__(path, without_dead_code(_CONSTANT.sub(b"\n", source)))
        self._cpp = not path.endswith(".c") and bool(
            not path.endswith(".h") or _CPP_IN_HEADER.search(b"\n" + self.source)
        )
        self._blocks: dict[int, tuple[bytes, bytes]] = {}
        self._plain_calls: list[Call] = []
        if self._cpp:
            self.interface.notes["cpp"] = True
        else:
            self.source, self._blocks = hollowed(self.source)
        self._static: set[int] = set()
        self._prototypes: dict[str, None] = {}

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        if self._cpp:
            return "tree_sitter_cpp.language", ("c", "cpp")
        return "tree_sitter_c.language", ("c",)

    def code(self) -> bytes:
        return self.source if self._cpp else without_attributes(self.source)

    def take(self, root: Node, matches: Iterable[tuple[str, Node, Parts]]) -> None:
        for found in _INCLUDE.finditer(self.source):
            start = found.start()
            before = self.source[self.source.rfind(b"\n", 0, start) + 1 : start]
            node = root.descendant_for_byte_range(start, start + 1)
            if node and not before.strip() and node.type not in ("comment", "raw_string_content"):
                name = found[2].decode("utf-8", "replace").strip().replace("\\", "/")
                self.add_import(node, name, form=found[1].decode())
        super().take(root, matches)

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        name, around = _declared(part(parts, "_declarator") or part(parts, "_name"))
        if not self._cpp:
            parts.pop("_returns", None)
        if kind == "function":
            if not around or around.type != "function_declarator" or self.scope.local:
                return  # A macro with a block after it.
            if self._cpp and (parameters := child(around, "parameters")):
                parts["_parameters"] = [parameters]
        *owner, last = self._path(name) if self._cpp else [text(name)]
        if not name or not last or last in _NOT_NAMES:
            return
        position, body = len(self.definitions), part(parts, "_body")
        if (
            kind == "function"
            and b"static" in self.source[node.start_byte : name.start_byte].split()
        ):
            self._static.add(position)
        self.define(node, parts, kind, last, " ".join(owner))
        if body and not self._cpp and kind in ("function", "macro"):
            start = body.start_byte
            block = self._blocks.get(start)
            code = block[1] if block else code_only(self.source[start : body.end_byte])
            names = called_names(self.source[name.end_byte : start], code, body.start_point[0] + 1)
            self._plain_calls += [Call(position, callee, -1, line) for callee, line in names]

    def calls(self) -> list[Call]:
        return super().calls() if self._cpp else self._plain_calls

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        block = self._blocks.get(body.start_byte) if body else None
        return super().whole_text(node, body) + (block[0] if block else b"")

    def _path(self, node: Node | None) -> list[str]:
        """Return the parts of a name such as `geo::Grid<T>::at`."""
        parts = []
        while node and node.type == "qualified_identifier":
            if scope := child(node, "scope"):
                parts.append(text(child(scope, "name") or scope))
            node = child(node, "name")
        return [*parts, "".join(text(node and (child(node, "name") or node)).split())]

    def on_declarator(self, node: Node, parts: Parts) -> None:
        if self.scope.local and not self._cpp:
            return
        name, around = _declared(node)
        if not name or name.type != "identifier":
            return
        if around != node:  # A pointer to a function.
            if self.scope.local:
                self.on_variable(name, {})
        elif not self.scope.local:
            at = self.scope.position
            prefix = self.definitions[at].qualified_name if at != FILE else ""
            self._prototypes[dotted(prefix, text(name))] = None

    def on_typed(self, node: Node, parts: Parts) -> None:
        name, around = _declared(node)
        if name and (self.scope.local or not around or around.type != "function_declarator"):
            value = child(node, "value")
            self.on_variable(name, parts | {"_value": [value]} if value else parts)

    def on_using(self, node: Node, parts: Parts) -> None:
        path = self._path(child(node, "-1"))
        if any(each.type == "namespace" for each in node.children):
            self.add_import(node, " ".join(path), EVERYTHING, "using")
        elif self.kind_of(self.scope) not in TYPES:
            self.bind(path[-1], self.add_import(node, " ".join(path), "", "using"))

    def member_name(self, node: Node | None) -> Node | None:
        return node and (child(node, "name") or node)

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        if node.type not in ("qualified_identifier", "template_type"):
            return ""
        path = self._path(node)
        if path[-1] in _SMART_POINTERS:
            arguments = child(child(node, "name") or node, "arguments") or child(node, "arguments")
            return self.chain(arguments and child(arguments, "0"), scope, use, depth)
        return " ".join(path) if all(part.isidentifier() for part in path) else ""

    def exports(self) -> Iterator[tuple[str, int, str]]:
        yield from super().exports()
        is_header = not self.path.lower().endswith(_SOURCES)
        if is_header and "/include/" in f"/{self.path}":
            yield "<" + f"/{self.path}".rpartition("/include/")[2], FILE, "file"
        for name in self._prototypes:
            yield name, FILE, "prototype"
        for position, each in enumerate(self.definitions):
            if each.kind == NAMESPACE:
                names = each.qualified_name.split(".")
                yield from ((dotted(*names[:n]), FILE, NAMESPACE) for n in range(1, len(names) + 1))
            elif each.parent == FILE or self.definitions[each.parent].kind == NAMESPACE:
                linked = each.kind in ("function", "method") and position not in self._static
                if is_header or linked:
                    yield each.qualified_name, position, each.kind if is_header else "linked"


class Resolution(Includes):
    implicit_this = True
    outside_methods = True

    def callees(self, file: int, calls: Iterable[tuple[int, str, int]]) -> Iterator[Value | None]:
        unit = self.tree.unit(file)
        if "cpp" in unit.notes:
            return super().callees(file, calls)

        # Plain C has one scope for functions, and millions of calls.
        @cache
        def function(name: str) -> Value | None:
            own = map(unit.value, unit.members.get(member_key(FILE, name), ()))
            found = next((each for each in own if each.kind not in TYPES), None)
            found = found or self._global(file, name, CALL)
            return found if found and found.kind in ("function", "macro") else None

        return (function(name) for _, name, _ in calls)

    def _global(self, file: int, name: str, use: str) -> Value | None:
        """Return what a file sees under a name, or links to through a prototype that it sees."""
        exported = self.tree.exports("c", name)
        if not exported:
            return None
        if exported[0].kind == NAMESPACE:
            return space(name)._replace(file=file)
        visible = self.visible(file)
        seen = [value for value in exported if value.file in visible]
        if len(seen) == 1 and seen[0].kind in ("function", "macro") and use != INSTANCE:
            return seen[0]
        types = [value for value in seen if value.kind in TYPES]
        if use == INSTANCE:
            return self.closest(file, types)
        found = [value for value in seen if value.kind != "prototype" and value.kind not in TYPES]
        if prototypes := [value for value in seen if value.kind == "prototype"]:
            # A body beside the prototype is a stand-in for builds without the real one.
            linked = [value for value in exported if value.kind == "linked"]
            if linked and {value.file for value in found} <= {value.file for value in prototypes}:
                found = linked
        chosen = self.closest(file, found or types)
        return chosen._replace(kind="function") if chosen and chosen.kind == "linked" else chosen

    def lookup(self, file: int, scope: int, name: str, use: str) -> Value:
        found = super().lookup(file, scope, name, use)
        if found is UNKNOWN and scope != FILE and self.tree.unit(file).definitions[scope].owner:
            return self.outer(file, scope, name, use) or UNKNOWN  # Inside `geo::Shape::draw`.
        return found

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        prefix = self.tree.unit(file).definitions[scope].qualified_name if scope != FILE else ""
        while prefix:
            if found := self._global(file, dotted(prefix, name), use):
                return found
            prefix = prefix.rpartition(".")[0]
        found = self._global(file, name, use) if scope == FILE else None
        for entry in self.tree.unit(file).imports:
            if not found and entry.name == EVERYTHING:
                found = self._global(file, dotted(*entry.specifier.split(), name), use)
        return found

    def imported(self, file: int, entry: Import) -> Value | None:
        return self._global(file, entry.specifier.replace(" ", "."), "") or UNKNOWN

    def member(self, value: Value, name: str, use: str) -> Value | None:
        if value.kind != NAMESPACE:
            return super().member(value, name, use)
        unit, qualified = self.tree.unit(value.file), dotted(value.name, name)
        for position, each in enumerate(unit.definitions):
            if each.qualified_name == qualified and each.kind != NAMESPACE:
                return unit.value(position)
        return self._global(value.file, qualified, use)
