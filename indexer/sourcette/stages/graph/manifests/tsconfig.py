"""tsconfig.json and jsconfig.json, and the files of any name that they extend.

Besides `extends` and `references`, each compiler option that bears on where an import leads is
given under its own name, as written, or as None.
"""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.formats import at, items, read_json, strings
from sourcette.stages.graph.manifests.common.requirements import words_in

_OPTIONS = """baseUrl paths rootDir rootDirs outDir declarationDir moduleSuffixes customConditions
verbatimModuleSyntax preserveValueImports"""
_NAMING_PACKAGES = ("types", "plugins", "jsxImportSource")


def read(name: str, text: str) -> dict[str, Any] | None:
    if not re.search(r"[tj]sconfig", name) and '"compilerOptions"' not in text[:2000]:
        return None
    config = read_json(text)
    options = at(config, "compilerOptions")
    extends = strings(config, "extends")
    return {
        "extends": extends,
        "references": [
            path for each in items(config, "references") for path in strings(each, "path")
        ],
        "named": words_in([extends, *(at(options, key) for key in _NAMING_PACKAGES)]),
    } | {key: at(options, key) for key in _OPTIONS.split()}
