"""Telling whether the code expects that an import may fail.

The blocks around a line are known by their indentation. That is Python's rule, and the custom of
the other languages that can catch a failed import.
"""

import re
from collections.abc import Iterator, Sequence

_CONTINUES = re.compile(r"(?:\}\s*)?(?:else|elif|elsif|except|catch|rescue)\b")


def surroundings(lines: Sequence[str], number: int) -> Iterator[str]:
    """Yield line `number`, then the line that opens each block around it and the one after it.

    An `else` or `except` comes with the `if` or `try` that it belongs to.
    """
    if not 0 < number <= len(lines):
        return
    yield lines[number - 1].strip()
    depth, in_branch = _indentation(lines[number - 1]), False
    for line in reversed(lines[: number - 1]):
        own = _indentation(line)
        if _is_code(line) and (own < depth or (own == depth and in_branch)):
            depth, in_branch = own, bool(_CONTINUES.match(line.strip()))
            yield line.strip()
            after = (each for each in lines[number:] if _is_code(each))
            closing = next((each.strip() for each in after if _indentation(each) <= own), "")
            if closing.startswith("rescue"):  # Ruby needs no `begin` inside a method.
                yield closing


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//"))
