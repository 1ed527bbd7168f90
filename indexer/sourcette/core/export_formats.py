"""The names of the formats that `Index.export` writes. `exchange/` has a writer for each."""

ONE_PROJECT = ("file-index-json", "graph-json", "graph-html")
"""Formats whose keys are bare paths, so that a file can hold only one project."""
FORMATS = (*ONE_PROJECT, "graphml", "parquet")
