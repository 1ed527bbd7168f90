"""Dart.

`phrases` regroups the grammar's flat trees, `expressions` and `statements` read code, and
`declarations` adds definitions and directives. `libraries` says what a file sees through its
imports, and `resolution` what names and members mean.
"""

from sourcette.stages.graph.languages.dart.declarations import Extraction
from sourcette.stages.graph.languages.dart.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
