"""C and C++, which include one another's headers and link together.

No macro is expanded. `preparation` hides from the parser what would derail it, `extraction` reads
declarations, `code` reads expressions, and `tokens` picks names out of what is not parsed.
"""

from sourcette.stages.graph.languages.c.extraction import Extraction
from sourcette.stages.graph.languages.c.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
