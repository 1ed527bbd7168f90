"""The table of frameworks in which a file's place gives its route."""

import re
from dataclasses import dataclass

from sourcette.stages.graph.routes.facts import ANY, VERBS


@dataclass(frozen=True)
class RouteFiles:
    path: str
    """Matched against the path from the folder of `package.json`. Its group `route` is the route,
    and its group `method`, if any, the method."""
    method: str = ""
    """If empty, the file has a route for each method that it exports a handler for."""
    no_segment: str = r"/\([^/]*\)(?=/|$)|/index$"
    """What only arranges files, and is no part of the route."""


@dataclass(frozen=True)
class FileRouting:
    framework: str
    package: str
    """The files count if their `package.json` declares this."""
    settings: str
    """The name of its file of settings, without the extension."""
    base: str
    """The setting that puts a prefix before all routes."""
    files: tuple[RouteFiles, ...]
    """The first that fits a file counts."""


_SCRIPT = r"\.[cm]?[jt]sx?"
_PAGE = r"\.([cm]?[jt]sx?|mdx)"
_VERB = r"(\.(?P<method>get|head|post|put|patch|delete|options))?"
_GROUPS = r"/\([^/]*\)(?=/|$)"

FILE_ROUTINGS = (
    FileRouting("next", "next", "next.config", "basePath", (
        RouteFiles(rf"(src/)?app(?P<route>(/[^_/][^/]*)*)/route{_SCRIPT}", "", _GROUPS),
        # Slots (`@a`) and intercepting folders (`(.)a`) show in the routes of others.
        RouteFiles(rf"(src/)?app(?P<route>(/(?!\(\.)[^_/@][^/]*)*)/page{_PAGE}", "GET", _GROUPS),
        RouteFiles(rf"(src/)?pages(?P<route>/api(/.+)?){_SCRIPT}", ANY, "/index$"),
        RouteFiles(rf"(src/)?pages(?P<route>(/[^_/][^/]*)+){_PAGE}", "GET", "/index$"),
    )),
    FileRouting("sveltekit", "@sveltejs/kit", "svelte.config", "base", (
        RouteFiles(rf"src/routes(?P<route>.*)/\+(page\.)?server{_SCRIPT}", "", _GROUPS),
        RouteFiles(r"src/routes(?P<route>.*)/\+page(@.*)?\.svelte", "GET", _GROUPS),
    )),
    FileRouting("nuxt", "nuxt", "nuxt.config", "baseURL", (
        RouteFiles(rf"server(?P<route>/api/.+?){_VERB}{_SCRIPT}", ANY),
        RouteFiles(rf"server/routes(?P<route>/.+?){_VERB}{_SCRIPT}", ANY),
        RouteFiles(r"(app/|src/)?pages(?P<route>/.+)\.vue", "GET"),
    )),
    FileRouting("astro", "astro", "astro.config", "base", (
        RouteFiles(r"src/pages(?P<route>(/[^_/][^/]*)+)\.(astro|mdx?|html)", "GET", "/index$"),
        RouteFiles(rf"src/pages(?P<route>(/[^_/][^/]*)+){_SCRIPT}", "", "/index$"),
    )),
)  # fmt: skip

EXPORTED_HANDLERS = {verb: verb for verb in VERBS} | {"actions": "POST", "ALL": ANY}
"""The names of exports that are handlers, with their methods."""

_MODULE = re.compile(rf"(^|/)(app/(.*/)?route|\+server|\+page\.server|src/pages/.*){_SCRIPT}$")


def is_route_module(path: str) -> bool:
    """Tell whether a file's exports may be handlers."""
    return bool(_MODULE.search(path))


def routing_set_by(path: str) -> FileRouting | None:
    """Return the framework whose settings are in this file."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return next((each for each in FILE_ROUTINGS if each.settings == stem), None)
