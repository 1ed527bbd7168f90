"""Go: a package is a folder, and a type implements whichever interfaces its methods fit.

An import leads to every file of the package, for all platforms, but tests and `//go:build ignore`.
A type `inherits` from each of the project's interfaces whose methods it has, counting what it
embeds; `T` and `*T` are not told apart. The members of a struct or interface without a name are
followed, but have no nodes. Of a name that is defined once for each build, the most ordinary
build's definition is certain and the others are possible: see `resolving/builds.py`.
"""

from sourcette.stages.graph.languages.go.extraction import Extraction
from sourcette.stages.graph.languages.go.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
