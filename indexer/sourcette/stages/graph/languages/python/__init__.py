"""Python, and the code cells of its notebooks.

A test's parameter holds what its pytest fixture gives, and `import_module` with a literal name is
an import. Of two definitions of a name in a module the last counts, also over an import.
"""

from sourcette.stages.graph.languages.python.extraction import Extraction
from sourcette.stages.graph.languages.python.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
