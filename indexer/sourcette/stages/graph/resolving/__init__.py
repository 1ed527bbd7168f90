"""From the facts about all files to what each name in one of them means.

`references.link` takes a file's sites, and has a `Frame` (evaluation.py) work out the `Value`
of each one's expression. The frame asks the language's `Resolver` for names and members, and
`calls` and `generics` for the rest. All of them see the project only through a `Tree`, which
notes what they looked at, and cache only with `@remembered`: that is what keeps a soft sync equal
to a rebuild.
"""
