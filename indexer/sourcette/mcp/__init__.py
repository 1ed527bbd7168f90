"""The MCP server, through which coding agents ask the index.

`server.py` offers the functions in the `*_tools.py` modules as tools. Each call gets a
`FreshIndex`, an `Index` that waits for a sync where others would answer from what is stored, and
words its result with `answers.py`. The server's one `Workspace` finds the index, and has
`background.py` build it if it is missing.
"""
