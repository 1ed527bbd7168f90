"""From one file's text to its facts, with no knowledge of any other file.

`files` reads a file and hands it to its language's `Extractor`. That is a `Walker`, which
visits each node of the syntax tree once, by the `rules` that the language gives for its kind.
`pool` runs all of this on several cores.
"""
