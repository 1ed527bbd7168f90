"""Finding the C# in a Razor file, where markup and code each hold the other."""

import re
from dataclasses import dataclass, field

Span = tuple[int, int]

_IN_MARKUP = re.compile(
    rb"@\*.*?\*@|@@|(?<![A-Za-z0-9])@|<(?P<closes>/?)(?P<tag>[A-Za-z][\w.:-]*)", re.S
)
_LITERAL = (
    rb'@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\\n])*"|' rb"""'(?:\\.[^'\n]*|[^'\\\n])'|//[^\n]*|/\*.*?\*/"""
)
_IN_BRACKETS = re.compile(_LITERAL + rb"|[][()]", re.S)
_IN_CODE = re.compile(_LITERAL + rb"|@\*.*?\*@|[{}]|@:|<(?=[A-Za-z])|@(?=[\w(])", re.S)
_DIRECTIVE = re.compile(
    rb"(using(?!\s*\()|model|inject|inherits|implements|layout|namespace|typeparam|attribute|page"
    rb"|rendermode|addTagHelper|removeTagHelper|section)[ \t]+([^\n;]*)"
)
_MEMBERS = re.compile(rb"(?:code|functions)\s*\{")
_STATEMENT = re.compile(rb"\{|(?:if|for|foreach|while|switch|using|lock)\s*\(|(?:try|do)\s*\{")
_CONTINUATION = re.compile(rb"\s*(?:else\s*(?:\{|if\b)|(?:catch|finally)\s*[({])")
_NAME = re.compile(rb"(?:await\s+)?[A-Za-z_]\w*")
_SUFFIX = re.compile(rb"[?!]?\.[A-Za-z_]\w*|\??[\[(]")
_IN_TAG = re.compile(
    rb"""(?P<end>/?>)"""
    rb"""|\s(?:@[\w:-]+|On[A-Z]\w*|\w+Changed|[A-Z]\w*(?=="\(+\) *=>))="(?P<code>(?![@"]))?"""
    rb"""|\sasp-(?:validation-)?for="(?P<member>(?=\w))|(?<!\w)@|["]"""
)
"""The value of a directive or of a callback is code, also without an `@`, and so is a lambda.
That of `asp-for` is a member of the model."""
_ATTRIBUTE_VALUE = re.compile(rb'(?:\((?:[^()]|\([^()]*\))*+\)|[^"])*+')
_VOID = (b"br", b"hr", b"img", b"input", b"link", b"meta")


@dataclass
class Code:
    directives: list[tuple[bytes, Span]] = field(default_factory=list)
    members: list[Span | bytes] = field(default_factory=list)
    statements: list[Span | bytes] = field(default_factory=list)
    """Both are spans of the file, with the text that must stand between them to make C#."""
    tags: list[Span] = field(default_factory=list)


class Scanner:
    """Each method reads from an offset, and returns the one at which it has stopped."""

    def __init__(self, source: bytes) -> None:
        self.source, self.code = source, Code()
        self._out = self.code.statements
        self._markup(0, len(source))

    def _markup(self, at: int, end: int, one_element: bool = False) -> int:
        outermost, depth = b"", 0
        while found := _IN_MARKUP.search(self.source, at, end):
            at = found.end()
            if found[0] == b"@":
                at = self._transition(at)
            elif name := found["tag"]:
                if name[:1].isupper() and not found["closes"]:
                    self.code.tags.append(found.span("tag"))
                at, outermost = self._attributes(at), outermost or name
                is_empty = name in _VOID or self.source.endswith(b"/>", 0, at)
                if name == outermost and not is_empty:
                    depth += -1 if found["closes"] else 1
                if one_element and depth <= 0:
                    return at
        return max(at, end)

    def _attributes(self, at: int) -> int:
        in_quotes = False
        while found := _IN_TAG.search(self.source, at):
            at = found.end()
            if found["end"] and not in_quotes:
                return at
            in_quotes ^= found[0].endswith(b'"')
            if found[0] == b"@":
                at = at + 1 if self.source.startswith(b"@", at) else self._expression(at)
            elif found.lastgroup in ("code", "member"):
                value = _ATTRIBUTE_VALUE.match(self.source, at)
                holder = b"Model." if found.lastgroup == "member" else b""
                at = self._add_expression(at, value.end() if value else at, holder)
        return len(self.source)

    def _transition(self, at: int) -> int:
        """Read what follows an `@`."""
        if found := _DIRECTIVE.match(self.source, at):
            self.code.directives.append((found[1], found.span(2)))
            return found.start(2) if found[1] == b"section" else found.end()
        if found := _MEMBERS.match(self.source, at):
            self._out = self.code.members
            end = self._block(found.end(), depth=1)
            self._out = self.code.statements
            return end
        if not _STATEMENT.match(self.source, at):
            return self._expression(at)
        if self.source.startswith(b"{", at):  # What it declares is seen after it.
            return self._block(at + 1, depth=1)
        while _CONTINUATION.match(self.source, at := self._block(at)):
            pass
        return at

    def _block(self, at: int, depth: int = 0) -> int:
        """Read up to the brace that ends a block. It is kept, if the one that opens it was."""
        start, keeps_braces = at, not depth
        while found := _IN_CODE.search(self.source, at):
            at, token = found.end(), found[0]
            depth += (token == b"{") - (token == b"}")
            if token == b"}" and depth <= 0:
                self._out.append((start, at if keeps_braces else at - 1))
                return at
            is_tag = token == b"<" and self._starts_statement(start, found.start())
            if is_tag or token.startswith((b"@*", b"@:")) or token == b"@":
                self._out.append((start, found.start()))
                if is_tag:
                    at = self._markup(found.start(), len(self.source), one_element=True)
                elif token == b"@:":
                    at = self._markup(at, self.source.find(b"\n", at) + 1 or len(self.source))
                elif token == b"@" and self._starts_statement(start, found.start()):
                    at = at if _STATEMENT.match(self.source, at) else self._expression(at)
                start = at
        self._out.append((start, len(self.source)))
        return len(self.source)

    def _starts_statement(self, start: int, at: int) -> bool:
        before = self.source[max(start, at - 400) : at]
        is_first_on_line = b"\n" in before and not before.rpartition(b"\n")[2].strip()
        return is_first_on_line or before.rstrip()[-1:] in b"{};:"

    def _expression(self, start: int) -> int:
        if self.source.startswith(b"(", start):
            return self._add_expression(start, self._brackets(start + 1))
        if not (name := _NAME.match(self.source, start)):
            return start
        at = name.end()
        while found := _SUFFIX.match(self.source, at):
            at = self._brackets(found.end()) if found[0].endswith((b"(", b"[")) else found.end()
        return self._add_expression(start, at)

    def _brackets(self, at: int) -> int:
        depth = 1
        for found in _IN_BRACKETS.finditer(self.source, at):
            depth += (found[0] in (b"(", b"[")) - (found[0] in (b")", b"]"))
            if not depth:
                return found.end()
        return at

    def _add_expression(self, start: int, end: int, holder: bytes = b"") -> int:
        self._out += [b"_ =" + holder, (start, end), b";"]
        return end
