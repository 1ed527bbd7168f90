"""Objective-C. It is C with classes, so both its halves extend C's.

`preparation` hides Apple's macros from the parser, `messages` reads code, and `declarations` the
classes, categories and protocols. `headers` says where an import leads, and `resolution` what a
name or a selector means.
"""

from sourcette.stages.graph.languages.objc.declarations import Extraction
from sourcette.stages.graph.languages.objc.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
