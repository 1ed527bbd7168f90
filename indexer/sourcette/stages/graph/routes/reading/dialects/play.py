"""Play's `conf/routes`: a method, a path and a controller's action on each line."""

import re
from collections.abc import Iterator

from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    FILE,
    PART,
    TYPE,
    VERBS,
    Fact,
    Handler,
    Mount,
    Route,
    Router,
    Symbol,
)

_LINE = re.compile(rf"\s*({'|'.join(VERBS)}|->)\s+(/\S*)\s+@?([\w.]+)\.(\w+)")


def read(path: str, text: str) -> Iterator[Fact]:
    router = Symbol(FILE)
    for number, line in enumerate(text.split("\n"), 1):
        if found := _LINE.match(line):
            method, route, owner, action = found.groups()
            if method == "->":
                yield Mount(Symbol(FILE, name=f"conf/{owner}.routes"), router, [route])
            else:
                handler = Handler(f"{owner}.{action}", [Symbol(TYPE, name=owner, member=action)])
                yield Route(router, [method], [route], number, handler)
    yield Router(router, "play", PART if path.endswith(".routes") else APPLICATION)
