"""One search of every served index. Each gives its first results and a link to the rest."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.pages import search
from sourcette.queries.rows import Row

TABLES = search.TABLES
_EACH = 10
_LEAST_SECONDS = 0.05
_OF_ONE_INDEX = ("cursor", "counts", "project")


def asker() -> Callable[[PageRequest], Row]:
    """Return a function that searches one index. All its calls share one deadline."""
    deadline = time.monotonic() + search.SECONDS

    def ask(request: PageRequest) -> Row:
        shared = {
            key: value for key, value in request.arguments.items() if key not in _OF_ONE_INDEX
        }
        shared["check"] = "1"  # This page fetches nothing later.
        seconds = max(deadline - time.monotonic(), _LEAST_SECONDS)
        return search.build(replace(request, arguments=shared), _EACH, seconds)

    return ask


def merge(requests: Sequence[PageRequest], answers: Sequence[tuple[int, Row]]) -> tuple[int, Row]:
    """An index that fails is reported beside the others' results, unless all fail alike."""
    failures = [values for status, values in answers if status != 200]
    if failures and failures == [failures[0]] * len(answers):
        return failures[0]["status"], failures[0] | {"databases": []}
    return 200, {
        "databases": [
            {"database": request.links.database} | values
            for request, (_, values) in zip(requests, answers, strict=True)
        ]
    }
