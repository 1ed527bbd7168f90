"""Python, and the code cells of its notebooks."""

from sourcette.stages.graph.languages.python.extraction import Extraction
from sourcette.stages.graph.languages.python.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
