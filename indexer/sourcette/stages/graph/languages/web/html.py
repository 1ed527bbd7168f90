"""HTML: the scripts and style sheets that a page loads, and the JavaScript that it holds."""

import html
import json
import re
from contextlib import suppress

from tree_sitter import Node

from sourcette.stages.graph.expressions import Expr
from sourcette.stages.graph.languages.web.document import Document, is_script
from sourcette.stages.graph.languages.web.markup import Markup, Span, Tag
from sourcette.stages.graph.parsing.places import Point, blanked

ADDRESS = "address"
"""The form of an import that a browser resolves, as a URL."""
_LOADED = {"stylesheet", "modulepreload"}
_FOR_THE_SERVER = re.compile(rb"\{\{[^{}]*\}\}|\{%[^%]*%\}|\{#\s[^#]*#\}|<%[^%]*%>")
"""What Jinja, Django, Go and their like replace before a browser sees the page."""
_MINIFIED_LINE = 500
"""The mean length of a line, from which a script is taken for a bundle."""


def _stand_in(found: re.Match[bytes]) -> bytes:
    is_value = found[0].startswith((b"{{", b"<%="))
    return b"0" + blanked(found[0][1:]) if is_value else blanked(found[0])


class Extraction(Document):
    def split(self) -> None:
        self.markup = Markup(self.original, any_case=True)
        self.source = _FOR_THE_SERVER.sub(_stand_in, self.original)
        self._base = ""
        self._import_map: dict[str, str] = {}
        self._handlers: list[Span] = []
        for tag in self.markup.scan():
            if isinstance(tag, Tag) and not tag.closes:
                self._add_tag(tag)

    def _add_tag(self, tag: Tag) -> None:
        given = self.markup.value
        if is_script(self.markup, tag):
            self._load(tag, given(tag, "src"))
            if tag.content and not self._is_minified(tag.content):
                self.scripts.append(tag.content)
        elif tag.name == "script" and tag.content and given(tag, "type") == "importmap":
            with suppress(ValueError, TypeError, KeyError):
                self._import_map |= json.loads(self.original[slice(*tag.content)])["imports"]
        elif tag.name == "style":
            self.add_style(tag)
        elif tag.name == "link" and _LOADED & set(given(tag, "rel").lower().split()):
            self._load(tag, given(tag, "href"))
        elif tag.name == "base":
            self._base = given(tag, "href")[: given(tag, "href").rfind("/") + 1]
        for name, each in tag.attributes.items():
            if name.startswith("on") and each.value:
                self._handlers.append(each.value)

    def _is_minified(self, script: Span) -> bool:
        return script.end - script.start > _MINIFIED_LINE * (1 + self.source.count(b"\n", *script))

    def _load(self, tag: Tag, written: str) -> None:
        if address := html.unescape(written).strip():
            is_whole = address.startswith("/") or ":" in address
            address = address if is_whole else self._base + address
            self.add_import(self.point(tag.start - 1), address, form=ADDRESS)

    def add_import(
        self, at: Node | Point, specifier: str, name: str = "", form: str = "", flags: int = 0
    ) -> Expr:
        """An inline module imports by address, unless a bundler is to find the file."""
        if not form and (self._import_map or specifier.startswith("/")):
            specifier, form = str(self._import_map.get(specifier, specifier)), ADDRESS
        return super().add_import(at, specifier, name, form, flags)

    def read_markup(self) -> None:
        for span in self._handlers:
            self.expression(span)
