"""From one file's syntax tree to its facts about routes.

`lowering` turns the tree into the few forms of `syntax`, which are the same in all languages.
`reader` then follows those with the table of frameworks, and `dialects` has the frameworks that
route by a language of their own. A file that shows no sign of routes costs one search of its text.
"""
