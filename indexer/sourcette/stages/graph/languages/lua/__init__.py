"""Lua: `require` gives what a file returns, and tables serve as modules and classes."""

from sourcette.stages.graph.languages.lua.extraction import Extraction
from sourcette.stages.graph.languages.lua.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
