"""Swift: names are shared by a whole module, and a call's labels are part of its name."""

from sourcette.stages.graph.languages.swift.declarations import Extraction
from sourcette.stages.graph.languages.swift.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
