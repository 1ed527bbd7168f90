"""The table of frameworks in which a file's place gives its route."""

import re
from dataclasses import dataclass

from sourcette.stages.graph.routes.facts import VERBS


@dataclass(frozen=True)
class Convention:
    framework: str
    package: str
    """The files count if their `package.json` declares this."""
    path: str
    """Matched against the path from that manifest's folder. Its group `route` is the route, and
    its group `method`, if any, the method."""
    method: str = ""
    """If empty, the file has a route for each method that it exports a handler for."""


_SCRIPT = r"\.[cm]?[jt]s"
_COMPONENT = r"\.([cm]?[jt]sx?|mdx)"
_VERB = r"(\.(?P<method>get|head|post|put|patch|delete|options))?"

CONVENTIONS = (
    Convention("next", "next", rf"(src/)?app(?P<route>(/[^_/][^/]*)*)/route{_SCRIPT}x?"),
    Convention("next", "next", rf"(src/)?app(?P<route>(/[^_/@][^/]*)*)/page{_COMPONENT}", "GET"),
    Convention("next", "next", rf"(src/)?pages(?P<route>/api(/.+)?){_SCRIPT}x?", "ANY"),
    Convention("next", "next", rf"(src/)?pages(?P<route>(/[^_/][^/]*)+){_COMPONENT}", "GET"),
    Convention("sveltekit", "@sveltejs/kit", rf"src/routes(?P<route>.*)/\+server{_SCRIPT}"),
    Convention(
        "sveltekit", "@sveltejs/kit", r"src/routes(?P<route>.*)/\+page(@.*)?\.svelte", "GET"
    ),
    Convention("sveltekit", "@sveltejs/kit", rf"src/routes(?P<route>.*)/\+page\.server{_SCRIPT}"),
    Convention("nuxt", "nuxt", rf"server(?P<route>/api/.+?){_VERB}{_SCRIPT}", "ANY"),
    Convention("nuxt", "nuxt", rf"server/routes(?P<route>/.+?){_VERB}{_SCRIPT}", "ANY"),
    Convention("nuxt", "nuxt", r"(app/|src/)?pages(?P<route>/.+)\.vue", "GET"),
    Convention("astro", "astro", r"src/pages(?P<route>(/[^_/][^/]*)+)\.(astro|mdx?)", "GET"),
    Convention("astro", "astro", rf"src/pages(?P<route>(/[^_/][^/]*)+){_SCRIPT}"),
)

EXPORTED_HANDLERS = {verb: verb for verb in VERBS} | {"actions": "POST"}
"""The names of exports that are handlers, with their methods."""

_MODULE = re.compile(rf"(^|/)(app/(.*/)?route|\+server|\+page\.server|src/pages/.*){_SCRIPT}x?$")


def is_route_module(path: str) -> bool:
    """Tell whether a file's exports may be handlers."""
    return bool(_MODULE.search(path))
