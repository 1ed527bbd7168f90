"""PHP: `use` goes through Composer's autoloading, `require` through paths.

The names in doc comments give types, but are no references. A name must be spelled in its
definition's case, though PHP ignores case. `insteadof` is not followed.
"""

from sourcette.stages.graph.languages.php.extraction import Extraction
from sourcette.stages.graph.languages.php.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
