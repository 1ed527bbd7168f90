"""An import path that release 0.1 documented. The code is in `sourcette.search.regex`."""
