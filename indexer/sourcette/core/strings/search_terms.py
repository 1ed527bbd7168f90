"""The filters that people type among the words of a search: `path:`, `lang:` and `project:`.

A minus in front turns one round, and quotes let its value hold spaces.

>>> split_terms('retry -path:"old tests" lang:go')
('retry', '-path:"old tests" lang:go')
"""

import re
from typing import NamedTuple

# A value that starts with a colon is code, as in Rust's `path::Path`.
_TERM = re.compile(
    r'(?<!\S)(?P<minus>-?)(?P<key>path|lang|project):(?:"(?P<quoted>[^"]+)"|(?P<bare>[^\s":]\S*))'
    r"(?:\s+|$)"
)


class Term(NamedTuple):
    key: str
    value: str
    negated: bool


def split_terms(query: str) -> tuple[str, str]:
    """Return a query without its terms, and the terms. A query with none is left as it is."""
    terms = [match[0].strip() for match in _TERM.finditer(query)]
    return (_TERM.sub("", query).strip(), " ".join(terms)) if terms else (query, "")


def parse_terms(text: str) -> list[Term]:
    return [
        Term(match["key"], match["quoted"] or match["bare"], bool(match["minus"]))
        for match in _TERM.finditer(text)
    ]
