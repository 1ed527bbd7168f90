"""Objective-C. It is C with classes, so both its halves extend C's.

`preparation` hides Apple's macros from the parser, `messages` reads code, and `declarations` the
classes, categories and protocols. `headers` says where an import leads, and `resolution` what a
name or a selector means.

A protocol is an `interface`, and a property a `field` that also stands for its accessors and its
instance variable. A message to `id`, and `@selector`, give possible references. So does a name of
C's that only a prefix header can have imported. A category's method is certain on the outside
class that it extends, and on other outside classes only if its selector has a prefix, as in
`sd_load`. Xcode's project files and nibs are not read, nor is Swift's view of Objective-C.
C++ inside a method is respelt as C, so there `auto` gives no type and templates are not followed.
"""

from sourcette.stages.graph.languages.objc.declarations import Extraction
from sourcette.stages.graph.languages.objc.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
