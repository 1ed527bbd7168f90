"""Ranked search: BM25, path embeddings, their fusion, and the look-up of definitions."""

VERSION = 1
INPUTS = ("files", "graph")
