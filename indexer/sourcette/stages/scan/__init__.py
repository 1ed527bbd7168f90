"""The files stage: the capped walk, file attributes and MIME types."""

VERSION = 1
INPUTS: tuple[str, ...] = ()
