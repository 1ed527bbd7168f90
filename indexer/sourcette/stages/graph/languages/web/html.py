"""HTML and CSS: the scripts and style sheets that they load."""

import html
import re

from tree_sitter import Node

from sourcette.core.jsonc import without_comments
from sourcette.stages.graph.expressions import NOTHING, Expr
from sourcette.stages.graph.parsing.extractor import Extractor

ADDRESS = "address"
"""The form of an import that a browser resolves, as a URL."""
_REMOTE = re.compile(r"[A-Za-z][\w+.-]*:|//")
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s);]+))""", re.I)
_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_MODULE = re.compile(r"""\b(?:from|import)[\s(]*["'](\.{0,2}/[^"']+)""")
_LOADED = {"stylesheet", "modulepreload"}


class Extraction(Extractor):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.grammar = f"tree_sitter_{'css' if path.lower().endswith('.css') else 'html'}.language"
        self._base = ""

    def on_import_statement(self, node: Node, use: int) -> Expr:
        for forms in _IMPORT.findall(_CSS_COMMENT.sub("", self.text(node))):
            self._add(node, "".join(forms))
        return NOTHING

    def on_rule_set(self, node: Node, use: int) -> Expr:
        return NOTHING

    def on_start_tag(self, node: Node, use: int) -> Expr:
        name = self.text(node.named_child(0)).lower() if node.named_child_count else ""
        if name not in ("script", "link", "base", "style"):
            return NOTHING
        given = {
            self.text(self.child(each, 0)).lower(): html.unescape(
                self.text(self.child(each, 1)).strip("\"'")
            )
            for each in node.named_children[1:]
        }
        if name == "script":
            self._add(node, given.get("src", ""))
            if given.get("type", "").lower() == "module":
                for address in _MODULE.findall(
                    without_comments(self.text(node.next_named_sibling))
                ):
                    self._add(node, address)
        elif name == "link" and _LOADED & set(given.get("rel", "").lower().split()):
            self._add(node, given.get("href", ""))
        elif name == "base":
            self._base = given.get("href", "")[: given.get("href", "").rfind("/") + 1]
        elif name == "style" and (content := node.next_named_sibling):
            self.on_import_statement(content, use)
        return NOTHING

    on_self_closing_tag = on_start_tag

    def _add(self, node: Node, address: str) -> None:
        if (address := address.strip()) and not _REMOTE.match(address):
            address = address if address.startswith("/") else self._base + address
            if not _REMOTE.match(address):
                self.add_import(node, address, form=ADDRESS)
