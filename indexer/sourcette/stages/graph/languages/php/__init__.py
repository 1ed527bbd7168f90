"""PHP: `use` goes through Composer's autoloading, `require` through paths."""

from sourcette.stages.graph.languages.php.extraction import Extraction
from sourcette.stages.graph.languages.php.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
