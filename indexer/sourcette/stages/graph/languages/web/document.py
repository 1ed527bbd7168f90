"""JavaScript inside markup: what pages and components share.

The scripts are read as one module, with all else blanked out. Each expression in the markup is
then parsed alone, so that an error costs only that one, and is moved to its place in the file.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sourcette.stages.graph.expressions import UNKNOWN, Expr
from sourcette.stages.graph.languages.javascript.extraction import Extraction as JavaScript
from sourcette.stages.graph.languages.javascript.extraction import grammar_for
from sourcette.stages.graph.languages.web.markup import Markup, Span, Tag
from sourcette.stages.graph.languages.web.styles import STYLE, read_styles
from sourcette.stages.graph.parsing.comments import leading_comment
from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import Lines, keep_only
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import parts

_SCRIPT_TYPE = re.compile(r"|module|\w+/(?:x-)?(?:(?:java|type|ecma)script|babel|jsx)", re.I)


def is_script(markup: Markup, tag: Tag) -> bool:
    """A script's tag can also hold data, or a template."""
    is_code = _SCRIPT_TYPE.fullmatch(markup.value(tag, "type").strip())
    return tag.name == "script" and not tag.closes and bool(is_code)


class Document(JavaScript):
    markup: Markup

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.point = Lines(source).point
        self.scripts: list[Span] = []
        self.dialect = "js"
        self._styles: list[Tag] = []
        self._fragments: list[Node] = []
        """Nodes are known by their addresses, so all must live until the file is read."""

    def split(self) -> None:
        """Set `markup`, and find the parts of the file."""
        raise NotImplementedError

    def read_markup(self) -> None:
        """Visit the code outside the scripts, which have been read."""
        raise NotImplementedError

    def add_style(self, tag: Tag) -> None:
        self._styles.append(tag)

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        yield self.grammar, self._scripts_only

    def read(self, watched: bool = False) -> None:
        self.split()
        self.grammar = grammar_for(f".{self.dialect}", b"")
        self._scripts_only = keep_only(self.source, self.scripts, b";").rstrip()
        super().read(watched)
        for tag in self._styles:
            if address := self.markup.value(tag, "src"):
                self.add_import(self.point(tag.start), address, form=STYLE)
            elif tag.content:
                read_styles(self, tag.content, self.markup.value(tag, "lang"))

    def leading_doc(self, root: Node) -> str | None:
        return leading_comment(self._scripts_only)

    def on_program(self, node: Node, use: int) -> Expr:
        super().on_program(node, use)
        self.after_scripts(node)
        self.enter_block()
        self.scope.function, self.source = Function(), self.original
        self.later(self.read_markup)
        return UNKNOWN

    def after_scripts(self, root: Node) -> None:
        """Called before the bodies of the scripts' functions are read."""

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
