"""Kotlin's annotations, which `syntax` has taken out of the tree, and what they say."""

import json
import re
from collections import deque

from tree_sitter import Node

from sourcette.stages.graph.languages.jvm.extraction import EXPECTS
from sourcette.stages.graph.languages.kotlin.expressions import (
    ExpressionReader,
)
from sourcette.stages.graph.languages.kotlin.syntax import Annotation
from sourcette.stages.graph.parsing.comments import comment_above
from sourcette.stages.graph.parsing.headings import MAX_DECORATOR

JVM_NAME = re.compile(r'@(?:(get|set|file):)?JvmName\((?:name = )?"([^"]+)"\)')
_GAP = re.compile(rb"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.S)


class Annotations(ExpressionReader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.annotations: deque[Annotation] = deque()
        """Those that are not visited yet."""
        self._hidden: set[int] = set()
        """The definitions that are deprecated as `HIDDEN`: no name can mean them."""
        self._start: int | None = None
        """Where the definition that is being added starts, with its annotations."""

    def written(self, annotation: Annotation) -> str:
        text = self.source[annotation.start : annotation.end].decode("utf-8", "replace")
        return " ".join(text.split())

    def visit_annotations(self, before: int) -> None:
        while self.annotations and self.annotations[0].start < before:
            self._visit_annotation(self.annotations.popleft().call)

    def _visit_annotation(self, call: Node) -> None:
        named = self.child(call, 0) if call.type == "call_expression" else call
        self.type(named)
        if named != call:
            self.visit_rest(call, named)

    def define_annotated(
        self,
        node: Node,
        kind: str,
        name_node: Node,
        body: Node | None,
        name: str = "",
        owner: str = "",
    ) -> int:
        """Like `define`, with the annotations that stand before the definition's name."""
        earlier: list[Annotation] = []
        while self.annotations and self.annotations[0].start < name_node.start_byte:
            earlier.append(self.annotations.popleft())
        own: list[Annotation] = []
        start = node.start_byte
        for each in reversed(earlier):
            if each.target != b"file:" and (
                each.end > start or _GAP.fullmatch(self.source, each.end, start)
            ):
                own.insert(0, each)
                start = min(start, each.start)
            else:
                self._visit_annotation(each.call)
        self._start = start
        position = self.define(node, kind, name_node, body, name=name, owner=owner)
        for each in own:
            self._visit_annotation(each.call)
            if b"DeprecationLevel.HIDDEN" in self.source[each.start : each.end]:
                self._hidden.add(position)
        if own:
            row = self.rows[position]
            row.line -= self.source.count(b"\n", start, node.start_byte)
            written = [self.written(each)[:MAX_DECORATOR] for each in own]
            row.decorators = json.dumps(written, ensure_ascii=False)
        self._start = None
        if "expect" in (self.rows[position].modifiers or "").split():
            self.notes[EXPECTS] = True
        return position

    def finish(self) -> None:
        for position in self._hidden:
            self.definitions[position].name += " (hidden)"

    def doc(self, node: Node, body: Node | None) -> str | None:
        return comment_above(self.source, self._start or node.start_byte, self.comment_marker)

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        return self.source[self._start or node.start_byte : node.end_byte]

    def jvm_names(self, position: int) -> dict[str, str]:
        """Return the names that `@JvmName` gives a definition, by the annotation's target."""
        written = json.loads(self.rows[position].decorators or "[]")
        return {found[1] or "": found[2] for each in written if (found := JVM_NAME.match(each))}
