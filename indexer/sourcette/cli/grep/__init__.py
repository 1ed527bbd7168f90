"""`sourcette grep`: ripgrep's command line on top of the index.

`arguments.py` reads the command line, and `places.py` turns its paths into folders of projects.
`command.py` then searches in one of three ways: through the index, with `relay.py` joining the
output; by `handover.py`, which lets ripgrep walk the tree; or a page at a time, in `paged.py`.

To start quickly, this package alone among the front ends reads the lower layers directly.
"""

from sourcette.cli.grep.command import run

__all__ = ["run"]
