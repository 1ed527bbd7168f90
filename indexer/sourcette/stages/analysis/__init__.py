"""The analysis stage: communities, centrality, cycles and layout."""

VERSION = 1
INPUTS = ("files", "graph")
