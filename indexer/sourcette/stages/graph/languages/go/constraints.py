"""Which builds have a Go file, from its `//go:build` line and the end of its name."""

import re

from sourcette.stages.graph.resolving.builds import PROCESSORS, SYSTEMS, all_of

_BUILD_LINE = re.compile(r"^//go:build (.*)", re.M)
_OLD_BUILD_LINE = re.compile(r"^// \+build (.*)", re.M)
_ALWAYS_SET = re.compile(r"\b(?:go1\.\d+|gc)\b")


def condition_of(file_name: str, preamble: str) -> str:
    """Return a file's condition, given the text before its package clause.

    >>> condition_of("poll_linux_test.go", "//go:build go1.21 || cgo")
    '(linux) && (+go1.21 || cgo)'
    """
    words = file_name.removesuffix(".go").removesuffix("_test").split("_")[1:]
    platform = [words.pop()] if words and words[-1] in PROCESSORS else []
    platform += [word for word in words[-1:] if word in SYSTEMS]
    lines = _BUILD_LINE.findall(preamble) or [
        " || ".join(line.split()).replace(",", " && ") for line in _OLD_BUILD_LINE.findall(preamble)
    ]
    return _ALWAYS_SET.sub(r"+\g<0>", all_of([*platform, *map(str.strip, lines)]))
