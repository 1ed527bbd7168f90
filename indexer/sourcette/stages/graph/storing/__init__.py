"""Writing the graph into the index, and knowing which files a change affects.

`recording` stores what parsing found. `staleness` marks the files whose resolution had looked
at what changed. `linking` resolves those again, and `imports` and `rows` write only what differs.
"""
