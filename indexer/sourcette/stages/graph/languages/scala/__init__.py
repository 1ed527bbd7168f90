"""Scala 2 and 3. It shares its packages with Java and Kotlin, so its resolver extends theirs.

`names` reads imports, plain names and types, `expressions` code, `patterns` what is matched, and
`declarations` the definitions. `scopes` finds what a plain name means, and `resolution` the rest.

An object is a `module`, and a given without a name is named as the compiler names it. A method
without parameters is called wherever it is named. An extension, an implicit class or an implicit
conversion counts in a file that has it in scope anywhere. Of the versions of a name in a
cross-build, that for the JVM and the newest Scala is taken.

Which implicit value or given a call receives is not worked out, so they have no references unless
they are named. Nor are macros, `export a.*` from outside its class, or Twirl's templates followed.
An import at the top of a file or in a class counts for all of it, even for the code above.
"""

from sourcette.stages.graph.languages.scala.declarations import Extraction
from sourcette.stages.graph.languages.scala.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
