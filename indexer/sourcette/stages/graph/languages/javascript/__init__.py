"""JavaScript and TypeScript, with JSX: modules of both kinds, classes and prototypes.

Extraction is built up in layers: `modules`, `typescript`, `functions`, `classes`, `variables` and
then `extraction`. So is resolution: `configs`, `specifiers` and then `resolution`.
"""

from sourcette.stages.graph.languages.javascript.extraction import Extraction
from sourcette.stages.graph.languages.javascript.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
