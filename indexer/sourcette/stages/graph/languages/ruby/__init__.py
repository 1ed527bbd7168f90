"""Ruby: constants are global, classes are open, and `require` searches the load path."""

from sourcette.stages.graph.languages.ruby.extraction import Extraction
from sourcette.stages.graph.languages.ruby.views import Resolution

__all__ = ["Extraction", "Resolution"]
