"""Usage: python c_family.py ROOT SOURCE... -- FLAG...   (needs PyPI's libclang)

Prints what Clang binds each name to; README.md has the format. Paths are relative to ROOT. A use
of a declaration leads to its definition in any of the sources, and is left out if none has it.
"""

import json
import os
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from clang.cindex import CursorKind, Index, TranslationUnit

USES = {
    *(CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.MEMBER_REF),
    *(CursorKind.TYPE_REF, CursorKind.TEMPLATE_REF, CursorKind.MACRO_INSTANTIATION),
}
KINDS = {
    "function": ("FUNCTION_DECL", "FUNCTION_TEMPLATE", "MACRO_DEFINITION"),
    "method": ("CXX_METHOD",),
    "type": (
        *("STRUCT_DECL", "UNION_DECL", "CLASS_DECL", "ENUM_DECL"),
        *("TYPEDEF_DECL", "TYPE_ALIAS_DECL", "CLASS_TEMPLATE"),
    ),
    "variable": ("VAR_DECL", "ENUM_CONSTANT_DECL"),
    "field": ("FIELD_DECL",),
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names}
FUNCTIONS = ("FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR")


@cache
def content(path):
    """Return the text of one of the project's files, and nothing for a system header."""
    return b"" if os.path.isabs(path) else Path(path).read_bytes()


def place(cursor, name):
    """Return where a name is written, unless a macro made it up or it is outside the project."""
    at = cursor.location
    if at.file and content(at.file.name).startswith(name.encode(), at.offset):
        return os.path.normpath(at.file.name), at.line, name
    return None


def kind_of(declaration):
    kind = KIND_OF.get(declaration.kind.name, "local")
    parent = declaration.semantic_parent
    is_local = kind == "variable" and parent and parent.kind.name in FUNCTIONS
    return "local" if is_local else kind


def cursors(unit, seen):
    """Yield what is in the project's files. A header is walked only once."""
    files = set()
    for top in unit.cursor.get_children():
        file = top.location.file
        if file and file.name not in seen and content(file.name):
            files.add(file.name)
            yield from top.walk_preorder()
    seen |= files


def report(sources, flags):
    index, seen, definitions, uses = Index.create(), set(), defaultdict(dict), {}
    for source in sources:
        unit = index.parse(source, flags, options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        for cursor in cursors(unit, seen):
            kind = cursor.kind
            if kind in USES:
                meant = cursor.referenced
                if (
                    meant
                    and meant.spelling.isidentifier()
                    and (at := place(cursor, meant.spelling))
                ):
                    home = meant.location.file
                    is_own = home and content(home.name)
                    uses[at, meant.get_usr()] = kind_of(meant) if is_own else "external"
            elif (
                kind.name in KIND_OF and defines(cursor) and (at := place(cursor, cursor.spelling))
            ):
                definitions[cursor.get_usr()][at] = None
    for ((path, line, name), symbol), kind in uses.items():
        targets = list(definitions[symbol])
        if targets or kind in ("local", "external"):
            row = {"path": path, "line": line, "name": name, "kind": kind, "targets": targets}
            print(json.dumps(row))


def defines(cursor):
    is_macro = cursor.kind == CursorKind.MACRO_DEFINITION
    return is_macro or cursor.is_definition() or cursor.is_pure_virtual_method()


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    split = sys.argv.index("--")
    report(sys.argv[2:split], sys.argv[split + 1 :])
