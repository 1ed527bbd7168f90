"""Turn source trees into one SQLite file to browse, search and report on.

    >>> import sourcette
    >>> index = sourcette.Index("index.db")
    >>> index.sync("path/to/project")
    >>> index.find("retry with backoff")

Most names are loaded on first use, so that the command line does not pay for them.
"""

from sourcette.core.errors import BusyError, PatternError, SourcetteError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.reporter import Reporter
    from sourcette.core.table import Table
    from sourcette.index import Index
    from sourcette.queries.status import IndexStatus, Progress, ProjectStatus
    from sourcette.registered import Registered
    from sourcette.search.regex.cancel import Cancel
    from sourcette.search.regex.paging import Match, Page, Stats
    from sourcette.sync.options import SyncSummary
    from sourcette.sync.registry.managing import Repository

__all__ = [
    "BusyError",
    "Cancel",
    "Index",
    "IndexStatus",
    "Match",
    "Page",
    "PatternError",
    "Progress",
    "ProjectStatus",
    "Registered",
    "Reporter",
    "Repository",
    "SourcetteError",
    "Stats",
    "SyncSummary",
    "Table",
]
__version__ = "0.2.0"

_MODULES = {
    "Cancel": "search.regex.cancel",
    "Index": "index",
    "IndexStatus": "queries.status",
    "Match": "search.regex.paging",
    "Page": "search.regex.paging",
    "Progress": "queries.status",
    "ProjectStatus": "queries.status",
    "Registered": "registered",
    "Reporter": "core.reporter",
    "Repository": "sync.registry.managing",
    "Stats": "search.regex.paging",
    "SyncSummary": "sync.options",
    "Table": "core.table",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'sourcette' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"sourcette.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
