"""From a path on disk to its project, for front ends. `store/locations.py` does the work."""

from sourcette.store.locations import Location, locate, projects_below, real_path

__all__ = ["Location", "locate", "projects_below", "real_path"]
