"""How sentences and frames show themselves in Jupyter, and so in a finished report."""

NARROW_SVG = "application/vnd.sourcette.narrow-svg"
"""The type of a chart's second drawing, which a finished report shows on a phone."""
