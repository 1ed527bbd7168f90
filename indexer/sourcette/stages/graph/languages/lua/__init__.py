"""Lua: `require` gives what a file returns, and tables serve as modules and classes.

A table at the top of a file is a `module` if it is returned or given functions, and a `class` if
it has `:` methods or an `__index`. A global is certain if the file itself defines it, or exactly
one file that is no test. Results after the first, `module(...)`, `dofile` and changes to
`package.path` are not followed.
"""

from sourcette.stages.graph.languages.lua.extraction import Extraction
from sourcette.stages.graph.languages.lua.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
