"""Ruby: constants are global, classes are open, and `require` searches the load path.

A constant needs no `require`. Of the places that open a class, its name refers to the file that an
autoloader would take, or else to the one that gives its superclass. Reopening a class of Ruby's or
of a gem makes nobody depend on that file, unless they call the added method.

Attributes, aliases, associations and scopes are fields. The symbols of callbacks, `send` and
`&:name` are calls. The methods in a block of `Struct.new` or `Class.new` are not found from
outside it, and `A::B = 1` and `A, B = 1, 2` define no constants.
"""

from sourcette.stages.graph.languages.ruby.extraction import Extraction
from sourcette.stages.graph.languages.ruby.views import Resolution

__all__ = ["Extraction", "Resolution"]
