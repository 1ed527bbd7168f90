"""Elixir: modules are found by their full names, and functions by their names and arities.

Arities count defaults, pipes and captures, and all the clauses of a function are one definition.
`use` brings the imports and aliases that the project's `__using__` quotes. A module that is only
named in full gives references, but no import. Module attributes are fields. The fields of structs
and the callbacks of behaviours are not followed.
"""

from sourcette.stages.graph.languages.elixir.extraction import Extraction
from sourcette.stages.graph.languages.elixir.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
