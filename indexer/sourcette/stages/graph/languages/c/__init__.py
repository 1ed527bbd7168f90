"""C and C++, which include one another's headers and link together."""

from sourcette.stages.graph.languages.c.extraction import Extraction
from sourcette.stages.graph.languages.c.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
