"""composer.json. `autoload` pairs each namespace prefix with a folder."""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.formats import (
    at,
    names,
    read_json,
    string,
    strings,
    table,
)
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
    words_in,
)

_SCOPES = {"require": RUNTIME, "require-dev": DEVELOPMENT, "suggest": OPTIONAL}
_STANDARD = re.compile(
    r"[a-z_]\w*|[A-Z_\d]+|\w*(?:Exception|Error|Iterator|Serializable)|(?:Array|DOM|Date|Intl|PDO"
    r"|Reflection|SimpleXML|Spl|Weak|XML|Zip)\w*|Attribute|(?:Backed|Unit)Enum|Closure|Collator"
    r"|Countable|Fiber|Generator|IteratorAggregate|Locale|Normalizer|NumberFormatter|Override|Phar"
    r"|Random|ReturnTypeWillChange|SensitiveParameter|Stringable|Throwable|Traversable"
)


def is_standard(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))


def read(path: str, text: str) -> dict[str, Any]:
    data = read_json(text)
    autoload = [
        # PSR-0 keeps the prefix in the path.
        (prefix, root if kind == "psr-4" else f"{root or '.'}/" + prefix.replace("\\", "/"))
        for group in ("autoload", "autoload-dev")
        for kind in ("psr-4", "psr-0")
        for prefix, roots in table(data, group, kind).items()
        for root in strings(roots)
    ]
    requirements = [
        Requirement(
            name,
            string(data, group, name) if scope != OPTIONAL else "",
            scope,
            line_of(text, name, f'"{group}"'),
        )
        for group, scope in _SCOPES.items()
        for name in names(data, group)
        if "/" in name  # The others are PHP itself and its extensions.
    ]
    return declaring(strings(data, "name"), requirements) | {
        "named": words_in([at(data, key) for key in ("scripts", "extra", "config")]),
        "autoload": autoload,
        "programs": strings(data, "bin"),
    }
