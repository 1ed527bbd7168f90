"""The embeddings stage: a vector for each file, and the files nearest to one."""

VERSION = 1
INPUTS = ("files",)
