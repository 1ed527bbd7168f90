"""The analysis stage: what can be learnt from the shape of the code graph.

- `network` loads the files and the uses between them as arrays, and `graphs` hands them to igraph.
- `communities` groups the project's own code into subsystems, names them and lays them out.
- `centrality` has the methods by which `scores` ranks files and definitions.
- `cycles` finds the files that all depend on one another, and `feedback_arcs` where to cut them.
- `reading_order` chooses what a newcomer should read first, from `starts` and
  `reading_candidates`.
- `sketches` samples each file's lines, from which near-duplicates are found.

Every result is a function of the tree alone: randomness is seeded, and files are taken in order
of path. The exception is that a community keeps its name and colour through small changes.
"""

VERSION = 5
REQUIRES = ("graph",)
INPUTS = ("files", "graph")
