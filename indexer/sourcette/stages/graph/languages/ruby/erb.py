"""ERB: the Ruby between `<%` and `%>`. In a Rails view, also its helpers and what it renders."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, Expr
from sourcette.stages.graph.facts import DEFERRED
from sourcette.stages.graph.languages.ruby.extraction import CONTROLLER
from sourcette.stages.graph.languages.ruby.extraction import Extraction as Ruby
from sourcette.stages.graph.languages.ruby.views import HELPER, PARTIAL, TEMPLATE, view_folder
from sourcette.stages.graph.parsing.places import keep_only
from sourcette.stages.graph.parsing.walker import parts

_TAG = re.compile(rb"<%(?:%|#.*?%>|(?:==?|-)?(.*?)-?(?:%>|\Z))", re.S)
_LAST_COMMENT = re.compile(
    rb"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^#"']|(?<=\S)#|#\{)*+(?=#)"""
)
"""A line up to its comment, which must not hide the tags that follow on the same line."""
_RENDERED = {"": PARTIAL, "partial": PARTIAL, "layout": PARTIAL, "template": TEMPLATE}


class Extraction(Ruby):
    def pieces(self) -> Iterator[tuple[str, bytes]]:
        yield self.grammar, keep_only(self.original, self._spans(), b";")

    def _spans(self) -> Iterator[tuple[int, int]]:
        for tag in _TAG.finditer(self.original):
            if tag[1]:
                start, end = tag.span(1)
                last_line = max(start, self.original.rfind(b"\n", start, end) + 1)
                code = _LAST_COMMENT.match(self.original[last_line:end])
                yield start, last_line + code.end() if code else end

    @property
    def _in_view(self) -> bool:
        return view_folder(self.path) is not None and not self.scope.this

    def _without_receiver(self, node: Node, name: str) -> Expr:
        if not self._in_view:
            return super()._without_receiver(node, name)
        helper = self.special(HELPER + name)
        self.note(node, helper, name, CALL)
        return helper

    def on_instance_variable(self, node: Node, use: int) -> Expr:
        """It has the type that the controller gives it. Which action did so stays open."""
        if not self._in_view:
            return super().on_instance_variable(node, use)
        return self.part(self.special(CONTROLLER), self.text(node))

    def on_call(self, node: Node, use: int) -> Expr:
        if self.text(self.child(node, "method")) == "render" and self._in_view:
            for keyword, value in map(self.argument, parts(self.child(node, "arguments"))):
                if value and keyword in _RENDERED and (name := self.literal_name(value)):
                    self.add_import(value, name, form=_RENDERED[keyword], flags=DEFERRED)
        return super().on_call(node, use)
