"""The trends stage: measures of a project through time, in `snapshots`.

Each run measures the index as it stands (`measures`). The first also fills in the past: `points`
chooses the commits, `RevisionIndex` indexes the tree of each from git's objects, `past_owners`
tells who knew its files then, and the same measures are taken of that.

This is the one stage that imports others, because it runs them on older trees.
"""

VERSION = 2
INPUTS = ("files", "graph", "history")
REQUIRES = ("graph",)
RESUMABLE = True
TRIGGERS = ("schedule",)
