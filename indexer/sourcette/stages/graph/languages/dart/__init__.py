"""Dart.

`phrases` regroups the grammar's flat trees, `expressions` and `statements` read code, and
`declarations` adds definitions and directives. `libraries` says what a file sees through its
imports, and `resolution` what names and members mean.

A mixin is a `trait`, an extension a `module`, and a constructor a method: `Cart.Cart` or
`Cart.empty`. `Cart(...)` refers to the class. An operator gives a `calls` edge and no reference.
An import that depends on the platform binds the names of its first URI, and loads them all.
Generated parts count only if they are indexed. A named argument is no reference.
"""

from sourcette.stages.graph.languages.dart.declarations import Extraction
from sourcette.stages.graph.languages.dart.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
