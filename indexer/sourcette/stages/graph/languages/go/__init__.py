"""Go: a package is a folder, and a type implements whichever interfaces its methods fit."""

from sourcette.stages.graph.languages.go.extraction import Extraction
from sourcette.stages.graph.languages.go.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
