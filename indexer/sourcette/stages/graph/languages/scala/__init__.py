"""Scala 2 and 3. It shares its packages with Java and Kotlin, so its resolver extends theirs.

`names` reads imports, plain names and types, `expressions` code, `patterns` what is matched, and
`declarations` the definitions. `scopes` finds what a plain name means, and `resolution` the rest.
"""

from sourcette.stages.graph.languages.scala.declarations import Extraction
from sourcette.stages.graph.languages.scala.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
