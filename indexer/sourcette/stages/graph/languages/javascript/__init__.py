"""JavaScript and TypeScript, with JSX: modules of both kinds, classes and prototypes."""

from sourcette.stages.graph.languages.javascript.extraction import Extraction
from sourcette.stages.graph.languages.javascript.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
