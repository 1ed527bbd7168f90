"""Which platform a C or C++ file is for. Only build scripts know, but paths nearly always tell."""

import re
from functools import lru_cache

from sourcette.stages.graph.resolving.builds import PROCESSORS, SYSTEMS, all_of

_OTHER_NAMES = {
    **dict.fromkeys(("win", "win32", "win64", "msvc", "mingw", "cygwin"), "windows"),
    **dict.fromkeys(("macos", "osx", "apple"), "darwin"),
    **dict.fromkeys(("posix", "unix"), "unix"),
    **dict.fromkeys(("x86", "x64"), "amd64"),
    "sunos": "solaris",
    "aarch64": "arm64",
    "os390": "zos",
}
_TAGS = {name: name for name in (*SYSTEMS[1:], *PROCESSORS) if name != "js"} | _OTHER_NAMES
_OTHER_PLATFORM = re.compile(
    r"\b(?:_WIN32|_WIN64|WIN32|_MSC_VER|_AIX|__sun|__(?:APPLE|MVS|CYGWIN|MINGW32|HAIKU|\w+BSD)__)\b"
)
_LACKS_NAME = re.compile(r"!\s*defined\s*\(?\s*[a-z]\w*")
"""As in `!defined(snprintf) && defined(_MSC_VER)`, which says nothing of the platform."""


def is_for_other_platform(condition: str, is_negated: bool) -> bool:
    """Tell whether the condition of an `#if` plainly asks for a system other than Linux."""
    condition = _LACKS_NAME.sub("", condition)
    is_plain = not is_negated and "!" not in condition and "linux" not in condition
    return is_plain and bool(_OTHER_PLATFORM.search(condition))


@lru_cache(20_000)
def condition_of(path: str) -> str:
    """Return a condition as `resolving/builds.py` has them.

    >>> condition_of("src/win/core_x64.c")
    '(windows) && (amd64)'
    """
    words = re.split(r"[/_.-]", path.lower().rpartition(".")[0])
    tags = [_TAGS[word] for word in words if word in _TAGS]
    if words[-1] == "linux":  # Not a folder of that name, which projects use for anything.
        tags.append("linux")
    return all_of(dict.fromkeys(tags))
