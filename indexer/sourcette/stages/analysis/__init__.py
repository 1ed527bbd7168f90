"""The analysis stage: communities, centrality, cycles and layout."""

VERSION = 1
REQUIRES = ("graph",)
INPUTS = ("files", "graph")
