"""LuaRocks' rockspec files.

`modules` maps each name that can be required to its file. Such a path starts at the top of the
rock's source, which is the folder above the rockspec if that lies in `rockspecs`: see `home`.
"""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
)
from sourcette.stages.graph.manifests.common.scripts import listed, literals, option, uncommented
from sourcette.stages.graph.paths import folder_of, name_of

_LIBRARY = "bit bit32 coroutine debug ffi io jit math os package string table utf8"
_STANDARD = frozenset(_LIBRARY.split())
_COMMENTS = r"--\[=*\[(?s:.*?)\]=*\]|--[^\n]*|\[\[(?s:.*?)\]\]"
"""Long strings go too: they hold prose, whose apostrophes would be taken for quotes."""
_SCOPES = {
    "dependencies": RUNTIME,
    "build_dependencies": DEVELOPMENT,
    "test_dependencies": DEVELOPMENT,
}
_MODULE = re.compile(r"""(?:\[\s*["']([^"']+)["']\s*\]|(\w+))\s*=\s*["']([^"']+\.lua)["']""")


def is_standard(name: str) -> bool:
    return name.partition(".")[0] in _STANDARD


def read(path: str, text: str) -> dict[str, Any]:
    code = uncommented(text, _COMMENTS)
    requirements = [
        Requirement(found[1], found[2], scope, line_of(code, written, group))
        for group, scope in _SCOPES.items()
        for written in literals(listed(code, group))
        if (found := re.match(r"\s*([\w./-]+)(.*)", written)) and found[1].lower() != "lua"
    ]
    # The file's name is PACKAGE-VERSION-REVISION.rockspec, also where `package` is computed.
    own = option(code, "package") or name_of(path).rsplit("-", 2)[0].removesuffix(".rockspec")
    found_modules = _MODULE.findall(listed(code, "modules"))
    return declaring([own], requirements) | {
        "modules": {quoted or plain: file for quoted, plain, file in found_modules},
        "home": ".." if name_of(folder_of(path)) in ("rockspec", "rockspecs") else ".",
    }
