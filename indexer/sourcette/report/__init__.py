"""What report notebooks are made of. docs/reports.md lists it all.

A notebook in `notebooks/` holds only headings and short cells. Its logic is a subclass of `Report`
in the module of the same name here, which asks `sourcette.queries` for rows, shapes them into
frames, and puts what it finds into sentences. `charts` draws the frames.

To add a report, put a notebook without outputs in `notebooks/`, with its line for `--list` in the
metadata as `sourcette.answers`, and name its class below. The class holds no SQL: what it asks of
the index is a function in `sourcette.queries`, which the pages can then share. Add what it should
find in `data/` to tests/report/test_notebooks.py.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sourcette.report.architecture import Architecture
    from sourcette.report.audit import Audit
    from sourcette.report.base import Report
    from sourcette.report.brief import Brief
    from sourcette.report.changes import Changes
    from sourcette.report.dependencies import Dependencies
    from sourcette.report.evolution import Evolution
    from sourcette.report.explore import Explore
    from sourcette.report.hotspots import Hotspots
    from sourcette.report.overview import Overview
    from sourcette.report.people import People

__all__ = [
    "Architecture",
    "Audit",
    "Brief",
    "Changes",
    "Dependencies",
    "Evolution",
    "Explore",
    "Hotspots",
    "Overview",
    "People",
    "Report",
]


def __getattr__(name: str) -> object:
    # Loaded on first use: the process that starts a notebook needs no polars.
    if name not in __all__:
        raise AttributeError(f"module 'sourcette.report' has no attribute {name!r}")
    module = "base" if name == "Report" else name.lower()
    return getattr(import_module(f"{__name__}.{module}"), name)
