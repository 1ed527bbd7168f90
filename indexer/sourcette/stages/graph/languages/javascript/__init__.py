"""JavaScript and TypeScript, with JSX: modules of both kinds, classes and prototypes.

Extraction is built up in layers: `modules`, `typescript`, `functions`, `classes`, `variables` and
then `extraction`. So is resolution: `configs`, `specifiers` and then `resolution`.

Interfaces of one name are merged, and `declare global` and `declare module` count. A conditional
type is read as either of its branches, and `Pick`, `Omit` and the like as the whole type. The keys
of an object literal and the attributes of a JSX element are no references. What an inner function
assigns to a variable is not seen outside it.
"""

from sourcette.stages.graph.languages.javascript.extraction import Extraction
from sourcette.stages.graph.languages.javascript.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
