"""A page's values as HTML.

Pages render on their worker thread, in an environment of our own: Datasette's is asynchronous,
which is several times slower over long lists and would hold up the event loop.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from datasette_sourcette.index_state import index_state
from datasette_sourcette.links import with_query
from datasette_sourcette.navigation import TABS
from datasette_sourcette.page_request import PageRequest, is_on
from datasette_sourcette.reading.patches import patch_lines
from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted, readable_age, readable_size
from sourcette.drawing.palette import nth_color, safe_color
from sourcette.queries.graph.cycles import describe_cycle
from sourcette.queries.past.trends import readable_value
from sourcette.queries.rows import Row

_DATASETTES_TEMPLATES = ("shell.html", "tabs.html")
_PAGING = ("cursor", "earlier", "offset")
_STEM = re.compile(r"(\w{4,}?)(?:e?s|ed|ing)?\b")


@dataclass(frozen=True)
class Rendered:
    template: str
    title: Markup
    body: Markup
    json_address: str
    draws_graph: bool


def _age(moment: str | float | None) -> str:
    """Return how long ago an ISO 8601 time was, or one in milliseconds."""
    try:
        seconds = (
            datetime.fromisoformat(moment).timestamp()
            if isinstance(moment, str)
            else (moment or 0) / 1000
        )
    except ValueError:
        return str(moment)
    return readable_age(datetime.now(UTC).timestamp() - seconds) if seconds else ""


def _duration(ms: float) -> str:
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:,.1f} s"


def _marked(text: str, spans: list[tuple[int, int]]) -> Markup:
    pieces, done = [], 0
    for start, end in spans:
        if end > start >= done:
            pieces.append(Markup("{}<mark>{}</mark>").format(text[done:start], text[start:end]))
            done = end
    return Markup().join([*pieces, text[done:]])


def _marked_words(text: str, query: str) -> Markup:
    """Mark the longer words of a question, whatever their endings, or a part of a name."""
    words = _STEM.findall(query[:200]) or query[:200].split()
    found = re.finditer("|".join(map(re.escape, words)), text, re.IGNORECASE)
    return _marked(text, [match.span() for match in found])


def _marked_name(text: str, name: str) -> Markup:
    found = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text)
    return _marked(text, [match.span() for match in found])


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _notice(notice: str) -> Markup:
    """Show what a notice has between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(notice)))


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
_environment.filters.update(
    age=_age,
    color=safe_color,
    counted=counted,
    duration=_duration,
    language=lambda name: language_title(name) if name else "",
    marked=_marked,
    marked_name=_marked_name,
    notice=_notice,
    percent=_percent,
    patch_lines=patch_lines,
    marked_words=_marked_words,
    number=lambda value: "" if value is None else f"{value:,}",
    score=lambda value: f"{value:.3g}" if value else "0",
    size=lambda value: readable_size(value or 0),
)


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
