"""Charts of polars frames and igraph graphs, whose labels never overlap.

Each function returns an object that Jupyter displays, with the matplotlib figure as its
`figure`; or, when there is nothing to draw, the line given as `empty`. A `color` column
colours the marks, and a `project` column with several values is put before labels such as paths.
A change to `figure` does not reach the second drawing that a report shows on a phone.
"""

from sourcette.report.charts.bar_chart import bars
from sourcette.report.charts.flow_chart import flows
from sourcette.report.charts.matrix_chart import matrix
from sourcette.report.charts.network_chart import network
from sourcette.report.charts.scatter_chart import scatter
from sourcette.report.charts.timeline_chart import timeline
from sourcette.report.charts.treemap_chart import treemap

__all__ = ["bars", "flows", "matrix", "network", "scatter", "timeline", "treemap"]
