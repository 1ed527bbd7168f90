"""Kotlin. It resolves together with Java, in `jvm`.

`syntax` gets a sound tree from the grammar, `expressions` reads code, `annotations` puts them
back, and `declarations` adds classes, functions and properties.

Java's getters are read as properties, and Java sees properties, `@JvmName` and `UtilKt`. Of
`expect` and `actual` the nearest is taken, or else `expect`. A lambda that is passed to an unknown
library is taken to have no receiver.
"""

from sourcette.stages.graph.languages.kotlin.declarations import Extraction

__all__ = ["Extraction"]
