"""One module for each format: `write` exports it, and `read` turns it into a `Document`."""
