"""What Vue, Svelte and Astro share: a file is one component, with scripts and a template.

The component is a class, named after the file, and a tag is a call to it.
"""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.javascript.extraction import pascal_case
from sourcette.stages.graph.languages.javascript.modules import EXPORT
from sourcette.stages.graph.languages.web.document import Document, is_script
from sourcette.stages.graph.languages.web.markup import Span, Tag
from sourcette.stages.graph.parsing.scopes import Scope

_BEFORE_ATTRIBUTE = re.compile(rb"\s*(?:\.\.\.|@attach)")


def camel_case(name: str) -> str:
    return name[:1] + pascal_case(name)[1:]


class Component(Document):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.is_module = True
        self.position = FILE
        """Of the component's definition."""
        self.template: list[Tag | Span] = []
        self._open: list[tuple[str, Scope]] = []
        """The open tags, each with the scope around it."""

    def add_part(self, part: Tag | Span) -> None:
        if isinstance(part, Span) or part.name not in ("script", "style"):
            self.template.append(part)
        elif part.name == "style":
            self.add_style(part)
        elif is_script(self.markup, part):
            if (dialect := self.markup.value(part, "lang")) in ("ts", "tsx", "typescript"):
                self.dialect = "tsx" if "tsx" in (dialect, self.dialect) else "ts"
            if part.content:
                self.scripts.append(part.content)
            if (address := self.markup.value(part, "src")).startswith((".", "@", "~")):
                self.add_import(self.point(part.start), address)

    def after_scripts(self, root: Node) -> None:
        if (FILE, EXPORT + "default") not in self.aliases:
            self.define_component(root)
            self.scope = self.top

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

    def read_markup(self) -> None:
        self.scope.position = self.position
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

    def begin_template(self) -> None:
        """Bind the names that only the template sees."""

    def is_bound(self, name: str) -> bool:
        return (FILE, name) in self.positions or (FILE, name) in self.aliases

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
            prefix = _BEFORE_ATTRIBUTE.match(self.original, *span)
            self.expression(Span(prefix.end(), span.end) if prefix else span)

    def use_path(self, start: int, path: str, use: int = VALUE) -> Expr:
        """Record a use of a name, or of a dotted one, that stands at an offset."""
        if not all(each.replace("$", "_").isidentifier() for each in path.split(".")):
            return UNKNOWN
        return self.visit(self.fragment(Span(start, start + len(path.encode()))), use)
