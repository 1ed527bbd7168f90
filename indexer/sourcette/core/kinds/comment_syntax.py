"""How each language writes comments and strings, for counting lines and comparing files.

A language that is not listed has neither, so each of its lines that is not blank is code.
Here-documents and regular expression literals are not told from code, and a script inside HTML
counts as code throughout.
"""

from typing import NamedTuple


class Span(NamedTuple):
    """A comment or a string: what opens it, what closes it, and how it behaves in between."""

    opening: str
    closing: str
    is_comment: bool = False
    is_docstring: bool = False
    """It is a comment if nothing comes before it on its line."""
    ends_with_line: bool = False
    has_escapes: bool = False
    nests: bool = False


def _line(*openings: str) -> tuple[Span, ...]:
    return tuple(Span(each, "\n", is_comment=True, ends_with_line=True) for each in openings)


def _block(opening: str, closing: str, *, nests: bool = False) -> tuple[Span, ...]:
    return (Span(opening, closing, is_comment=True, nests=nests),)


def _string(*quotes: str) -> tuple[Span, ...]:
    """A string on one line. A stray quote, as in the text of JSX, then spoils only that line."""
    return tuple(Span(each, each, ends_with_line=True, has_escapes=True) for each in quotes)


def _long_string(*quotes: str) -> tuple[Span, ...]:
    return tuple(Span(each, each, has_escapes=True) for each in quotes)


def _raw_string(opening: str, closing: str) -> tuple[Span, ...]:
    return (Span(opening, closing),)


_QUOTES = _string('"', "'")
_SLASHES = _line("//") + _block("/*", "*/")
_NESTED_SLASHES = _line("//") + _block("/*", "*/", nests=True)
_C = _SLASHES + _QUOTES
_HASH = _line("#") + _QUOTES
_MARKUP = _block("<!--", "-->")
_RAW_TRIPLE = _raw_string('"""', '"""')
_ML = _block("(*", "*)", nests=True) + _string('"')
_DOCSTRINGS = tuple(
    Span(prefix + quotes, quotes, is_docstring=True, has_escapes=True)
    for prefix in ("", "r", "u")
    for quotes in ('"""', "'''")
)

_SPANS_OF_LANGUAGES: dict[str, tuple[Span, ...]] = {
    "c objective-c cuda glsl verilog solidity protobuf thrift yacc lex devicetree linker": _C,
    "coccinelle less scss sass stylus haxe dot jsonnet v d": _C,
    "cpp": _C + _raw_string('R"(', ')"'),
    "csharp": _C + _RAW_TRIPLE + _raw_string('@"', '"'),
    "java groovy": _C + _long_string('"""', "'''"),
    "go": _C + _raw_string("`", "`"),
    "javascript typescript": _C + _long_string("`"),
    "vue svelte astro": _C + _long_string("`") + _MARKUP,
    "kotlin scala": _NESTED_SLASHES + _QUOTES + _RAW_TRIPLE,
    "swift": _NESTED_SLASHES + _string('"') + _long_string('"""'),
    "dart": _NESTED_SLASHES + _QUOTES + _long_string('"""', "'''"),
    # A lone `'` starts a lifetime, so only the character that would open a string is listed.
    "rust": _NESTED_SLASHES
    + _long_string('"')
    + _raw_string("'\"", "'")
    + _raw_string("'\\\"", "'")
    + _raw_string('r"', '"')
    + _raw_string('r#"', '"#')
    + _raw_string('r##"', '"##'),
    "zig": _line("//") + _QUOTES,
    "gomod": _line("//"),
    "pug": _line("//"),
    "php": _C + _line("#") + _raw_string("#[", "]"),
    "hcl": _SLASHES + _line("#") + _string('"'),
    "css": _block("/*", "*/") + _QUOTES,
    "python cython starlark gdscript": _HASH + _DOCSTRINGS,
    "ruby": _HASH + _block("\n=begin", "=end"),
    "perl": _HASH + _block("\n=pod", "=cut") + _block("\n=head", "=cut"),
    "shell fish awk tcl r crystal makefile just dockerfile meson kconfig yaml": _HASH,
    "toml graphql elixir": _HASH + _long_string('"""', "'''"),
    "ignore gettext": _line("#"),
    "properties": _line("#", "!"),
    "ini": _line("#", ";"),
    "m4": _line("#", "dnl"),
    "cmake": _HASH + _block("#[[", "]]"),
    "coffeescript": _HASH + _block("###", "###"),
    "julia": _line("#") + _block("#=", "=#", nests=True) + _string('"') + _long_string('"""'),
    "nim": _line("#") + _block("#[", "]#", nests=True) + _string('"') + _RAW_TRIPLE,
    "nix": _line("#") + _block("/*", "*/") + _long_string('"') + _raw_string("''", "''"),
    "powershell": _HASH + _block("<#", "#>"),
    "assembly": _SLASHES + _line(";") + _string('"'),
    "sql": _line("--") + _block("/*", "*/") + _QUOTES,
    "lua": _line("--") + _block("--[[", "]]") + _QUOTES + _raw_string("[[", "]]"),
    "haskell elm": _line("--") + _block("{-", "-}", nests=True) + _string('"'),
    "ada vhdl": _line("--") + _string('"'),
    "ocaml coq": _ML,
    "fsharp": _ML + _line("//") + _RAW_TRIPLE,
    "pascal": _line("//") + _block("{", "}") + _block("(*", "*)") + _string("'"),
    "clojure elisp": _line(";") + _long_string('"'),
    "lisp scheme racket": _line(";") + _block("#|", "|#", nests=True) + _long_string('"'),
    "wat": _line(";;") + _block("(;", ";)", nests=True) + _string('"'),
    "erlang latex bibtex": _line("%"),
    "matlab": _line("%") + _block("%{", "%}"),
    "prolog": _line("%") + _block("/*", "*/"),
    "fortran": _line("!") + _QUOTES,
    "cobol": _line("*>", "\n      *"),
    "visualbasic": _line("'") + _string('"'),
    "vim": _line('"') + _string("'"),
    "batch": _line("::", "REM ", "rem ", "@REM ", "@rem "),
    "html xml svg": _MARKUP,
    "erb ejs": _MARKUP + _block("<%#", "%>"),
    "razor": _MARKUP + _block("@*", "*@"),
    "jinja twig": _MARKUP + _block("{#", "#}"),
    "liquid": _MARKUP + _block("{% comment %}", "{% endcomment %}"),
    "handlebars": _MARKUP + _block("{{!--", "--}}") + _block("{{!", "}}"),
    "haml": _line("-#"),
}

SPANS = {
    language: spans for names, spans in _SPANS_OF_LANGUAGES.items() for language in names.split()
}
"""An opening that starts with a newline counts only at the start of a line."""
