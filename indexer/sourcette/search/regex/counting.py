"""How many lines match in each file."""

from collections.abc import Iterator
from contextlib import closing

from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.search import Search

_COUNTS = (("with-filename", None), ("null", None), ("count", None))


def match_counts(search: Search, cancel: Cancel | None) -> Iterator[tuple[bytes, int]]:
    """Yield the name of each file with a match, and its number of matching lines."""
    with closing(search.batches(search.request.adding(*_COUNTS), cancel=cancel)) as batches:
        for batch in batches:
            name, *fields = batch.output.read().split(b"\0")
            for field in fields:
                count, _, following = field.partition(b"\n")
                yield name, int(count)
                name = following
