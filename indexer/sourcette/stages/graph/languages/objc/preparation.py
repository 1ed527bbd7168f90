"""Getting Objective-C ready for a parser that knows none of Apple's macros, and no C++.

Every name keeps its line and column.
"""

import re

from sourcette.stages.graph.languages.c.preparation import Span, code_only, without
from sourcette.stages.graph.parsing.places import blanked

_DIRECTIVE = re.compile(rb"^[ \t]*+#(?:[^\n\\]|\\.)*+", re.M | re.S)
_ARGUMENTS = rb"(?:[ \t]*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))?"
_ENUM = re.compile(
    rb"\btypedef\s++(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*+\([^,()]++,\s*+(\w++)\s*+\)"
)
_LINKAGE = re.compile(rb"\b[A-Z][A-Z0-9_]*_(?:(EXPORT|EXTERN)|(?:STATIC_)?INLINE)\b(?!\()")
_ANNOTATION = re.compile(
    rb"\b(?:(?:NS|API|CF|OBJC|UI|UIKIT|APPKIT|IB|OS)_(?!ENUM\b|OPTIONS\b|ERROR_ENUM|CLOSED_ENUM)"
    rb"\w*?(?:AVAILABLE|DEPRECATED|SWIFT|NONNULL|INITIALIZER|REQUIRES|RETURNS|NOESCAPE|FORMAT"
    rb"|ENUM|APPEARANCE|DESIGNABLE|ROOT_CLASS|AUDIT|BRIDGING|CONSUME|VALID_UNTIL)\w*+"
    rb"|(?:DEPRECATED|UNAVAILABLE)_\w*ATTRIBUTE|IBOutletCollection|__attribute__"
    rb"|__(?:deprecated\w*+|\w+?_(?:UN)?AVAILABLE\w*+|\w+?_PROHIBITED))" + _ARGUMENTS + rb"|\b(?:"
    rb"IBOutlet|IBInspectable|_Null(?:able|_unspecified)|_Nonnull|__(?:nullable|nonnull|unused"
    rb"|kindof|block|weak|strong|unsafe_unretained|autoreleasing|bridge\w*+|covariant))\b"
    rb"|@(?=(?:weak|strong|unsafe)ify\b)|@(?:optional|required)\b"
)
_PROJECT_ANNOTATION = re.compile(
    # `SD_EXPORT @interface`, and `- (void)run SD_DEPRECATED("...");`
    rb"^[ \t]*+([A-Z][A-Z0-9]*+_[A-Z0-9_]++%b)(?=\s++@(?:interface|protocol|implementation))"
    rb"|^(?:[-+]|@property)[^;{]*?[\w)][ \t]++([A-Z][A-Z0-9]*+_[A-Z0-9_]++%b)(?=\s*+[;{])"
    % (_ARGUMENTS, _ARGUMENTS),
    re.M,
)
_CLASS_PART = re.compile(
    rb"^[ \t]*+@(?:(?:class|import)\b[^;]*+;|protocol[\w\s,]*+;"
    rb"|(?:interface|implementation|protocol)\b.*?@end\b)",
    re.M | re.S,
)
_PRAGMA = re.compile(rb"^[ \t]*+#[ \t]*+pragma\b(?:(?!/\*)[^\n])*+", re.M)
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|el|endif)(?:[^\n\\]|\\.)*+", re.M | re.S)
_BRACKETED_SELECTOR = re.compile(rb"@selector\((\()[\w:]++(\))")
_SCOPE = re.compile(rb"(?<=\w)::(?=\w)")
_USING = re.compile(rb"^using\b[^;{}]*+;", re.M)
_CPP_SPELLINGS = {
    # `new Engine()`
    re.compile(rb"(?<![@\w])(new|delete|throw)(?= +[A-Za-z_])"): b"",
    re.compile(rb"\b(auto)\b"): b"id",
    # `for (int n : all)` becomes `for (int n;; all)`. With no room for that, its variable goes.
    re.compile(rb"\bfor ?\((?:[^;:()?\[]|::)*?\w( ?:(?!:) ?)(?<!\w:)"): b";;",
    re.compile(rb"\bfor ?\(([^;:()?\[]*+:)(?=\w)"): b";;",
    # A reference becomes a pointer, a lambda a block, and `Size{1, 2}` a call.
    re.compile(rb"[\w>](?: (&)(?=[\w)])|(&)(?=[ )]))"): b"*",
    re.compile(rb"[=(,]\s*+(\[[&=\w, ]*+\])(?=\s*+(?:\([^()]*+\)\s*+)?\{)"): b"^",
    re.compile(rb"(?<!enum )\b[A-Z]\w*+(\{[^{};\n]++\})"): b"()",
}
"""C++ inside methods, and what takes the place of the group that matches."""


def _code(source: bytes) -> bytes:
    return _DIRECTIVE.sub(lambda found: blanked(found[0]), code_only(source))


def with_plain_linkage(source: bytes) -> bytes:
    """Spell out the macros that stand for `extern` and `static inline`."""
    text = bytearray(source)
    for found in _LINKAGE.finditer(_code(source)):
        text[found.start() : found.end()] = (b"extern" if found[1] else b"static").ljust(
            len(found[0])
        )
    return bytes(text)


def without_annotations(source: bytes) -> bytes:
    """Blank out what only annotates, and make `typedef NS_ENUM(int, Name)` an `enum Name`."""
    code = _code(source)
    spans: list[Span] = [found.span() for found in _ANNOTATION.finditer(code)]
    code = without(code, spans)
    spans += [found.span(found.lastindex or 0) for found in _PROJECT_ANNOTATION.finditer(code)]
    spans += [found.span() for found in _PRAGMA.finditer(source)]
    spans += [found.span(n) for found in _BRACKETED_SELECTOR.finditer(code) for n in (1, 2)]
    spans += _conditionals_around_else(code_only(source))
    enums = list(_ENUM.finditer(code))
    for found in enums:
        spans += [(found.start(), found.start(1)), (found.end(1), found.end())]
    text = bytearray(without(source, spans))
    for found in enums:
        text[found.start() : found.start() + len(b"enum")] = b"enum"
    return bytes(text)


def _conditionals_around_else(code: bytes) -> list[Span]:
    """Find the directives of each `#if` group that cuts a chain of `else` apart."""
    spans: list[Span] = []
    groups: list[list[Span]] = []
    for found in _CONDITIONAL.finditer(code):
        if found[1] == b"if":
            groups.append([])
        if groups:
            groups[-1].append(found.span())
        if groups and found[1] == b"endif":
            group = groups.pop()
            before = (code[max(0, start - 80) : start].rstrip() for start, _ in group)
            after = (code[end : end + 80].lstrip() for _, end in group)
            is_cut = any(e.endswith(b" else") for e in before) or any(
                e.startswith(b"else") for e in after
            )
            spans += group if is_cut else []
    return spans


def class_parts(source: bytes) -> list[Span]:
    """Find what is Objective-C at the top of a file, as opposed to C or C++."""
    return [found.span() for found in _CLASS_PART.finditer(code_only(source))]


def using_directives(source: bytes) -> list[Span]:
    return [found.span() for found in _USING.finditer(code_only(source))]


def with_cpp_as_c(source: bytes) -> bytes:
    """Respell the C++ that would otherwise cost the parser a method, or its whole class."""
    text, code = bytearray(source), _code(source)
    for pattern, replacement in _CPP_SPELLINGS.items():
        for found in pattern.finditer(code):
            start, end = found.span(found.lastindex or 0)
            if replacement == b"()":  # The values between the braces stay.
                text[start], text[end - 1] = replacement
            elif b"\n" not in code[start:end]:
                text[start:end] = replacement.ljust(end - start)
    return bytes(text)


def with_joined_scopes(source: bytes) -> bytes:
    """Let C++'s `std::string` pass for one name."""
    return _SCOPE.sub(b"__", source)
