"""Scala's imports, plain names and types.

An import may stand anywhere, and may start at any value. One at the top of a file or in a class
is left to the resolver. One in a block may start at a local variable, so it is followed here.

An import counts only for the code below it. The resolver knows no lines, so each import and name
has a *depth*: how often the word `import` stands above it in the file.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import ClassVar, Final, NamedTuple

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    DECLARED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Expressions,
    Op,
)
from sourcette.stages.graph.facts import EVERYTHING, IMPORT
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.nominal import NominalExtractor
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import QUALIFIER, all_ruled, parts

PARAMETERLESS: Final = 1 << 8
"""A flag: the function has no parameters but implicit ones, so naming it calls it."""
CURRIED: Final = 1 << 9
"""A flag: the function's type is that of a function which takes its next list of parameters."""
CONVERSIONS = "implicit conversions"
"""Exported by each implicit function of one parameter."""
IN_SCOPE, IN_BLOCK = "scope", "block"
"""The forms of import. That of a wildcard goes on with the names that it leaves out."""
STANDARD = "scala."
"""Starts the name of a type in Scala's own outline, as opposed to Java's."""
IMPORT_DEPTHS = "import depths"
"""The note that lists the depth of each of a file's imports."""
ABOVE = "\n"
"""Stands between a name and its depth, if an import follows further down."""
_IMPORT_WORD = re.compile(rb"(?:im|ex)port\s")


def import_key(name: str) -> str:
    """The alias under which a scope keeps an import, which is no member of it."""
    return f"import {name}"


class _Selector(NamedTuple):
    name: Node | None
    """None for a wildcard."""
    alias: str


class NameReader(NominalExtractor):
    grammar = "tree_sitter_scala.language"
    rules: ClassVar = {
        **all_ruled(rules.as_type(-1), "lazy_parameter_type repeated_parameter_type named_type"),
        **all_ruled(rules.member(0, -1), "stable_identifier projected_type"),
        "singleton_type": rules.through(),
        "generic_type": rules.generic("type", "type_arguments"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.member_names: dict[Scope, set[str]] = {}
        """For the scope of a class: what it declares, which hides the locals around it."""
        self._taken: dict[Scope, dict[str, tuple[int, Expr, str]]] = {}
        """For a block: by each name that it imports, the depth, the holder and the member."""
        self._opened: dict[Scope, list[tuple[int, Expr]]] = {}
        """For a block: all that it imports everything from, each after its depth."""
        self._depths: list[int] = []
        self._import_words = [found.start() for found in _IMPORT_WORD.finditer(source)]

    def _depth(self, node: Node) -> int:
        return bisect(self._import_words, node.start_byte)

    def text(self, node: Node | None) -> str:
        return super().text(node).strip("`")

    # Imports

    def on_import_declaration(self, node: Node, use: int) -> Expr:
        clause: list[Node] = []
        for each in (*node.children, None):
            if each is None or each.type == ",":
                if clause:
                    self._read_import(clause, node.type == "export_declaration")
                clause = []
            elif each.is_named and not each.is_extra:
                clause.append(each)
        return NOTHING

    on_export_declaration = on_import_declaration

    def _read_import(self, clause: Sequence[Node], is_export: bool) -> None:
        *path, last = clause
        selectors, depth = list(self._selectors(last)), self._depth(clause[0])
        holder = self._read_path(path)
        prefix = [self.text(each) for each in path]
        starts_at_local = bool(path) and self.scope_of(prefix[0]) is not None
        form = IN_SCOPE if self.scope.shared else IN_BLOCK
        for selector in selectors:
            name = self.text(selector.name)
            if selector.name and holder:
                self.note(selector.name, self.member(holder, name, IMPORT), name, IMPORT)
            if selector.alias == "_":
                continue
            if starts_at_local or not self.scope.shared:
                self._import_in_block(depth, holder, name, selector.alias)
            if starts_at_local:
                if is_export and name:
                    self.bind(selector.alias, self.member(holder, name, CALL))
                continue
            self._depths.append(0 if is_export and not name else depth)
            self.notes[IMPORT_DEPTHS] = self._depths
            if name:
                taken = self.add_import(clause[0], ".".join([*prefix, name]), form=form)
                if self.scope.shared:
                    self.bind(selector.alias if is_export else import_key(selector.alias), taken)
            else:
                left_out = [self.text(e.name) for e in selectors if self.text(e.name) != e.alias]
                self.add_import(
                    clause[0], ".".join(prefix), EVERYTHING, " ".join([form, *left_out])
                )

    def _selectors(self, node: Node) -> Iterator[_Selector]:
        if node.type == "namespace_selectors":
            for each in parts(node):
                yield from self._selectors(each)
        elif node.type.endswith("renamed_identifier"):
            yield _Selector(self.child(node, "name"), self.text(self.child(node, "alias")))
        elif node.type in ("identifier", "operator_identifier"):
            yield _Selector(node, self.text(node))
        elif node.type == "namespace_wildcard" and self.text(node) != "given":
            yield _Selector(None, "")
        else:
            self.type(node)

    def _read_path(self, path: Sequence[Node]) -> Expr:
        holder = UNKNOWN
        for each in path:
            since, name = len(self.sites), self.text(each)
            holder = self.use_member(holder, each, VALUE, name) if holder else self.visit(each)
            self.sites[since:] = [(*site[:3], IMPORT, site[4]) for site in self.sites[since:]]
        return holder

    def _import_in_block(self, depth: int, holder: Expr, name: str, alias: str) -> None:
        if name:
            self._taken.setdefault(self.scope, {})[alias] = depth, holder, name
        else:
            self._opened.setdefault(self.scope, []).insert(0, (depth, holder))

    # Plain names

    def on_identifier(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name == "this":
            return self.this()
        if name == "super":
            return self.super_of(self.scope.this)
        lookup, kind = (VALUE, TYPE) if use == QUALIFIER else (use, use)
        expr, is_reference = self._meaning(name, lookup, self._depth(node))
        op, position = self.table[expr][:2]
        takes_none = op == Op.DEFINITION and self.definitions[position].flags & PARAMETERLESS
        is_called = takes_none and lookup == VALUE
        if is_reference:
            self.note(node, expr, name, CALL if is_called else kind)
        return self.result(expr) if is_called else expr

    on_operator_identifier = on_identifier

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        return UNKNOWN if self.text(node) == "?" else self.on_identifier(node, TYPE)

    def this(self) -> Expr:
        scope = self.scope_of("this")
        return scope.names["this"] if scope else UNKNOWN

    def _meaning(self, name: str, use: int, depth: int) -> tuple[Expr, bool]:
        """Return what a name means here, and whether that can be a definition."""
        scope: Scope | None = self.scope
        opened: list[Expr] = []
        while scope is not None and name not in self.member_names.get(scope, ()):
            if name in scope.names:
                op = self.table[scope.names[name]][0]
                if op in DECLARED or use != TYPE:
                    return scope.names[name], op == Op.DEFINITION
            if (taken := self._taken.get(scope, {}).get(name)) and taken[0] <= depth:
                return self.member(*taken[1:], use), True
            opened += [holder for at, holder in self._opened.get(scope, ()) if at <= depth]
            scope = scope.parent
        if depth < len(self._import_words):
            name = f"{name}{ABOVE}{depth}"
        return self.global_name(name, self.scope.lookup, use, opened), True

    # Types

    def on_stable_type_identifier(self, node: Node, use: int) -> Expr:
        holder = self.visit(self.child(node, 0), QUALIFIER)
        return self.use_member(holder, self.child(node, -1), TYPE)

    def on_annotated_type(self, node: Node, use: int) -> Expr:
        return next(iter([self.visit(each, TYPE) for each in parts(node)]), UNKNOWN)

    def on_annotation(self, node: Node, use: int) -> Expr:
        name = self.child(node, "name")
        self.type(name)
        self.visit_rest(node, name)
        return UNKNOWN

    def on_tuple_type(self, node: Node, use: int) -> Expr:
        types = [self.type(each) for each in parts(node)]
        return types[0] if len(types) == 1 else self.tuple_of(types)

    def on_compound_type(self, node: Node, use: int) -> Expr:
        types = [self.type(each) for each in parts(node)]
        return self.all_of(reversed([each for each in types if each]))

    def on_refinement(self, node: Node, use: int) -> Expr:
        """What a type says of its members defines nothing."""
        for each in parts(node):
            self.type(self.child(each, "type") or self.child(each, "return_type"))
        return UNKNOWN

    on_structural_type = on_refinement

    def on_function_type(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.type_parameters(self.child(node, "type_parameters"))
        parameters = [self.type(each) for each in parts(self.child(node, "parameter_types"))]
        result = self.type(self.child(node, "return_type"))
        self.scope = outer
        is_contextual = any(each.type == "?=>" for each in node.children)
        return result if is_contextual else self.function_type(result, parameters)

    def on_infix_type(self, node: Node, use: int) -> Expr:
        operator = self.child(node, "operator")
        sides = [self.type(self.child(node, "left")), self.type(self.child(node, "right"))]
        match self.text(operator):
            case "|":
                return Expressions.either(self, sides)  # A union, and not what its sides share.
            case "&":
                return self.all_of(sides)
            case "<:":
                return sides[1]
            case ">:":
                return UNKNOWN
        return self.applied(self.visit(operator, TYPE), sides)

    def on_type_lambda(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.type_parameters(node)
        self.type(self.child(node, "return_type"))
        self.scope = outer
        return UNKNOWN

    def type_parameters(self, node: Node | None) -> list[str]:
        """The grammar lists names and their bounds side by side, or inside a node for `+A`."""
        listed = [
            inner
            for each in parts(node)
            for inner in (parts(each) if each.type.endswith("variant_type_parameter") else [each])
        ]
        names = [self.text(each) for each in listed if each.type in ("identifier", "wildcard")]
        for name in names:
            self.scope.names[name] = self.type_parameter(name)
        name = ""
        for each in listed:
            if each.type == "identifier":
                name = self.text(each)
            elif each.type == "upper_bound":
                self.scope.names[name] = self.type_parameter(name, self.type(self.child(each, -1)))
            elif each.type.endswith("_bound"):
                self.type(self.child(each, "type"))
        return names
