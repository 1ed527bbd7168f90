"""C and C++, which include one another's headers and link together.

No macro is expanded. `preparation` hides from the parser what would derail it, `code` reads
expressions, `scanning` and `tokens` what is not parsed, `directives` the preprocessor's lines, and
`extraction` declarations.

A name means a definition in the file, in a header that it includes however indirectly, or, through
a declaration that it sees, one with external linkage. A prototype has no node. Of several
definitions, the one whose path suits the file's platform is taken, and then the nearest.

Every branch of `#if` counts but `#if 0`, so a fallback such as `#ifndef PATH_MAX` is taken for the
definition. A function whose name only a macro makes, as `SYSCALL_DEFINE2` does, has no node;
GoogleTest's `TEST` is the exception. Argument-dependent lookup is not followed.
"""

from sourcette.stages.graph.languages.c.extraction import Extraction
from sourcette.stages.graph.languages.c.resolution import Resolution

__all__ = ["Extraction", "Resolution"]
