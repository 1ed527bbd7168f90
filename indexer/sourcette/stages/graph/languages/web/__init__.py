"""What a browser's code is written in, beside plain scripts: pages, components and style sheets.

They share JavaScript's ecosystem, so this `Resolution`, which extends JavaScript's, serves it all.
"""

from sourcette.stages.graph.languages.web.html import Extraction
from sourcette.stages.graph.languages.web.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
