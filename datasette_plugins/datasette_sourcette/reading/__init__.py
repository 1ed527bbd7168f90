"""A file's content as HTML: source with colours and links, Markdown, notebooks and diffs.

All of it is users' text. What these modules return as `Markup` they have escaped or sanitised.
"""
