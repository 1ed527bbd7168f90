"""What has changed in the watched projects and is not stored yet."""

import os

from sourcette.stages.scan.ignore_files import RULE_NAMES, inherited_rules_stamp, rules_stamp
from sourcette.store.connection import OWN_SUFFIXES
from sourcette.store.projects import Project

_MOST_PATHS = 5000
"""Beyond this many, comparing the whole project is quicker."""

Paths = dict[Project, set[bytes] | None]


class Backlog:
    def __init__(self, index: str) -> None:
        self._own = {os.fsencode(index + suffix) for suffix in OWN_SUFFIXES}
        self._roots: dict[bytes, Project] = {}
        self._outer_rules: dict[bytes, tuple[bytes, bytes | None]] = {}
        self.waiting: Paths = {}
        """None stands for all of a project."""
        self._in_hand: Paths = {}
        self._failed: set[Project] = set()
        """Their last sync failed, so their next looks at all of them."""

    @property
    def projects(self) -> list[Project]:
        return list(self._roots.values())

    def follow(self, projects: list[Project]) -> bool:
        """Take these as the watched projects, and tell whether they are other ones than before."""
        roots = {
            os.fsencode(p.root or ""): p.replace(partial=False, has_files=False) for p in projects
        }
        if roots == self._roots:
            return False
        self._roots = roots
        self.check_outer_rules()
        self.doubt_all()
        return True

    def doubt_all(self) -> None:
        self.waiting = dict.fromkeys(self._roots.values())

    def add(self, locations: set[bytes]) -> bool:
        """Note changed paths, and tell whether any is in a project."""
        noted = False
        for location in locations - self._own:
            root = self._root_of(location)
            if project := self._roots.get(root):
                noted = True
                path = location[len(root) :].replace(os.sep.encode(), b"/").lstrip(b"/")
                paths = self.waiting.setdefault(project, set())
                if paths is not None and path and len(paths) < _MOST_PATHS:
                    paths.add(path)
                else:
                    self.waiting[project] = None
        return noted

    def _root_of(self, location: bytes) -> bytes:
        """Return the nearest watched root at or above `location`, or the top of the disk."""
        while location not in self._roots and os.path.dirname(location) != location:
            location = os.path.dirname(location)
        return location

    def check_outer_rules(self) -> None:
        """Doubt each project whose ignore rules have changed in a place that is not watched.

        Those are the folders above its root, the user's git settings, and a worktree's git folder.
        """
        known: dict[bytes, bytes] = {}
        for root, project in self._roots.items():
            rules = inherited_rules_stamp(root, known), rules_stamp(root)
            if self._outer_rules.get(root) != rules:
                self._outer_rules[root] = rules
                self.waiting[project] = None

    def take(self) -> Paths:
        """Hand over what is waiting. It still counts as not stored until `done`."""
        self._in_hand = self.waiting | dict.fromkeys(self._failed & self.waiting.keys())
        self.waiting = {}
        return self._in_hand

    def done(self, tried: Paths, failed: set[str]) -> None:
        self._in_hand = {}
        self._failed -= {project for project, paths in tried.items() if paths is None}
        self._failed |= {project for project in tried if project.name in failed}

    def unstored(self) -> dict[str, set[bytes]]:
        """Return the paths that are not stored, for each project of which that is all known."""
        known = {}
        for project in self.projects:
            parts = [group.get(project, set()) for group in (self.waiting, self._in_hand)]
            paths = {path for part in parts for path in part or ()}
            # New ignore rules may bring in folders that nothing watches yet.
            new_rules = any(not RULE_NAMES.isdisjoint(path.split(b"/")) for path in paths)
            if None not in parts and not new_rules and project not in self._failed:
                known[project.name] = paths
        return known
