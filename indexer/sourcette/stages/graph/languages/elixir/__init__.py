"""Elixir: modules are found by their full names, and functions by their names and arities."""

from sourcette.stages.graph.languages.elixir.extraction import Extraction
from sourcette.stages.graph.languages.elixir.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
