"""Usage: python objective_c.py ROOT SOURCE... -- FLAG...   (needs PyPI's libclang)

Prints what Clang binds each name and selector to; README.md has the format. As in c_family.py, a
declaration stands for its definition. Clang binds a message to the nearest declaration, so the
receiver's own method of that name is a target too. A property and its getter count as one.
"""

import json
import os
import sys
from collections import defaultdict
from ctypes import c_uint

import c_family
from clang.cindex import (
    Cursor,
    CursorKind,
    Index,
    LinkageKind,
    SourceRange,
    TranslationUnit,
    Type,
    conf,
)

METHODS = (CursorKind.OBJC_INSTANCE_METHOD_DECL, CursorKind.OBJC_CLASS_METHOD_DECL)
USES = {
    *c_family.USES,
    *(CursorKind.OBJC_MESSAGE_EXPR, CursorKind.OBJC_CLASS_REF, CursorKind.OBJC_PROTOCOL_REF),
}
KINDS = {
    **dict.fromkeys(METHODS, "method"),
    **dict.fromkeys((CursorKind.OBJC_INTERFACE_DECL, CursorKind.OBJC_PROTOCOL_DECL), "type"),
    CursorKind.OBJC_PROPERTY_DECL: "variable",
    CursorKind.OBJC_IVAR_DECL: "field",
}
MEMBER_MARKS = ("im", "cm", "py", "cpy")
"""In a symbol: an instance's or a class's method, and their properties."""
name_range = conf.lib.clang_Cursor_getSpellingNameRange
name_range.argtypes, name_range.restype = [Cursor, c_uint, c_uint], SourceRange
receiver_type = conf.lib.clang_Cursor_getReceiverType
receiver_type.argtypes, receiver_type.restype = [Cursor], Type
receiver_type.errcheck = Type.from_result


def place(cursor, name):
    """Return where a name, or the first part of a selector, is written in the project."""
    is_message = cursor.kind == CursorKind.OBJC_MESSAGE_EXPR
    at = name_range(cursor, 0, 0).start if is_message else cursor.location
    text = c_family.content(at.file.name) if at.file else b""
    is_written = text.startswith(name.partition(":")[0].encode(), at.offset)
    # A forward declaration is no use.
    line = text[text.rfind(b"\n", 0, at.offset) + 1 : text.find(b"\n", at.offset)].strip()
    is_forward = line.startswith((b"@class", b"@protocol")) and line.endswith(b";")
    return (
        (os.path.normpath(at.file.name), at.line, name) if is_written and not is_forward else None
    )


def has_known_kind(cursor):
    """The bindings have no names for some attributes."""
    try:
        return bool(cursor.kind)
    except ValueError:
        return False


def defines(cursor):
    if cursor.kind in METHODS:
        return cursor.is_definition() or cursor.lexical_parent.kind == CursorKind.OBJC_PROTOCOL_DECL
    return cursor.kind in KINDS or (
        cursor.kind.name in c_family.KIND_OF and c_family.defines(cursor)
    )


def symbols(use, meant):
    """Return the symbols that a use may mean, the one that Clang names first."""
    found = [meant.get_usr()]
    if meant.kind in (*METHODS, CursorKind.OBJC_PROPERTY_DECL):
        receiver = receiver_type(use).spelling.partition(" ")[0]
        owners = [found[0].rpartition("(")[0], f"c:objc(cs){receiver}"]
        found += [f"{each}({kind}){meant.spelling}" for each in owners for kind in MEMBER_MARKS]
    return tuple(found)


def report(sources, flags):
    index, seen, definitions, uses = Index.create(), set(), defaultdict(dict), {}
    for source in sources:
        unit = index.parse(source, flags, options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        for cursor in filter(has_known_kind, c_family.cursors(unit, seen)):
            if cursor.kind in USES:
                meant = cursor.referenced
                if meant and meant.spelling and (at := place(cursor, meant.spelling)):
                    is_own = meant.location.file and c_family.content(meant.location.file.name)
                    kind = KINDS.get(meant.kind) or c_family.kind_of(meant)
                    is_inside = meant.linkage == LinkageKind.NO_LINKAGE
                    kind = "local" if meant.kind == CursorKind.VAR_DECL and is_inside else kind
                    uses[at, symbols(cursor, meant)] = kind if is_own else "external"
            elif defines(cursor) and (at := place(cursor, cursor.spelling)):
                definitions[cursor.get_usr()][at] = None
    for ((path, line, name), meant), kind in uses.items():
        targets = [at for each in meant for at in definitions[each]]
        if (targets or kind in ("local", "external")) and (path, line, name) not in targets:
            row = {"path": path, "line": line, "name": name, "kind": kind, "targets": targets}
            print(json.dumps(row))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    split = sys.argv.index("--")
    report(sys.argv[2:split], sys.argv[split + 1 :])
