"""The inverted index of ranked search: for each word, the files that have it, and how often.

`documents` turns files into postings of `terms`. `building` stores those in segments, whose format
is in `segment`. A query reads all segments as one `corpus`, with its `vocabulary`.
"""
