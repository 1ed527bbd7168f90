"""Choosing how to run a search, and running it."""

from __future__ import annotations

import os
import sys
import time

from sourcette.cli.grep.arguments import HELP, Arguments, read_arguments, with_defaults
from sourcette.cli.grep.places import Places, find_places, with_target_located
from sourcette.cli.grep.relay import Relay
from sourcette.core.errors import PatternError
from sourcette.core.programs import find_program
from sourcette.core.reporter import Reporter
from sourcette.core.settings import Settings, load_settings
from sourcette.search.regex.flags import widens_the_walk, works_on_a_list
from sourcette.search.regex.planner import ANY, describe
from sourcette.search.regex.search import Search
from sourcette.store.attachments import Attachments
from sourcette.store.connection import Reading, locate_index
from sourcette.store.locations import locate
from sourcette.store.projects import list_projects, partial_notice, project_settings
from sourcette.store.schema.stand_ins import upgrade_notice
from sourcette.sync.drift import drift_finder, watcher_hints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from sourcette.search.regex.request import Request


def run(command_line: list[str]) -> int:
    started = time.perf_counter()
    arguments = read_arguments(command_line)
    own, reporter = arguments.own, Reporter()
    if "help" in own:
        print(HELP)
        return 0
    if "compact" in own or "cursor" in own:
        from sourcette.cli.grep.paged import print_page

        return print_page(arguments)
    grep = _Grep(arguments, load_settings(), reporter)
    if any(widens_the_walk(name) for name, _ in arguments.request.flags):
        return grep.scan(grep.request, "a flag widens the walk")
    if "registered" in own:
        from sourcette.sync.registry.entries import usable_indexes

        indexes = usable_indexes(own.get("db"), reporter)
    else:
        indexes = [locate_index(own.get("db"))]
    relay = Relay()
    for index in indexes:
        if (status := grep.search(index, relay)) is not None:
            return status
    relay.finish(time.perf_counter() - started)
    if relay.matched and (not relay.failed or grep.request.last("quiet")):
        return 0
    return 2 if relay.failed else 1


class _Grep:
    def __init__(self, arguments: Arguments, settings: Settings, reporter: Reporter) -> None:
        self.request = with_defaults(arguments.request)
        self._paths, self._own = arguments.paths, arguments.own
        self._settings, self._reporter = settings, reporter

    def search(self, index: str, relay: Relay) -> int | None:
        """Search one index through `relay`; or leave it all to ripgrep, and return its status."""
        fresh, registered = "no-sync" not in self._own, "registered" in self._own
        request = self._request_for(index, fresh)
        if request is None:
            return None
        hints = watcher_hints(index) if fresh else None
        with Search(request, self._settings, secrets=True) as search:
            with Reading(index) as db:
                if notice := upgrade_notice(db):
                    self._reporter.notice(notice)
                attachments = Attachments(index)
                places = find_places(db, attachments, request, self._paths, registered)
                if reason := self._reason_to_scan(search, places):
                    return self.scan(self._confined(db, index, places), reason, places)
                drift = None if hints is None else drift_finder(db, index, hints)
                search.prepare(db, attachments, places.scopes, None, drift)
            for path in places.others:
                search.add_file(os.fsencode(path), os.path.getsize(path))
            for notice in search.notices:
                self._reporter.notice(notice)
            started = time.perf_counter()
            relay.run(search)
            if "explain" in self._own:
                _explain(index, search, places, time.perf_counter() - started)
        return None

    def _request_for(self, index: str, fresh: bool) -> Request | None:
        """Return the request as it holds for this index, or None if it is about another.

        The stages that its filters read are brought up to date.
        """
        request = self.request
        is_one_of_many = "registered" in self._own
        if request.files.dependents_of or (is_one_of_many and request.files.project):
            with Reading(index) as db:
                if is_one_of_many and not _concerns(db, request):
                    return None
                request = with_target_located(db, request)
        if fresh and (needed := request.files.stages()):
            from sourcette.sync.freshness import refresh

            refresh(index, needed, request.files.project, self._reporter)
        return request

    def _reason_to_scan(self, search: Search, places: Places) -> str | None:
        """Return why ripgrep should walk the tree itself, or None if the index is of use."""
        request = search.request
        needs_walk = None
        if odd := [name for name, _ in request.flags if not works_on_a_list(name)]:
            needs_walk = f"--{odd[0]} is not modelled"
        elif outside := [path for path in places.others if not os.path.isfile(path)]:
            needs_walk = f"{outside[0] or '.'} is not in the index"
        filtered = any(request.files.replace(project=None).as_dict().values())
        if needs_walk and filtered:
            raise PatternError(f"{needs_walk}, so the index's filters cannot apply; drop one")
        if needs_walk and ("registered" in self._own or places.detached):
            raise PatternError(f"{needs_walk}, so this needs one index with its source on disk")
        if needs_walk:
            return needs_walk
        # ripgrep's own walk is quicker than a list of everything, where it sees the same files.
        same_files = (
            places.as_asked
            and not filtered
            and not request.files.project
            and not any(scope.project.partial for scope in places.scopes)
            and all(glob.startswith("!") for glob in request.values("glob", "iglob"))
            and not request.last("files-without-match", "include-zero")
        )
        # Only `Relay` keeps control characters in file names from a terminal.
        can_hand_over = search.ripgrep.program and not sys.stdout.isatty()
        if search.query == ANY and same_files and can_hand_over:
            return "the pattern rules no file out"
        return None

    def _confined(self, db: Connection, index: str, places: Places) -> Request:
        """Return the request with globs that keep ripgrep's own walk to the indexed files."""
        from sourcette.cli.grep.handover import exclusions

        ignore: dict[str, None] = {}
        left_out = []
        # A rule with a colon, such as `target:Cargo.toml`, ignores a folder only beside a file.
        sql = (
            "SELECT path FROM skipped WHERE node BETWEEN ? AND ?"
            " AND reason = 'built-in ignore' AND detail LIKE '%:%'"
        )
        for scope in places.scopes:
            ignore |= dict.fromkeys(project_settings(db, scope.project).ignore)
            if scope.project.partial:
                self._reporter.notice(partial_notice(db, scope.project))
            inside = os.fsdecode(scope.folder) + "/" if scope.folder else ""
            left_out += [
                os.path.relpath(os.fsdecode(scope.prefix) + path.removeprefix(inside))
                for (path,) in db.execute(sql, scope.project.ids)
                if path.startswith(inside)
            ]
        globs = exclusions(index, tuple(ignore), left_out)
        return self.request.adding(*(("glob", glob) for glob in globs))

    def scan(self, request: Request, reason: str, places: Places | None = None) -> int:
        from sourcette.cli.grep.handover import hand_over

        paths = self._paths
        if places and not places.as_asked:
            paths = [os.fsdecode(scope.prefix) or "." for scope in places.scopes] + places.others
        if "explain" in self._own:
            print(f"plan:       a scan by ripgrep, because {reason}", file=sys.stderr)
        return hand_over(find_program(self._settings.ripgrep), request, paths)


def _concerns(db: Connection, request: Request) -> bool:
    """Tell whether an index has the project, and the file on disk, that a request names."""
    projects, chosen = list_projects(db), request.files
    if chosen.project and chosen.project not in [project.name for project in projects]:
        return False
    target = chosen.dependents_of
    return not (target and os.path.isfile(target)) or locate(projects, target) is not None


def _explain(index: str, search: Search, places: Places, seconds: float) -> None:
    from sourcette.core.decoding import path_text, printable
    from sourcette.core.strings.units import readable_size

    sql = "SELECT total(total_files), total(total_size) FROM files WHERE project = ? AND path = ?"
    with Reading(index) as db:
        totals = [
            db.execute(sql, (scope.project.name, path_text(scope.folder) or ".")).fetchone()
            for scope in places.scopes
        ]
    files = sum(count for count, _ in totals)
    size = sum(byte_count for _, byte_count in totals)
    print(
        f"plan:       {printable(describe(search.query))}",
        f"candidates: {len(search.names):,} of {files:,.0f} files",
        f"bytes read: {readable_size(sum(search.sizes))} of {readable_size(size)}",
        f"time:       {search.plan_ms:.1f} ms to choose, {seconds * 1000:.1f} ms to confirm",
        sep="\n",
        file=sys.stderr,
    )
