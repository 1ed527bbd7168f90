"""Loading tree-sitter's grammars, and parsing within a time limit."""

import time
from functools import cache

from tree_sitter import Language, Parser, Tree

from sourcette.core.libraries import load_library

PARSE_SECONDS = 30


class TooSlow(Exception):
    pass


@cache
def load_grammar(grammar: str) -> Language:
    """Load a grammar, given as `module.function`. Raises `MissingLibrary` if it is absent."""
    module, _, function = grammar.partition(".")
    return Language(getattr(load_library(module), function)())


@cache
def parser_for(grammar: str) -> Parser:
    return Parser(load_grammar(grammar))


def parse(grammar: str, source: bytes, watched: bool) -> Tree:
    """`watched` says that something else ends this process if the file takes too long."""
    if watched:
        return parser_for(grammar).parse(source)
    deadline, finished = time.thread_time() + PARSE_SECONDS, False

    def read(offset: int, _: object) -> bytes:
        if finished:  # Nodes read their text through this too.
            return source[offset : offset + 64]
        # Pretending that the file ends here is what stops a slow parse.
        return source[offset : offset + 1024] if time.thread_time() < deadline else b""

    # The parser is its own, as other threads of this process may be parsing too.
    tree, finished = Parser(load_grammar(grammar)).parse(read), True
    if time.thread_time() >= deadline:
        raise TooSlow
    return tree
