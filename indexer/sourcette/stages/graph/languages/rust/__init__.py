"""Rust: `mod` items make a tree of files, paths walk it, and `impl` gives types their methods.

Extraction is built up in layers: `types`, `code`, `macros` and then `extraction`, which reads the
items. So is resolution: `crates`, `modules`, and then `resolution`, which finds members.

A `use` leads to the deepest module on its path. Methods are found in any `impl` of the project,
also through blanket `impl`s and `Deref`. A call on a type parameter or a `dyn` refers to the
trait's method. Types are not inferred backwards from a later use, but for assignments, `push` and
`insert`. `#[cfg]` chooses among namesakes with all features and `test` switched on.
"""

from sourcette.stages.graph.languages.rust.extraction import Extraction
from sourcette.stages.graph.languages.rust.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
