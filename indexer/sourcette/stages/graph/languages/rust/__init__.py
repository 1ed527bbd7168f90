"""Rust: `mod` items make a tree of files, paths walk it, and `impl` gives types their methods.

Extraction is built up in layers: `types`, `code`, `macros` and then `extraction`, which reads the
items. So is resolution: `crates`, `modules`, and then `resolution`, which finds members.
"""

from sourcette.stages.graph.languages.rust.extraction import Extraction
from sourcette.stages.graph.languages.rust.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
