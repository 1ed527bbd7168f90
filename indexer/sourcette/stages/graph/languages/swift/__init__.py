"""Swift: names are shared by a whole module, and a call's labels are part of its name.

A protocol is an `interface`, an actor a `class`, and a computed property a `field`. A member that
extends an outside type is certain on that very type, and possible on other outside types.
Operators, subscripts and the choice of `init` are no references. `@_exported` imports and dynamic
member lookup are not read.
"""

from sourcette.stages.graph.languages.swift.declarations import Extraction
from sourcette.stages.graph.languages.swift.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
