"""CSS, SCSS and Less: what a style sheet loads, and its variables, mixins and functions.

These stand out by their first character, so a scan for them needs no grammar, and loses nothing
to syntax that it does not know. A definition's name in the interface is its `style_key`, which
keeps it apart from the names of a script in the same file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sourcette.stages.graph.expressions import CALL, VALUE
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.web.markup import Span
from sourcette.stages.graph.parsing.comments import comment_above, leading_comment
from sourcette.stages.graph.parsing.extractor import Export, Extractor
from sourcette.stages.graph.parsing.places import blanked
from sourcette.stages.graph.parsing.scanned import ScannedDefinitions
from sourcette.stages.graph.parsing.scopes import Measures

STYLE = "style"
"""The form of a style sheet's imports. Their `name` is one of the following, or a namespace."""
SHARED, UNQUALIFIED, FORWARDED = "@import", "@use *", "@forward "
"""A prefix for the names that are passed on can follow the last."""
VARIABLE, MIXIN, FUNCTION = "variable", "macro", "function"

_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_COMMENT = re.compile(_STRING + rb"|url\([^)'\"\n]*\)|(/\*.*?(?:\*/|\Z)|//[^\n]*)", re.S)
_LOAD = re.compile(rb"@(use|forward|import)\b\s*(?:\([\w\s,]*\)\s*)?", re.I)
_ADDRESS = re.compile(
    rb"""(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s);,]+))\s*\)?\s*(,\s*)?""", re.I
)
_AS = re.compile(rb"as\s+([\w*-]+)")
_NAME = rb"[A-Za-z_\x80-\xff-][\w\x80-\xff-]*+"
_COMMON = rb"(?P<brace>[{}])|(?P<string>%s)|" % _STRING
_SASS = re.compile(
    _COMMON + rb"@(?P<defines>mixin|function)\s+(?P<defined>%s)"
    rb"|(?P<binds>@each\s[^;{]*?\sin\b|@for\s+\$\S+|\busing\s*\([^)]*)"
    rb"|(?P<branch>@if|@else\s+if|@while)\b"
    rb"|(?:(?P<includes>@include\s+)|(?<![\w@%%-])|(?=\$))(?:(?P<space>%s)\.)?"
    rb"(?P<name>\$%s|%s(?(includes)|(?=\()))" % (_NAME, _NAME, _NAME, _NAME)
)
_LESS = re.compile(
    _COMMON + rb"\.(?P<defined>%s)(?=\s*\((?:[^(){}]|\([^()]*\))*+\)\s*(?:\{|when\b))"
    rb"|(?P<name>@%s|@\{%s\})|(?P<includes>\.%s)(?=\s*[(;!])" % (_NAME, _NAME, _NAME, _NAME)
)
_INTERPOLATED = re.compile(rb"[#@]\{[^}]*\}")
_PARAMETER = re.compile(rb"[(,;]\s*([$@]%s)" % _NAME)
_BOUND = re.compile(rb"\$%s" % _NAME)
_ASSIGNED = re.compile(rb"\s*:")
_HEAD = re.compile(rb"(?:[#@]\{[^}]*\}|[^{])*+")
_VALUE = re.compile(rb"(?:%s|[#@]\{[^}]*\}|[^;{}])*+" % _STRING)


def style_key(kind: str, name: str) -> str:
    return f"{STYLE} {kind} {name}"


def importer_key(path: str) -> str:
    """Return what a sheet is exported under that may share its names with this file."""
    *folders, name = path.rstrip("/").split("/")
    stem = name.partition(".")[0].lstrip("_")
    return style_key("importer", folders[-1] if stem == "index" and folders else stem)


class Extraction(Extractor):
    def read(self, watched: bool = False) -> None:
        self.file_doc = leading_comment(self.source)
        read_styles(self, Span(0, len(self.source)), self.path.rpartition(".")[2].lower())

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        shared = {importer_key(each.specifier) for each in self.imports if each.name == SHARED}
        yield from ((key, FILE, "file") for key in sorted(shared))


def read_styles(extractor: Extractor, span: Span, dialect: str) -> None:
    sheet = _Sheet(extractor, span, dialect)
    sheet.read_imports()
    if dialect in ("scss", "less"):
        sheet.read_names(sheet.span)


@dataclass
class _Block:
    position: int
    """Of the mixin or function that it is in."""
    names: set[str] = field(default_factory=set)


class _Sheet:
    def __init__(self, extractor: Extractor, span: Span, dialect: str) -> None:
        self.extractor, self.span, self.is_less = extractor, span, dialect == "less"
        self.is_plain = dialect not in ("scss", "sass", "less")
        code = _COMMENT.sub(self._without_comment, extractor.original[span.start : span.end])
        self.code = b" " * span.start + code
        self._found = ScannedDefinitions(extractor, self.code)
        self.point = self._found.point
        self._blocks = [_Block(FILE)]
        self._coming = _Block(FILE)
        """The block whose head is being read."""
        self._head_end = 0

    def _without_comment(self, found: re.Match[bytes]) -> bytes:
        is_comment = found[1] and not (self.is_plain and found[1].startswith(b"//"))
        return blanked(found[0]) if is_comment else found[0]

    def read_imports(self) -> None:
        for statement in _LOAD.finditer(self.code, *self.span):
            at, rule = statement.end(), statement[1].lower()
            while self._starts_statement(statement.start()) and (
                found := _ADDRESS.match(self.code, at)
            ):
                address, at = _text(found[1] or found[2] or found[3] or b""), found.end()
                given = _text(named[1]) if (named := _AS.match(self.code, at)) else ""
                if rule == b"use":
                    own = address.rpartition("/")[2].partition(".")[0].lstrip("_")
                    name = UNQUALIFIED if given == "*" else given or own.rpartition(":")[2]
                else:
                    name = SHARED if rule == b"import" else FORWARDED + given.rstrip("*")
                self.extractor.add_import(self.point(found.start()), address, name, STYLE)
                if not found[4]:
                    break

    def _starts_statement(self, offset: int) -> bool:
        while offset > self.span.start and self.code[offset - 1 : offset].isspace():
            offset -= 1
        return offset == self.span.start or self.code[offset - 1] in b";{}\"'"

    def read_names(self, span: Span) -> None:
        for found in (_LESS if self.is_less else _SASS).finditer(self.code, *span):
            groups = found.groupdict()
            if groups["brace"]:
                self._pass_brace(found)
            elif groups["string"]:
                for each in _INTERPOLATED.finditer(self.code, *found.span()):
                    self.read_names(Span(*each.span()))
            elif groups["defined"]:
                self._define_callable(found, groups.get("defines") == b"function")
            elif groups.get("binds") or groups.get("branch"):
                self._coming.names.update(map(self._spelling, _BOUND.findall(found[0])))
                if measures := self.extractor.measures.get(self._blocks[-1].position):
                    measures.complexity += 1
            elif groups["name"]:
                self._read_name(found, _text(groups.get("space") or b"").lstrip("-"))
            elif self._starts_statement(found.start()):
                self._use(MIXIN, found.start() + 1, found[0][1:])

    def _pass_brace(self, found: re.Match[bytes]) -> None:
        position = self._blocks[-1].position
        if found[0] == b"}":
            if len(self._blocks) > 1 and self._blocks.pop().position != self._blocks[-1].position:
                self._found.end(position, found.end())
        elif self.code.endswith(b"#", 0, found.start()):
            self._blocks.append(_Block(position))
        else:
            if self._coming.position == FILE:
                self._coming.position = position
            self._blocks.append(self._coming)
            self._coming = _Block(FILE)

    def _define_callable(self, found: re.Match[bytes], is_function: bool) -> None:
        self._head_end = _end_of(_HEAD, self.code, found.end())
        parameters = _PARAMETER.findall(self.code, found.end(), self._head_end)
        self._coming = _Block(FILE, set(map(self._spelling, parameters)))
        kind = FUNCTION if is_function else MIXIN
        self._coming.position = position = self._define(kind, found, "defined", self._head_end)
        if is_function:
            self.extractor.measures[position] = Measures()
            self.extractor.rows[position].parameters = len(parameters)

    def _read_name(self, found: re.Match[bytes], space: str) -> None:
        written, start = found["name"], found.start("name")
        if not written.startswith((b"$", b"@")):
            self._use(MIXIN if found["includes"] else FUNCTION, start, written, space)
            return
        written = written.translate(None, b"{}")
        name = self._spelling(written)
        if not space and any(name in each.names for each in (*self._blocks, self._coming)):
            return
        if space or not _ASSIGNED.match(self.code, found.end()):
            self._use(VARIABLE, start, written, space)
        elif self._starts_statement(start):  # Anything else is the keyword of an argument.
            end = _end_of(_VALUE, self.code, found.end())
            is_new = (FILE, style_key(VARIABLE, name)) not in self.extractor.positions
            if len(self._blocks) == 1 and is_new:
                self._found.end(self._define(VARIABLE, found, "name", end), end)
            elif len(self._blocks) == 1 or b"!global" in self.code[start:end]:
                self._use(VARIABLE, start, written)
            else:
                self._blocks[-1].names.add(name)

    def _spelling(self, name: bytes) -> str:
        """To Sass, a hyphen and an underscore are the same."""
        return _text(name if self.is_less else name.replace(b"_", b"-"))

    def _use(self, kind: str, start: int, written: bytes, space: str = "") -> None:
        meaning = self.extractor.special(f"{style_key(kind, self._spelling(written))} {space}")
        source = self._blocks[-1].position if start >= self._head_end else self._coming.position
        use = VALUE if kind == VARIABLE else CALL
        self.extractor.sites.append((self.point(start), meaning, _text(written), use, source))

    def _define(self, kind: str, found: re.Match[bytes], group: str, head_end: int) -> int:
        key = style_key(kind, self._spelling(found[group]))
        position = self._found.begin(kind, (found.start(), head_end), found.span(group), key=key)
        row = self.extractor.rows[position]
        row.doc = comment_above(self.extractor.original, found.start(), b"//")
        row.exported = self.is_less or not row.name.lstrip("$").startswith(("-", "_"))
        return position


def _end_of(pattern: re.Pattern[bytes], code: bytes, start: int) -> int:
    found = pattern.match(code, start)
    return found.end() if found else start


def _text(code: bytes) -> str:
    return code.decode("utf-8", "replace")
