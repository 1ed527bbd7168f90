"""composer.json."""

import re
from collections.abc import Collection
from typing import Any

from sourcette.stages.graph.manifests.formats import names, read_json, strings, table

_STANDARD = re.compile(
    r"[a-z_]\w*|[A-Z_\d]+|\w*(?:Exception|Error|Iterator|Serializable)|(?:Array|DOM|Date|Intl|PDO"
    r"|Reflection|SimpleXML|Spl|Weak|XML|Zip)\w*|Attribute|(?:Backed|Unit)Enum|Closure|Collator"
    r"|Countable|Fiber|Generator|IteratorAggregate|Locale|Normalizer|NumberFormatter|Override|Phar"
    r"|Random|ReturnTypeWillChange|SensitiveParameter|Stringable|Throwable|Traversable"
)


def is_standard(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))


def providers(name: str, known: Collection[str]) -> list[str]:
    """A package's namespaces cannot be known without it, but they go by its vendor and name."""
    words = [word.lower() for word in name.split("\\")]
    scores = {}
    for each in known:
        vendor, _, package = re.sub(r"[-_]", "", each.lower()).partition("/")
        if words[0] in (vendor, package) or (words[0], vendor) == ("illuminate", "laravel"):
            scores[each] = 1 + (package in "".join(words)) + (package in words)
    best = max(scores.values(), default=0)
    return [each for each, score in scores.items() if score == best]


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
    required = names(data, "require") + names(data, "require-dev")
    return {
        "publishes": strings(data, "name"),
        "declares": [name for name in required if "/" in name],
        "autoload": autoload,
    }
