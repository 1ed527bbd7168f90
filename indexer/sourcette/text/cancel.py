"""An import path that release 0.1 documented. New code imports `Cancel` from `sourcette`."""

from sourcette.search.regex.cancel import Cancel

__all__ = ["Cancel"]
