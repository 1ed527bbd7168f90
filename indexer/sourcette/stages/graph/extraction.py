"""From the matches of a language's query to the facts about one file.

Each pattern of a query has one main capture, handled by the method `on_` + its name, and may
have parts, whose names start with an underscore:

    @definition.KIND  _name _body _owner _returns _parameters     @scope     a block or lambda
    @base             a supertype of the definition around it     @call      _arguments
    @variable         a name: _type _value                        @returned  a returned value
    @field            a name: _object _type _value                @import    left to the language
    @anonymous        the body of a class that has no name
    @namespace        _name _body; without a body it reaches to the end of the file
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import ClassVar

from tree_sitter import Node
from xxhash import xxh3_64_intdigest

from sourcette.stages.graph.comments import comment_above, leading_comment
from sourcette.stages.graph.facts import (
    CALL,
    CONSTRUCTS,
    DEFERRED,
    FILE,
    INSTANCE,
    NAMESPACE,
    TYPES,
    Call,
    Definition,
    Import,
    Interface,
    NodeRow,
    dotted,
    member_key,
)
from sourcette.stages.graph.scopes import Binding, Chains, Scope, text

Parts = dict[str, list[Node]]
_MAX_SIGNATURE = 400
_NULLS = frozenset({"none", "null", "nil", "undefined"})


def part(parts: Parts, name: str) -> Node | None:
    found = parts.get(name)
    return found[0] if found else None


class Extractor(Chains):
    comment_marker: ClassVar[bytes] = b"//"
    defers: ClassVar[bool] = False
    """An import inside a function waits until the function is called."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path, self.source = path, source
        self.interface = Interface()
        self.definitions = self.interface.definitions
        self.rows: list[NodeRow] = []
        self.import_lines: list[int] = []
        self.scope = self.top = Scope(None, FILE, 1 << 62, local=False)
        self.shared_scopes = {FILE: self.top}
        self.bases: dict[int, list[str]] = defaultdict(list)
        self._results: dict[int, list[Binding]] = defaultdict(list)
        self._calls: list[tuple[Node, Scope, Node | None]] = []
        self._fields: list[tuple[str, Node | None, Binding]] = []

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        """Return the grammar's `module.function`, and the names of the query files."""
        raise NotImplementedError

    def code(self) -> bytes:
        """Return what the parser is given: the source, or a copy with parts blanked out."""
        return self.source

    def take(self, root: Node, matches: Iterable[tuple[str, Node, Parts]]) -> None:
        """Take in the matches, which come in the order of their main nodes."""
        for capture, node, parts in matches:
            start = node.start_byte
            while start >= self.scope.end and self.scope.parent:
                self.scope = self.scope.parent
            if capture.startswith("definition."):
                self.on_definition(node, parts, capture.removeprefix("definition."))
            else:
                getattr(self, "on_" + capture)(node, parts)
        self.settle()

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        owner = self.chain(part(parts, "_owner"), self.scope, INSTANCE)
        self.define(node, parts, kind, text(part(parts, "_name")), owner)

    def define(self, node: Node, parts: Parts, kind: str, name: str, owner: str = "") -> None:
        """Add a definition and enter its scope."""
        if not name:
            return
        outer, position = self.scope, len(self.definitions)
        if kind == "function" and (owner or (not outer.local and self.kind_of(outer) in TYPES)):
            kind = "method"
        prefix = self.definitions[outer.position].qualified_name if outer.position >= 0 else ""
        qualified = dotted(prefix, self._spelled(owner), name) if prefix or owner else name
        parameters = part(parts, "_parameters")
        arity = parameters.named_child_count if parameters else -1
        self.definitions.append(
            Definition(name, kind, qualified, outer.position, owner, "", (), arity)
        )
        body = part(parts, "_body")
        last_line, last_column = node.end_point
        lines = node.start_point[0] + 1, last_line + (last_column > 0)
        signature, doc = self.signature(node, body), self.doc(node, body)
        digest = xxh3_64_intdigest(self.whole_text(node, body)) >> 1
        self.rows.append(NodeRow(kind, name, qualified, *lines, signature, doc, digest))
        if outer.local and kind != "method":
            self.bind(name, f"#{position}")
        this = f"#{position}" if kind in TYPES else owner or outer.this
        local = kind not in TYPES and kind != NAMESPACE
        self.scope = Scope(outer, position, node.end_byte, local, this)
        if not local:
            self.shared_scopes[position] = self.scope
        if returns := part(parts, "_returns"):
            self._results[position].append(Binding(0, self.scope, None, returns, None, True))

    def _spelled(self, chain: str) -> str:
        if chain[:1] == "#" and chain[1:].isdigit():
            return self.definitions[int(chain[1:])].name
        return chain.replace(" ", ".")

    def kind_of(self, scope: Scope) -> str:
        return self.definitions[scope.position].kind if scope.position >= 0 else "file"

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def signature(self, node: Node, body: Node | None) -> str:
        start, end = node.start_byte, body.start_byte if body else node.end_byte
        head = self.source[start : min(end, start + 2 * _MAX_SIGNATURE)]
        if body is None:
            head = head.partition(b"\n")[0]
        return " ".join(head.decode("utf-8", "replace").split()).rstrip(" {:;\\")[:_MAX_SIGNATURE]

    def doc(self, node: Node, body: Node | None) -> str | None:
        return comment_above(self.source, node.start_byte, self.comment_marker)

    def file_doc(self, root: Node) -> str | None:
        return leading_comment(self.source)

    def on_namespace(self, node: Node, parts: Parts) -> None:
        name = text(part(parts, "_name")).replace("::", ".").replace("\\", ".")
        if "_body" not in parts:
            self.scope = self.top
        self.define(node, parts, NAMESPACE, "".join(name.split()))
        if "_body" not in parts:
            self.scope.end = self.top.end

    def on_scope(self, node: Node, parts: Parts) -> None:
        outer = self.scope
        self.scope = Scope(outer, outer.position, node.end_byte, True, outer.this)

    def on_anonymous(self, node: Node, parts: Parts) -> None:
        self.on_scope(node, parts)
        self.scope.this = ""

    def on_call(self, node: Node, parts: Parts) -> None:
        self._calls.append((node, self.scope, part(parts, "_arguments")))

    def on_base(self, node: Node, parts: Parts) -> None:
        if (
            self.scope.parent
            and not self.scope.local
            and (chain := self.chain(node, self.scope.parent, INSTANCE))
        ):
            self.bases[self.scope.position].append(chain)

    def on_variable(self, node: Node, parts: Parts) -> None:
        if binding := self.binding(node, parts):
            self.scope.names.setdefault(text(node), []).append(binding)

    def on_field(self, node: Node, parts: Parts) -> None:
        if binding := self.binding(node, parts):
            self._fields.append((text(node), part(parts, "_object"), binding))

    def on_returned(self, node: Node, parts: Parts) -> None:
        if node.type not in _NULLS and self.scope.position >= 0:
            self._results[self.scope.position].append(Binding(0, self.scope, None, None, node))

    def binding(self, node: Node, parts: Parts) -> Binding | None:
        declared, value = part(parts, "_type"), part(parts, "_value")
        if value and not declared and value.type in _NULLS:
            return None
        return Binding((value or node).end_byte, self.scope, None, declared, value, bool(declared))

    def bind(self, name: str, chain: str, scope: Scope | None = None) -> None:
        scope = scope or self.scope
        scope.names.setdefault(name, []).insert(0, Binding(-1, scope, chain, firm=True))

    def add_import(
        self, node: Node, specifier: str, name: str = "", form: str = "", flags: int = 0
    ) -> str:
        """Add an import, and return the chain of what it gives."""
        if self.defers and self.scope.local:
            flags |= DEFERRED
        self.interface.imports.append(Import(specifier, name, form, flags, self.scope.position))
        self.import_lines.append(node.start_point[0] + 1)
        return f"@{len(self.import_lines) - 1}"

    def settle(self) -> None:
        for name, holder, binding in self._fields:
            this = binding.scope.this
            if this[1:].isdigit() and (
                holder is None or self.chain(holder, binding.scope) in (this, f"{this} {INSTANCE}")
            ):
                scope = self.shared_scopes.get(int(this[1:]))
                if scope:
                    scope.names.setdefault(name, []).append(binding)
        for position, scope in self.shared_scopes.items():
            for name, bindings in scope.names.items():
                self.interface.variables[member_key(position, name)] = self.agreed(bindings)
        for position in {*self.bases, *self._results} - {FILE}:
            self.definitions[position] = self.definitions[position]._replace(
                bases=self.bases[position], returns=self.agreed(self._results[position])
            )

    def call_sites(self) -> Iterator[tuple[Node, int, str, int]]:
        """Yield the node, scope, callee and number of arguments of each call that has a chain."""
        for node, scope, arguments in self._calls:
            if chain := self.callee(node, scope):
                arity = arguments.named_child_count if arguments else -1
                constructs = self.shapes.get(node.type, "").endswith(INSTANCE)
                yield node, scope.position, chain, CONSTRUCTS if constructs else arity

    def callee(self, node: Node, scope: Scope) -> str:
        """Return the chain of what a call calls. The node is the call, or what it calls."""
        chain = self.chain(node, scope, CALL)
        is_call = self.shapes.get(node.type, "").endswith((CALL, INSTANCE))
        return chain.rpartition(" ")[0] if is_call else chain

    def calls(self) -> list[Call]:
        """Return the first of each call that a scope makes."""
        lines: dict[tuple[int, str, int], int] = {}
        for node, scope, callee, arity in self.call_sites():
            if (scope, callee, arity) not in lines:
                lines[scope, callee, arity] = node.start_point[0] + 1
        return [Call(*call, line) for call, line in lines.items()]

    def exports(self) -> Iterator[tuple[str, int, str]]:
        """Yield name, position and kind of what other files find without naming this one."""
        for position, each in enumerate(self.definitions):
            if each.owner:
                yield f"{each.owner.rpartition(' ')[2]} {each.name}", position, each.kind
