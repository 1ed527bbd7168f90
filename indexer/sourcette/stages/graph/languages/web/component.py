"""What Vue, Svelte and Astro share: a file is one component, with scripts and a template.

The scripts are read as one module, with all else blanked out. Each expression of the template is
then parsed alone, so that an error costs only that one, and is moved to its place in the file.
The component is a class, named after the file, and a tag is a call to it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.javascript.extraction import Extraction as JavaScript
from sourcette.stages.graph.languages.javascript.extraction import grammar_for, pascal_case
from sourcette.stages.graph.languages.javascript.modules import EXPORT
from sourcette.stages.graph.languages.web.markup import Markup, Span, Tag
from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import Point, keep_only
from sourcette.stages.graph.parsing.scopes import Function, Scope
from sourcette.stages.graph.parsing.walker import parts

_SCRIPT_TYPE = re.compile(r"|module|\w+/(?:x-)?(?:(?:java|type|ecma)script|babel|jsx)", re.I)


def camel_case(name: str) -> str:
    return name[:1] + pascal_case(name)[1:]


def is_script(markup: Markup, tag: Tag) -> bool:
    """A script's tag can also hold data, or a template."""
    is_code = _SCRIPT_TYPE.fullmatch(markup.value(tag, "type").strip())
    return tag.name == "script" and not tag.closes and bool(is_code)


class Component(JavaScript):
    markup: Markup

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.is_module = True
        self.position = FILE
        """Of the component's definition."""
        self.scripts: list[Span] = []
        self.template: list[Tag | Span] = []
        self.dialect = "js"
        self._line_starts = [0, *(each.end() for each in re.finditer(b"\n", source))]
        self._fragments: list[Node] = []
        """Nodes are known by their addresses, so all must live until the file is read."""
        self._open: list[tuple[str, Scope]] = []
        """The open tags, each with the scope around it."""
        self.split()
        self.grammar = grammar_for(f".{self.dialect}", b"")

    def split(self) -> None:
        """Set `markup`, and call `add_part` for each part of the file."""
        raise NotImplementedError

    def add_part(self, part: Tag | Span) -> None:
        if isinstance(part, Span) or part.name not in ("script", "style"):
            self.template.append(part)
        elif is_script(self.markup, part):
            if (dialect := self.markup.value(part, "lang")) in ("ts", "tsx", "typescript"):
                self.dialect = "tsx" if "tsx" in (dialect, self.dialect) else "ts"
            if part.content:
                self.scripts.append(part.content)
            if (address := self.markup.value(part, "src")).startswith((".", "@", "~")):
                self.add_import(self.point(part.start), address)

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        yield self.grammar, keep_only(self.original, self.scripts, b";")

    def on_program(self, node: Node, use: int) -> Expr:
        super().on_program(node, use)
        default = self.aliases.get((FILE, EXPORT + "default"))
        if default is None:
            self.define_component(node)
            self.scope = self.top
        self.enter_block()
        self.scope.position, self.scope.function = self.position, Function()
        self.later(self._read_template)
        return UNKNOWN

    def define_component(self, node: Node) -> None:
        """Add the class that the file stands for, and enter its scope."""
        *folders, file = self.path.split("/")
        stem = file.rpartition(".")[0]
        name = pascal_case(folders[-1] if stem == "index" and folders else stem) or file
        self.position = self.define(node, "class", node, name=name)
        # An import or a function of the script may have the same name, and must not be hidden.
        self.definitions[self.position].name = "default"
        if self.positions.get((FILE, name)) == self.position:
            del self.positions[FILE, name]
        row = self.rows[self.position]
        row.line, row.name_line, row.name_col = 1, 1, 0
        row.end_line = self.original.rstrip().count(b"\n") + 1
        row.signature, row.doc, row.modifiers = f"<{name}>", None, "component"
        self.aliases[FILE, EXPORT + "default"] = self.definition(self.position)

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        is_component = node.type in ("program", "object")
        return self.original if is_component else super().whole_text(node, body)

    # The template

    def _read_template(self) -> None:
        scripts, self.source = self.source, self.original
        self.begin_template()
        for part in self.template:
            if isinstance(part, Span):
                self.read_code(part)
            elif part.closes:
                self.close(part.name)
            else:
                self.open(part.name)
                self.read_tag(part)
                if part.is_empty:
                    self.close(part.name)
        self._scripts_only = scripts

    def leading_doc(self, root: Node) -> str | None:
        self.source = self._scripts_only
        return super().leading_doc(root)

    def begin_template(self) -> None:
        """Bind the names that only the template sees."""

    def open(self, name: str) -> None:
        self._open.append((name, self.enter_block()))

    def close(self, name: str) -> None:
        """This also closes what was left open inside, as `<li>` may be."""
        for at in reversed(range(len(self._open))):
            if self._open[at][0] == name:
                self.scope = self._open[at][1]
                del self._open[at:]
                return

    def read_code(self, span: Span) -> None:
        self.expression(span)

    def read_tag(self, tag: Tag) -> None:
        if tag.name[:1].isupper() or "." in tag.name:
            self.use_path(tag.start, tag.name, CALL)
        for span in tag.code:
            is_spread = self.original.startswith(b"...", span.start)
            self.expression(Span(span.start + 3, span.end) if is_spread else span)

    def use_path(self, start: int, path: str, use: int = VALUE) -> Expr:
        """Record a use of a name, or of a dotted one, that stands at an offset."""
        if not all(each.replace("$", "_").isidentifier() for each in path.split(".")):
            return UNKNOWN
        return self.visit(self.fragment(Span(start, start + len(path.encode()))), use)

    def note_at(self, start: int, meaning: Expr, name: str, kind: int) -> None:
        self.sites.append((self.point(start), meaning, name, kind, self.scope.position))

    def expression(self, span: Span) -> Expr:
        return self.visit(self.fragment(span))

    def fragment(self, span: Span) -> Node | None:
        """Parse an expression, or else statements."""
        root = self.parsed(span, b"(", b"\n)")
        if not root.has_error:
            return self.child(self.child(self.child(root, 0), 0), 0)
        return self.child(self.parsed(span, b"{", b"\n}"), 0)

    def bind_all(self, span: Span, *values: Expr) -> None:
        """Declare the names in a list of patterns, which is written as parameters are."""
        arrow = self.child(self.child(self.parsed(span, b"(", b"\n)=>0"), 0), 0)
        for at, each in enumerate(parts(self.child(arrow, "parameters"))):
            declared = self.type(self.child(each, "type"))
            self.visit(self.child(each, "value"))
            value = declared or (values[at] if at < len(values) else UNKNOWN)
            self.bind_pattern(self.child(each, "pattern") or each, value)

    def parsed(self, span: Span, before: bytes, after: bytes) -> Node:
        """`before` takes the place of as many bytes on the line of the span's start."""
        tree = parse(self.grammar, before + self.original[span.start : span.end] + after, False)
        start = span.start - len(before)
        self._fragments.append(
            tree.root_node_with_offset(start, self.point(start)) or tree.root_node
        )
        return self._fragments[-1]

    def point(self, offset: int) -> Point:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]
