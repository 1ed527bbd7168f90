"""All that a front end may ask of an index, as functions from a connection to rows.

`asking.py` explains how to write a query, and holds the rules that all of them share.
"""
