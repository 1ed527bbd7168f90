"""From one file's syntax tree to its facts about routes.

`lowering` turns the tree into the few forms of `syntax`, which are the same in all languages.
`reader` then follows variables and functions, and its subclasses apply the table of frameworks:
`calls`, with `mounting` and `resources`, and `annotations`. `dialects` has the frameworks that
route by a language of their own. A file that shows no sign of routes is only searched, not parsed.
"""
