"""Summaries of files and communities, for `sourcette explain`.

`explaining.py` makes a `ProjectSummaries` for each project that the request touches. It holds
the subjects (`subjects.py`) and knows which of them have a current summary. The rest get one
that is extracted from their own comments and definitions (`extraction.py`), or else one that a
model writes (`asking.py`). `store/summaries.py` keeps them, by content.
"""
