"""Reading the search box: the text to look for, the filters, and what the text looks like."""

import re
from dataclasses import dataclass

from datasette_sourcette.page_request import PageRequest
from sourcette.core.kinds.languages import language_notice
from sourcette.core.strings.search_terms import parse_terms, split_terms
from sourcette.queries.asking import FileFilter, list_projects

FILTERS = (
    "project", "directory", "extension", "language", "contains", "community", "dependents_of",
)  # fmt: skip

_NAME = re.compile(r"[\w$@#./:+~-]+")
_PROSE = re.compile(r"\w[\w\s,.'’/-]*[?.!]?")
_ROUTE = re.compile(r"(?:(?P<method>[A-Z]+) +)?(?P<route>/\S+)")
_QUESTION_WORDS = re.compile(r"(?i)(how|where|what|why|which|when|who|does|can)\s+\w")


@dataclass(frozen=True)
class SearchBox:
    text: str
    """Without the filters that were typed in it."""
    files: FileFilter

    @property
    def name(self) -> str | None:
        """The text if it could be a path or a name. `total(` and `total()` stand for `total`."""
        name = self.text.strip().removesuffix(")").removesuffix("(")
        return name if _NAME.fullmatch(name) else None

    @property
    def route(self) -> tuple[str | None, str] | None:
        """The method and the path, if the text is like `/cart/items` or `POST /cart`."""
        found = _ROUTE.fullmatch(self.text.strip())
        return (found["method"], found["route"]) if found else None

    @property
    def is_prose(self) -> bool:
        return _PROSE.fullmatch(self.text.strip()) is not None

    @property
    def is_question(self) -> bool:
        text = self.text.strip()
        asks = _QUESTION_WORDS.match(text) is not None or text.endswith("?")
        return self.is_prose and " " in text and asks


def read_box(request: PageRequest) -> SearchBox:
    """Literal text is taken whole, so that one can search for `path:` itself."""
    text, terms = request.arguments.get("q", ""), ""
    if not request.flag("fixed"):
        text, terms = split_terms(text)
    given = {name: request.arguments.get(name) for name in FILTERS}
    chosen = FileFilter(**given, terms=terms or None)
    wanted = [term for term in parse_terms(terms) if term.key == "project" and not term.negated]
    if wanted:  # What was typed counts for more than the project of the page that had the box.
        chosen = chosen.replace(project=wanted[0].value if len(wanted) == 1 else None)
    check_filter(request, chosen)
    _check_terms(request, terms)
    return SearchBox(text, chosen)


def check_filter(request: PageRequest, chosen: FileFilter) -> None:
    if chosen.community is not None:
        request.require("communities")
    if chosen.dependents_of is not None:
        request.require("imports", "uses")


def _check_terms(request: PageRequest, terms: str) -> None:
    for term in parse_terms(terms):
        if term.key == "lang" and (notice := language_notice(term.value)):
            request.reporter.notice(notice)
        elif term.key == "project":
            with request.index.connect() as db:
                list_projects(db, term.value)  # An unknown one is an error that lists the others.
