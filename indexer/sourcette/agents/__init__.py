"""Setting coding agents up to use `sourcette mcp`.

`catalog.py` knows where each agent keeps its files. `changes.py` plans what to write there, with
`settings.py` and `json_settings.py` making the edits to the text.
"""
