"""A page's values as HTML.

Pages render on their worker thread, in an environment of our own: Datasette's is asynchronous,
which is several times slower over long lists and would hold up the event loop.
"""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from datasette_sourcette.filters import FILTERS
from datasette_sourcette.index_state import index_state
from datasette_sourcette.links import with_query
from datasette_sourcette.navigation import TABS
from datasette_sourcette.page_request import PageRequest, is_on
from datasette_sourcette.reading.excerpts import Excerpts
from sourcette.drawing.palette import nth_color
from sourcette.queries.graph.cycles import describe_cycle
from sourcette.queries.past.trends import readable_value
from sourcette.queries.rows import Row

_DATASETTES_TEMPLATES = ("shell.html", "tabs.html")
_PAGING = ("cursor", "earlier", "offset")
_COLOR_SECONDS, _COLOR_SECONDS_OF_DIFF = 0.03, 0.3


@dataclass(frozen=True)
class Rendered:
    template: str
    title: Markup
    body: Markup
    json_address: str
    draws_graph: bool


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Look in a row first. Jinja's own order raises and catches an error for each cell."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


_environment = _Environment(
    loader=PackageLoader("datasette_sourcette", "templates/sourcette"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
_environment.globals.update(
    with_query=with_query,
    nth_color=nth_color,
    describe_cycle=describe_cycle,
    readable_value=readable_value,
)
_environment.tests["on"] = is_on
_environment.filters.update(FILTERS)


def compile_templates() -> None:
    for name in _environment.list_templates():
        if name not in _DATASETTES_TEMPLATES:
            _environment.get_template(name)


def _render(name: str, address: str, arguments: dict[str, str], /, **context: Any) -> Rendered:
    def here(**changes: Any) -> str:
        """Return this page's address with some arguments changed, from the first page."""
        return with_query(address, arguments | dict.fromkeys(_PAGING) | changes)

    # A search's JSON has another default mode than its page.
    mode = (
        {"mode": "auto"}
        if name in ("search", "everywhere") and not address.endswith("find")
        else {}
    )
    json_address = with_query(f"{address}.json", mode | arguments)
    template = _environment.get_template(f"{name}.html")
    context |= {"here": here, "address": address, "json_address": json_address}
    context["arguments"] = MappingProxyType(arguments)
    context["excerpts"] = Excerpts(_COLOR_SECONDS_OF_DIFF if name == "commit" else _COLOR_SECONDS)
    title = "".join(template.blocks["title"](template.new_context(context)))
    return Rendered(
        name,
        Markup(title),
        Markup(template.render(context)),
        json_address,
        draws_graph=name == "graph" and bool(context["page"].get("nodes")),
    )


def render_page(name: str, request: PageRequest, values: Row) -> Rendered:
    template = "search" if name == "find" else name
    keeps_its_form = template == "search" or (name == "graph" and values.get("status") != 403)
    if "error" in values and not keeps_its_form:
        template = "error"
    state = index_state(request.location, values.get("project") or request.arguments.get("project"))
    notices = dict.fromkeys([*state.notices, *request.reporter.notices])
    return _render(
        template,
        request.links.page(name),
        dict(request.arguments),
        name=name,
        page=values,
        links=request.links,
        tabs=TABS,
        state=state,
        notices=[notice for notice in notices if notice != values.get("error")],
    )


def render_everywhere(
    address: str, arguments: dict[str, str], requests: list[PageRequest], values: Row
) -> Rendered:
    links = {request.links.database: request.links for request in requests}
    return _render("everywhere", address, arguments, page=values, links_of=links)
