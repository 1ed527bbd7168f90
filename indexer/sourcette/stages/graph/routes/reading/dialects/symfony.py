"""Symfony's routes in YAML, and the prefixes that it gives to folders of controllers."""

import re
from collections.abc import Iterator

import yaml

from sourcette.stages.graph.manifests.common.formats import Unreadable
from sourcette.stages.graph.routes.facts import (
    APPLICATION,
    FILE,
    SHARED,
    UNSETTLED,
    Fact,
    Route,
    Router,
    Symbol,
)
from sourcette.stages.graph.routes.reading.syntax import Literal
from sourcette.stages.graph.routes.reading.values import handler_of

_FILE = Symbol(FILE)


def read(path: str, text: str) -> Iterator[Fact]:
    try:
        document = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise Unreadable(" ".join(str(error).split())) from None
    for name, entry in _pairs(document):
        options = {key.value: value for key, value in _pairs(entry)}
        defaults = {key.value: value for key, value in _pairs(options.get("defaults"))}
        controller = _strings(options.get("controller") or defaults.get("_controller"))
        methods = re.findall(r"[A-Z]+", " ".join(_strings(options.get("methods"))).upper())
        for route in _strings(options.get("path")) if controller else ():
            handler = handler_of(Literal(controller[0]), lambda _: None)
            yield Route(_FILE, methods, [_settled(route)], name.start_mark.line + 1, handler)
        for prefix in _strings(options.get("prefix")):
            for resource in _strings(options.get("resource"))[:1]:
                if resource.startswith("@"):  # It is a bundle's.
                    continue
                folder = resource.lstrip("./") if "/" in resource else ""
                shared = Symbol(SHARED, name="symfony", member=folder)
                yield Router(shared, "symfony", APPLICATION, [_settled(prefix)])
    yield Router(_FILE, "symfony", APPLICATION)


def _pairs(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [pair for pair in pairs if isinstance(pair[0], yaml.ScalarNode)]


def _strings(node: yaml.Node | None) -> list[str]:
    """Return a scalar, those in a list, or the values of a mapping."""
    values = node.value if isinstance(node, yaml.SequenceNode) else [node]
    values = [value for _, value in _pairs(node)] or values
    return [each.value for each in values if isinstance(each, yaml.ScalarNode)]


def _settled(path: str) -> str:
    return re.sub(r"%[^%]+%", UNSETTLED, path)  # A parameter of the container.
