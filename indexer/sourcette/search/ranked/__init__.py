"""Ranked search: BM25, path embeddings, their fusion, and the look-up of definitions."""

VERSION = 2
INPUTS = ("files", "graph")
