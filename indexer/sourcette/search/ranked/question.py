"""Reading a question: its words, the names in it, and the path that it may be."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sourcette.core.strings.folded_words import fold, split, squeeze
from sourcette.search.ranked.postings.terms import stems

MAX_WORDS = 32
"""Of a longer question, the first so many different words count."""

_MAX_CHARACTERS = 4000
_STOP_WORDS = frozenset(
    b"a about all an and any are as at be been by can code could did do does done each for from"
    b" has have how i if in into is it its me my of on or our over should so than that the their"
    b" them then there these they this those to us was we what when where which who why will with"
    b" work works would you".split()
)
_NAME = re.compile(r"\w+")
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*(?:[.-]\w+)*", re.ASCII)
_MAX_IDENTIFIERS = 6


@dataclass(frozen=True)
class Name:
    """Something that may be the whole name of a definition."""

    squeezed: bytes
    capital: bool
    weight: float
    """How surely it is meant as a name: 1 for the question's only word."""


@dataclass(frozen=True)
class Question:
    text: str
    words: dict[bytes, bytes]
    """Each stem, and a word that has it."""
    joined: dict[bytes, tuple[bytes, ...]]
    """Stems of neighbouring words written as one, and the stems of those words."""
    names: list[Name]
    identifiers: list[bytes]
    """Several words written as one, such as `maxSize` or `x-api-key`, in lower case."""
    path: str
    """The question as a path: in lower case, with forward slashes and no line number."""
    is_phrase: bool

    @property
    def is_path(self) -> bool:
        return not self.is_phrase and ("/" in self.path or "." in self.path)


def read_question(text: str) -> Question:
    text = text[:_MAX_CHARACTERS].encode("utf-8", "replace").decode().strip()
    is_phrase = len(text.split()) > 1
    every = split(fold(text.encode()))
    telling = [word for word in every if word not in _STOP_WORDS or not is_phrase] or every
    words = dict(list(dict(zip(stems(telling), telling, strict=True)).items())[:MAX_WORDS])
    groups = [pair for pair in pairwise(every[:MAX_WORDS]) if pair[0] in telling or not is_phrase]
    together = stems([b"".join(group)[:16] for group in groups])
    joined = {stem: tuple(stems(group)) for stem, group in zip(together, groups, strict=True)}
    path = text.strip("\"'`").replace("\\", "/").lower()
    path = re.sub(r"^(?:\.?/)+|(?::\d+)+:?$", "", path)
    names = _names(text, is_phrase)
    return Question(text, words, joined, names, _identifiers(text), path, is_phrase)


def _identifiers(text: str) -> list[bytes]:
    tokens = dict.fromkeys(_IDENTIFIER.findall(text))
    compounds = (token for token in tokens if len(split(token.encode())) > 1)
    return [token.lower().encode() for token in compounds][:_MAX_IDENTIFIERS]


def _names(text: str, is_phrase: bool) -> list[Name]:
    tokens = _NAME.findall(text)[:MAX_WORDS]
    found = []
    for place, token in enumerate(tokens):
        if not is_phrase:  # In `Rack::Builder` the last part is what is sought.
            weight = 1.0 if place == len(tokens) - 1 else 0.5
        elif "_" in token.strip("_") or re.search("[a-z][A-Z]|[A-Z]{2}[a-z]{2}", token):
            weight = 0.6
        elif token.istitle() and place and len(token) > 1:
            weight = 0.2
        else:
            continue
        found.append(Name(squeeze(token), token[0].isupper(), weight))
    if is_phrase and len(tokens) <= 4:  # `render template` may mean `render_template`.
        found.append(Name(squeeze(text), text[0].isupper(), 0.4))
    return [name for name in found if name.squeezed]
