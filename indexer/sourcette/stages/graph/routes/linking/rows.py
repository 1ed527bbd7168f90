"""A row of the table `routes`, and how the parts of its route are joined."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sourcette.stages.graph.routes.facts import UNSETTLED
from sourcette.stages.graph.routes.frameworks import FRAMEWORKS

MAY_SERVE = "+kind = 'file' AND role NOT IN ('test', 'example', 'vendored')"
"""The condition on `files` whose routes are the project's own."""


class Row(NamedTuple):
    method: str
    route: str
    file: int
    line: int
    framework: str
    handler: int | None
    handler_name: str | None


def join(framework: str, parts: Sequence[str]) -> str:
    """Return a route from its prefixes and its own path."""
    known = FRAMEWORKS.get(framework)
    parts = list(filter(None, parts))
    if known and known.concatenates:  # Each part may be a regular expression.
        route = "".join(part.removeprefix("^").removesuffix("$") for part in parts)
    else:
        route = "/".join(parts)
    route = re.sub(r"\$\{[^}]*\}", UNSETTLED, route)  # A property, as Spring fills in.
    route = re.sub(r"/{2,}", "/", route)
    route = re.sub(f"{UNSETTLED}(/?{UNSETTLED})+", UNSETTLED, route)
    if not (known and known.keeps_slash):
        route = route.rstrip("/")
    route = route if route.startswith(("/", UNSETTLED)) else f"/{route}"
    if framework == "rails":  # An optional segment takes its slash with it.
        return re.sub(r"/\(/?(?=.*\)/|.*\)$)", "(/", route)
    return route
