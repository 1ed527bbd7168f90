"""Opening up the macros whose arguments are plain code, which the parser sees as mere tokens."""

import re

_EXPRESSIONS = re.compile(
    rb"\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format|panic|dbg|try|ready)!\("
)
_ITEMS = re.compile(rb"([ \t]*)(?:\w+::)?(?:cfg_\w+|feature)! *\{ *")
_BRANCH = re.compile(rb"([ \t]*)(?:(?:\} else )?if #\[cfg.*\{|\} else \{) *")


def opened(source: bytes) -> bytes:
    """Turn `assert!(..)` into a call, and take away `cfg_if! { .. }` and its like around items.

    Every line stays where it is. A block ends at the next brace with its indentation.
    """
    source = _EXPRESSIONS.sub(rb"\1_(", source)
    if b"cfg_" not in source and b"feature!" not in source:
        return source
    lines, closers = source.split(b"\n"), list[bytes]()
    for number, line in enumerate(lines):
        found = _ITEMS.fullmatch(line) or (closers and _BRANCH.fullmatch(line))
        closes = bool(closers) and line.startswith(closers[-1])
        if found and (closes or b"}" not in line):
            closers += [] if closes else [found[1] + b"}"]
            lines[number] = b""
        elif closes:
            closers.pop()
            lines[number] = b""
    return b"\n".join(lines)
