"""Telling a file's language from its content, where its name does not settle it."""

import re

from sourcette.core.kinds.languages import extension_of, language_of

_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "ksh", "dash", "ash", "bats"), "shell"),
    **dict.fromkeys(("python", "pypy", "uv", "pipx"), "python"),
    **dict.fromkeys(("node", "nodejs", "zx"), "javascript"),
    **dict.fromkeys(("deno", "bun", "ts-node", "tsx"), "typescript"),
    **dict.fromkeys(("ruby", "jruby", "rake"), "ruby"),
    **dict.fromkeys(("awk", "gawk", "mawk"), "awk"),
    **dict.fromkeys(("tclsh", "wish", "expect"), "tcl"),
    **{name: name for name in ("perl", "php", "lua", "fish", "elixir", "groovy", "julia")},
    **{name: name for name in ("swift", "scala", "kotlin", "dart", "racket", "crystal", "just")},
    "luajit": "lua",
    "pwsh": "powershell",
    "Rscript": "r",
    "make": "makefile",
    "escript": "erlang",
    "runhaskell": "haskell",
    "guile": "scheme",
}

# Each clue starts with a newline, not `^`, which lets `re` skip ahead instead of trying each byte.
_XML = rb"\A\s*<\?xml\b"
_OBJECTIVE_C = (
    rb"\n(?:@interface \w+\s*[:(<]|@(?:implementation|protocol)\s|@(?:class|import) [\w., ]+;"
    rb'|#import\s*["<]|#include <(?:Foundation|UIKit|AppKit|Cocoa)/|typedef NS_(?:ENUM|OPTIONS)\b'
    rb"|(?:static|extern|FOUNDATION_EXPORT) (?:const )?NS[A-Z][a-z]\w+ ?\*)"
)
"""A comment for Doxygen has `@class Name` and `@interface Name` too, with nothing after them."""
_MATLAB = rb"\n[ \t]*(?:function\b[^{\n]*\n|classdef\s|%)"
_NOTHING_OF_C = rb"(?s)\A(?!.*(?://|/\*|\)\s*\{|\n#[ \t]*(?:include|define|if)))\s*\S"
_CPP = (
    rb"\n[ \t]*+(?:template\s*<|(?:inline )?namespace(?: [\w:]+)?\s*\{|using namespace \w+[\w:]*;"
    rb"|class \w[\w ]*\s*(?:\{|:\s*(?:public|private|protected|virtual) )|enum class \w"
    rb"|(?:public|private|protected):[ \t\r]*\n[^\n]*[;{(]"
    rb"|#[ \t]*include <(?:string(?:_view)?|vector|memory|map|set|unordered_\w+|[io]+stream"
    rb"|algorithm|utility|functional|optional|cstd(?:int|def|lib|io)|cstring|type_traits)>)"
)
_CLUES: dict[str, list[tuple[bytes, str | None]]] = {
    ".h": [(_OBJECTIVE_C, "objective-c"), (_CPP, "cpp")],
    ".m": [(_OBJECTIVE_C, "objective-c"), (_MATLAB, "matlab"), (_NOTHING_OF_C, "matlab")],
    ".ts": [(_XML, "xml"), (rb"\A\s*<!DOCTYPE TS>", "xml")],
    ".tsx": [(_XML, "xml")],
    ".pl": [(rb"\n[ \t]*(?:use \w|my [$@%(]|sub \w)", "perl"), (rb"\n[^#\n]*:-", "prolog")],
    ".v": [(rb"\n(?:Require|Theorem|Lemma|Proof)\b", "coq"), (rb"\n(?:pub )?fn \w", "v")],
    ".d": [(rb"\A\s*[\w./-]+\.(?:o|d|rlib|rmeta)\b[^\n]*:", "makefile")],
    ".fs": [(rb"\n[ \t]*(?:#version |uniform |varying |precision \w+p )", "glsl")],
    ".cls": [(rb"\n(?:VERSION 1\.0 CLASS|Attribute VB_)", "visualbasic")],
    ".inc": [(rb"\A\s*<\?php", "php")],
    ".sc": [(rb"\n(?:import|object|val|def) ", "scala")],
}
"""For each extension that languages share, patterns to try in order. With no match, the name's
usual language stands."""
_COMPILED = {
    extension: [(re.compile(clue), language) for clue, language in clues]
    for extension, clues in _CLUES.items()
}
_IN_ANY_FILE = [(re.compile(_XML), "xml"), (re.compile(rb"\A\s*<\?php"), "php")]
_OFFERED_TO_C = re.compile(rb"#[ \t]*if[^\n]*__cplusplus")
"""A header that asks whether it is read as C++ is a C header, even if it has a part for C++."""
_LOOKED_AT = 8_000


def language_by_content(name: str, text: bytes) -> str | None:
    """Return the language of a text file with this base name."""
    usual = language_of(name)
    clues = _COMPILED.get(extension_of(name).lower(), [] if usual else _IN_ANY_FILE)
    if text.startswith(b"#!") and (not usual or clues or not extension_of(name)):
        interpreter = _interpreter(text[:200].partition(b"\n")[0].decode("latin-1"))
        if interpreter:
            return interpreter
    head = b"\n" + text[:_LOOKED_AT] if clues else b""
    for clue, language in clues:
        if clue.search(head) and not (language == "cpp" and _OFFERED_TO_C.search(head)):
            return language
    return usual.name if usual else None


def _interpreter(shebang: str) -> str | None:
    """Return the language of `#!/bin/sh`, `#!/usr/bin/env -S python3.12 -u` and the like."""
    for word in shebang.removeprefix("#!").split():
        program = word.rpartition("/")[2].rstrip("0123456789.")
        if program in _INTERPRETERS:
            return _INTERPRETERS[program]
    return None
