"""Shell scripts: `source` brings in another file's functions and variables.

A script that is run, by its path or through an interpreter, is a deferred import. A variable is
defined by its first assignment, unless it is `local`. If a function has several definitions, each
is a possible reference. So are the definitions of a name that a script does not see, if it has no
`#!` line or sources a file that was not found. A caller's locals are not followed.
"""

from sourcette.stages.graph.languages.shell.extraction import Extraction
from sourcette.stages.graph.languages.shell.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
