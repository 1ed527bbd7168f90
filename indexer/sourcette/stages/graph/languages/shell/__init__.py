"""Shell scripts: `source` brings in another file's functions and variables."""

from sourcette.stages.graph.languages.shell.extraction import Extraction
from sourcette.stages.graph.languages.shell.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
