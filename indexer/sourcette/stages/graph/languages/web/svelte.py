"""Svelte's components: blocks such as `{#each}`, directives such as `use:`, and `$stores`."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, UNKNOWN, Expr
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.web.component import Component
from sourcette.stages.graph.languages.web.markup import Markup, Span, Tag

_BLOCK = re.compile(rb"\s*([#:/@])(else\s+if|[a-z]+)")
_EACH = re.compile(rb"(.*)\sas\b(?!\s+const\b)(.*?)(\s\(.*\))?\s*", re.S)
_AWAIT = re.compile(rb"(.*)\s(then|catch)\b(.*)", re.S)
_SNIPPET = re.compile(rb"\s*([\w$]+)[^(]*\((.*)\)", re.S)
_CALLING = ("use", "transition", "in", "out", "animate")
_WITH_SHORTHAND = ("bind", "class", "style")
_RUNES = ("state", "derived", "props", "effect", "bindable", "inspect", "host")
_GIVE_THEIR_ARGUMENT = ("$state", "$state.raw", "$derived")


class Extraction(Component):
    def split(self) -> None:
        self.markup = Markup(self.original, b"{", code_in_quotes=True)
        self._awaited: Expr = UNKNOWN
        for part in self.markup.scan():
            self.add_part(part)

    def on_identifier(self, node: Node, use: int) -> Expr:
        """`$count` is the value of the store `count`."""
        name = self.text(node)
        store = name.removeprefix("$")
        if store == name or store in _RUNES or not self.is_bound(store):
            return self.use_name(node, use, name)
        self.note_at(self.point(node.start_byte + 1), self.global_name(store, FILE), store, use)
        return UNKNOWN

    on_shorthand_property_identifier = on_identifier

    def on_call_expression(self, node: Node, use: int) -> Expr:
        if self.text(self.child(node, "function")) not in _GIVE_THEIR_ARGUMENT:
            return super().on_call_expression(node, use)
        declared = self.type(self.child(self.child(node, "type_arguments"), 0))
        given = self.visit(self.child(self.child(node, "arguments"), 0))
        return declared or given

    def read_tag(self, tag: Tag) -> None:
        lent = [each for each in tag.attributes.values() if each.name.startswith("let:")]
        tag.code = [span for span in tag.code if all(span != each.value for each in lent)]
        super().read_tag(tag)
        for each in tag.attributes.values():
            directive, _, name = each.name.partition("|")[0].partition(":")
            start = each.start + len(directive) + 1
            if directive in _CALLING:
                self.use_path(start, name, CALL)
            elif directive in _WITH_SHORTHAND and not each.value:
                self.use_path(start, name)
            elif directive == "let":
                self.bind_all(each.value or Span(start, start + len(name)))

    def read_code(self, span: Span) -> None:
        if not (found := _BLOCK.match(self.original, *span)):
            self.expression(span)
            return
        sign, word, rest = found[1], found[2], Span(found.end(), span.end)
        if word == b"snippet" and (snippet := _SNIPPET.match(self.original, *rest)):
            self.bind_all(Span(*snippet.span(1)))
            self.open("#")
            self.bind_all(Span(*snippet.span(2)))
            return
        if sign in b":/":
            self.close("#")
        if sign in b"#:":
            self.open("#")
        if sign != b"/":
            self._read_head(word, rest)

    def _read_head(self, word: bytes, rest: Span) -> None:
        """Read what follows the word that opens a block."""
        if word == b"each" and (loop := _EACH.fullmatch(self.original, *rest)):
            items = self.expression(Span(*loop.span(1)))
            self.bind_all(Span(*loop.span(2)), self.element_of(items))
            if loop[3]:
                self.expression(Span(loop.start(3) + 1, loop.end(3)))
        elif word == b"await":
            short = _AWAIT.fullmatch(self.original, *rest)
            self._awaited = self.awaited(self.expression(Span(*short.span(1)) if short else rest))
            if short:
                self._read_head(short[2], Span(*short.span(3)))
        elif word in (b"then", b"catch"):
            self.bind_all(rest, self._awaited if word == b"then" else UNKNOWN)
        elif word == b"const":
            self.visit(self.child(self.parsed(rest, b"const", b""), 0))
        elif word != b"else":
            self.expression(rest)
