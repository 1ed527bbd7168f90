"""The graph viewer that the graph page and the `graph-html` export share.

`viewer.js` defines the class `GraphViewer`, and its first comment describes the scenes that it
draws. It builds on sigma and graphology, which are in `vendor/` with their licences.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
_LIBRARIES = {"graphology": "graphology.umd.min.js", "sigma": "sigma.min.js"}
_GENERIC_STEMS = {"__init__", "base", "index", "main", "mod"}


@cache
def script() -> str:
    """Return the viewer as one script, after its libraries and their licences."""
    libraries = [
        f"/*! {name}\n{_read(f'vendor/{name}.LICENSE.txt')}*/\n{_read(f'vendor/{file}')}\n"
        for name, file in _LIBRARIES.items()
    ]
    return ";".join([*libraries, _read("viewer.js")])


def stylesheet() -> str:
    return _read("viewer.css")


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def short_labels(paths: Iterable[str]) -> dict[str, str]:
    """Return for each path its shortest ending that tells it from the others.

    >>> short_labels(["app/cart.py", "app/util.py", "lib/util.py"])
    {'app/cart.py': 'cart.py', 'app/util.py': 'app/util.py', 'lib/util.py': 'lib/util.py'}
    """
    labels: dict[str, str] = {}
    waiting = {path: path.split("/") for path in paths}
    length = 0
    while waiting:
        length += 1
        endings = {path: "/".join(parts[-length:]) for path, parts in waiting.items()}
        counts = Counter(endings.values())
        for path, ending in endings.items():
            generic = ending.partition(".")[0] in _GENERIC_STEMS
            if ending == path or (counts[ending] == 1 and not generic):
                labels[path] = ending
                del waiting[path]
    return labels
