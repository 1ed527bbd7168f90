"""One module per page.

Each has `TABLES`, the tables that it may show beyond `projects` and `files`, and `build(request)`,
which returns the page's values. Those are its JSON, less the keys that start with an underscore,
and `templates/sourcette/NAME.html` renders all of them.

To add a page, write those two files and list the name in `NAMES`. Routing, permissions, the worker
thread and error pages follow from that. An error's JSON is `{"ok": false, "error", "status"}`.
"""

NAMES = (
    "overview", "search", "find", "tree", "file", "raw", "symbol", "graph", "community", "cycles",
    "routes", "health", "history", "commit", "people", "status",
)  # fmt: skip
