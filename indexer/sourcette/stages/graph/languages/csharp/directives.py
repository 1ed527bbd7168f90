"""Conditional compilation. The grammar skips all but the first branch of an `#if`.

So the directives are blanked out, and every branch counts. Only where branches hold less than
whole statements or members, such as two heads for one method, is the first kept alone.
"""

import re
from itertools import pairwise

from sourcette.stages.graph.parsing.places import blanked

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.M)
_NO_CODE = re.compile(rb'"(?:\\.|[^"\\\n])*"|//.*|^[ \t]*#.*', re.M)


def without_conditionals(source: bytes) -> bytes:
    r"""Return the text to parse, in which all that stays is in its place.

    >>> without_conditionals(b"#if A\nint F()\n#else\nlong F()\n#endif\n{}").split()
    [b'int', b'F()', b'{}']
    """
    text = bytearray(source)
    unfinished: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(source):
        if directive[1] == b"if":
            unfinished.append([])
        if unfinished:
            unfinished[-1].append(directive)
        if directive[1] == b"endif" and unfinished:
            group = unfinished.pop()
            branches = (text[one.end() : after.start()] for one, after in pairwise(group))
            spans = [each.span() for each in group]
            if not all(_is_whole(bytes(each)) for each in branches):
                spans.append((group[1].start(), group[-1].end()))
            for start, end in spans:
                text[start:end] = blanked(source[start:end])
    return bytes(text)


def _is_whole(branch: bytes) -> bool:
    code = _NO_CODE.sub(b"", branch).strip()
    if code.startswith((b"else", b"catch", b"finally", b".", b"=>", b",", b":", b"{", b";")):
        return False
    return not code or (code.endswith((b";", b"}")) and code.count(b"{") == code.count(b"}"))
