"""Export to other tools' formats, and import from them.

`exporting.py` hands a format's `write` function a connection and a file to write to. An import
takes three steps, which `importing.py` runs: `detection.py` tells the format from the content,
the format's module reads the file into a `Document`, and `loading.py` writes that into the
tables. Each format is one module in `formats/`, and `parsing/` has what their readers share.
"""
