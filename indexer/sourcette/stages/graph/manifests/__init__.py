"""One module per ecosystem, each with three functions.

`read(path, text)` returns what a manifest says, or None if it says nothing: the lists
`declares` and `publishes`, and whatever else the resolver needs. `is_standard(name)` tells
whether an imported package comes with the language. `providers(name, known)` returns the
declared names that can supply it, the likeliest first.
"""
