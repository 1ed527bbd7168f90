"""The English singulars and plurals from which frameworks make the names of resources."""

import re

_SINGULARS = (
    (r"(news|series|species|ss|status|alias|bus|is)$", r"\1"),
    (r"people$", "person"),
    (r"(child)ren$", r"\1"),
    (r"(movie|cookie|database|cache)s$", r"\1"),
    (r"(ind|vert)ices$", r"\1ex"),
    (r"(analy|diagno|the)ses$", r"\1sis"),
    (r"([^aeiou])ies$", r"\1y"),
    (r"(status|alias|bus|ss|x|ch|sh)es$", r"\1"),
    (r"s$", ""),
)
_PLURALS = (
    (r"person$", "people"),
    (r"(child)$", r"\1ren"),
    (r"([^aeiou])y$", r"\1ies"),
    (r"(status|alias|bus|ss|x|ch|sh)$", r"\1es"),
    (r"s?$", "s"),
)


def singular(word: str) -> str:
    return _inflect(word, _SINGULARS)


def plural(word: str) -> str:
    return _inflect(word, _PLURALS)


def _inflect(word: str, rules: tuple[tuple[str, str], ...]) -> str:
    for ending, replacement in rules:
        if re.search(ending, word):
            return re.sub(ending, replacement, word, count=1)
    return word
