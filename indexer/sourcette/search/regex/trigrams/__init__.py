"""The trigram index, which narrows a search down to the files that may match.

`grams` says how text becomes trigrams and 5-grams. `builder` runs the compiled loops of `kernel`
to make a segment; `segment` explains that format and reads it; `postings` answers a query.
"""
