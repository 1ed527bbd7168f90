"""The imports and exports of a JavaScript or TypeScript file.

What a file exports as `name` is kept as its alias `EXPORT + name`.
"""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, TYPE, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import (
    DEFERRED,
    ERASED,
    EVERYTHING,
    FILE,
    IMPORT,
    INHERIT,
    TYPE_ONLY,
)
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.places import advanced
from sourcette.stages.graph.parsing.walker import has_token, parts

EXPORT = "="
WHOLE = ""
"""The name of what `module.exports` is set to."""
_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_DOC_IMPORT = re.compile(
    rb"""@import\s[^@'"]*?\bfrom\s*["']([^"'\n]+)|[{<|\s]import\(["']([^"'\n]+)["']\)"""
)


def _type_only(node: Node) -> int:
    return TYPE_ONLY if has_token(node, "type") else 0


class Modules(Extractor):
    defers = True

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.is_module = False
        self._local_names: dict[int, str] = {}
        """By the position of an `import` statement's import, the name that it binds."""

    def unquoted(self, node: Node | None) -> str:
        return self.text(node).strip("'\"`")

    def on_program(self, node: Node, use: int) -> Expr:
        for each in node.children if b"<reference" in self.source else ():
            if each.type == "comment" and (found := _REFERENCE.match(self.text(each))):
                self.add_import(each, "./" + found[1], flags=TYPE_ONLY)
        return self.descend(node)

    def on_comment(self, node: Node, use: int) -> Expr:
        """JSDoc can import types, with `@import` or `import("x")`."""
        start = node.start_byte
        if self.path.endswith(("js", "jsx")) and self.source.startswith(b"/**", start):
            for found in _DOC_IMPORT.finditer(self.source, start, node.end_byte):
                group = 1 if found[1] else 2
                point = advanced(node.start_point, self.source[start : found.start(group)])
                self.add_import(point, found[group].decode("utf-8", "replace"), flags=TYPE_ONLY)
        return NOTHING

    def add_own_url(self, arguments: list[Node]) -> None:
        """`new URL("./worker.ts", import.meta.url)` makes a bundler load that file."""
        if len(arguments) == 2 and self.text(arguments[1]) == "import.meta.url":
            path = self.unquoted(arguments[0])
            if arguments[0].type == "string" and re.fullmatch(r"[^:]*\w\.\w+", path):
                relative = path if path.startswith(".") else f"./{path}"
                self.add_import(arguments[0], relative, flags=DEFERRED)

    def on_import_statement(self, node: Node, use: int) -> Expr:
        self.is_module |= self.scope is self.top
        flags = _type_only(node)
        clause, source = self.child(node, 0), self.child(node, "source")
        if clause and clause.type == "import_require_clause":
            self._take(self.child(clause, "source"), self.child(clause, 0), "", flags, "require")
            return NOTHING
        before = len(self.imports)
        for each in clause.named_children if clause and clause.type == "import_clause" else ():
            if each.type == "identifier":
                self._take(source, each, "default", flags)
            elif each.type == "namespace_import":
                self._take(source, self.child(each, 0), "", flags)
            for specifier in parts(each) if each.type == "named_imports" else ():
                name, own = self.child(specifier, "name"), _type_only(specifier)
                local = self.child(specifier, "alias") or name
                taken = self._take(source, local, self.unquoted(name), flags | own)
                if local != name and self.text(name) != "default":
                    self.note_import(name, taken)
        if source and len(self.imports) == before:
            self.add_import(source, self.unquoted(source), flags=flags)
        return NOTHING

    def _take(
        self, source: Node | None, local: Node | None, name: str, flags: int, form: str = ""
    ) -> Expr:
        if source is None or local is None:
            return UNKNOWN
        self._local_names[len(self.imports)] = self.text(local)
        taken = self.add_import(source, self.unquoted(source), name, form, flags)
        self.bind(self.text(local), taken)
        self.note_import(local, taken)
        return taken

    def on_export_statement(self, node: Node, use: int) -> Expr:
        self.is_module |= self.scope is self.top
        declaration, source = self.child(node, "declaration"), self.child(node, "source")
        if declaration:
            self._export_declaration(node, declaration)
        elif source:
            self._pass_on(node, source)
        elif clause := self.child(node, "export_clause"):
            for each in parts(clause):
                name = self.child(each, "name")
                exported = self.unquoted(self.child(each, "alias") or name)
                if name:
                    use = TYPE if has_token(node, "type") or has_token(each, "type") else VALUE
                    self.use_name(name, use)
                    self.bind(EXPORT + exported, self.name_here(self.text(name)))
        elif not has_token(node, "namespace") and (value := self.child(node, -1)):
            name_exported = "default" if has_token(node, "default") else WHOLE
            self.bind(EXPORT + name_exported, self.exported_value(node, value, "default"))
        return NOTHING

    def exported_value(self, statement: Node, value: Node, name: str) -> Expr:
        """Visit what is exported under a name, and define it if nothing else has."""
        return self.visit(value)

    def _export_declaration(self, node: Node, declaration: Node) -> None:
        first, scope = len(self.definitions), self.scope.position
        self.visit(declaration)
        decorators = node.children_by_field_name("decorator")
        if decorators and len(self.definitions) > first:
            self.visit_decorators(first, decorators)
        is_default = has_token(node, "default")
        for each in self.definitions[first:]:
            if each.parent == scope and not each.owner:
                name = each.name.partition(".")[0]
                self.bind(EXPORT + ("default" if is_default else name), self.name_here(name))

    def visit_decorators(self, position: int, decorators: list[Node]) -> None:
        """Read decorators that stand outside their definition's node."""
        outer = self.enter_block()
        self.scope.position = position
        for each in decorators:
            self.visit(each)
        self.scope = outer
        self.decorate(position, decorators)

    def _pass_on(self, node: Node, source: Node) -> None:
        specifier, flags = self.unquoted(source), _type_only(node)
        first = self.child(node, 0)
        if first is None or first == source:
            self.add_import(source, specifier, EVERYTHING, flags=flags)
        elif first.type == "namespace_export":
            name = self.unquoted(self.child(first, 0)) or "default"
            self.bind(EXPORT + name, self.add_import(source, specifier, flags=flags))
        elif not parts(first):
            self.add_import(source, specifier, flags=flags)
        for each in parts(first) if first and first.type == "export_clause" else ():
            named, alias = self.child(each, "name"), self.child(each, "alias")
            own = flags | _type_only(each)
            taken = self.add_import(source, specifier, self.unquoted(named), flags=own)
            self.bind(EXPORT + self.unquoted(alias or named), taken)
            self.note_import(named if self.text(named) != "default" else alias, taken)

    def loaded_by(self, call: Node, function: Node, use: int) -> Expr | None:
        """Return what `require("x")` or `import("x")` gives, if the call is one of them."""
        is_import = function.type == "import"
        if not is_import and self.source[function.start_byte : function.end_byte] != b"require":
            return None
        first = self.child(self.child(call, "arguments"), 0)
        if not first or not first.type.endswith("string") or "${" in self.text(first):
            return None
        if not is_import:
            self.is_module = True
            return self.add_import(first, self.unquoted(first), form="require")
        if use >= TYPE:
            return self.add_import(first, self.unquoted(first), flags=TYPE_ONLY)
        return self.library("Promise", self.add_import(first, self.unquoted(first), flags=DEFERRED))

    def mark_erased_imports(self) -> None:
        """TypeScript drops an import whose name is never used as a value."""
        used = set()
        for _, expr, name, kind, _ in self.sites:
            op, detail = self.table[expr][:2]
            is_type = kind == TYPE or (kind == INHERIT and op == Op.NAME and detail[2] == TYPE)
            if op == Op.NAME and kind != IMPORT and not is_type:
                used.add(name)
        for position, name in self._local_names.items():
            if name not in used:
                entry = self.imports[position]
                self.imports[position] = entry._replace(flags=entry.flags | ERASED)

    def mark_exported_definitions(self) -> None:
        exported = set()
        for (scope, name), expr in self.aliases.items():
            op, detail = self.table[expr][:2]
            if name.startswith(EXPORT) and op == Op.NAME:
                exported.add((scope, detail[0]))
            elif name.startswith(EXPORT) and op == Op.DEFINITION:
                exported.add((self.definitions[detail].parent, self.definitions[detail].name))
        for each, row in zip(self.definitions, self.rows, strict=True):
            if each.kind in ("method", "field"):
                holder = self.positions.get((FILE, each.owner), FILE) if each.owner else each.parent
                row.exported = row.exported and holder != FILE and self.rows[holder].exported
            else:
                row.exported = row.exported and (each.parent, each.name) in exported
