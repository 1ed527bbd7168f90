"""Kotlin. It resolves together with Java, in `jvm`.

`syntax` gets a sound tree from the grammar, `expressions` reads code, `annotations` puts them
back, and `declarations` adds classes, functions and properties.
"""

from sourcette.stages.graph.languages.kotlin.declarations import Extraction

__all__ = ["Extraction"]
