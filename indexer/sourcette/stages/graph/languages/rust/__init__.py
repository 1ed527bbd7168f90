"""Rust: `mod` items make a tree of files, and paths walk it."""

from sourcette.stages.graph.languages.rust.extraction import Extraction
from sourcette.stages.graph.languages.rust.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
