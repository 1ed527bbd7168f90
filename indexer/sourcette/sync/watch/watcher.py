"""The watcher's loop: hear of changes, answer readers, and start syncs."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from threading import Event

from sourcette.core.errors import BusyError, Cancelled
from sourcette.core.folders import VERSION_CONTROL, replace_file
from sourcette.core.reporter import Reporter
from sourcette.core.settings import STAGES, load_settings
from sourcette.store.attachments import Attachments
from sourcette.store.connection import Reading
from sourcette.store.projects import list_projects
from sourcette.store.writer import now
from sourcette.sync.options import SyncSummary
from sourcette.sync.stages import with_inputs
from sourcette.sync.watch import client
from sourcette.sync.watch.backlog import Backlog, Paths
from sourcette.sync.watch.inotify import Inotify
from sourcette.sync.watch.jobs import AT_ONCE, AT_START, WatchSync, perform
from sourcette.sync.watch.portable import Polling, WatchFiles

QUIET_SECONDS = 0.1
"""A burst of changes is over after this long without one; or after `LONGEST_BURST` in any case."""
LONGEST_BURST = 3.0
IDLE_SECONDS = 3.0
CHECK_SECONDS = 60.0
POLL_SECONDS = 2.0

Events = Inotify | WatchFiles | Polling


@dataclass(frozen=True)
class _Running:
    job: WatchSync
    future: Future[list[SyncSummary]]
    questions: set[str]
    """Those that its end will answer."""


class Watcher:
    def __init__(
        self,
        index: str,
        reporter: Reporter,
        on_sync: Callable[[SyncSummary], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock = clock
        self._index, self._reporter, self._on_sync = index, reporter, on_sync
        self._mailbox = client.mailbox(index)
        self._backlog = Backlog(index)
        self._events: Events = Polling()
        self._running: _Running | None = None
        self._answered: set[str] = set()
        self._opened = False
        self._first_change = self._last_change = 0.0
        self._idle_at = self._projects_at = 0.0
        self.stop = Event()

    def claim(self) -> None:
        """Become the one watcher of the index."""
        os.makedirs(os.path.dirname(self._mailbox), exist_ok=True)
        self._lock = client.watcher_lock(self._index)
        for _ in range(5):  # A reader may be touching the lock to see who holds it.
            if self._lock.acquire(f"process {os.getpid()}, since {now()}"):
                os.makedirs(self._mailbox, exist_ok=True)
                return
            time.sleep(0.02)
        raise BusyError(
            f"{self._index} is already watched by {self._lock.holder()}; "
            "`sourcette watch --stop` ends that one"
        )

    def release(self) -> None:
        self._events.close()
        shutil.rmtree(self._mailbox, ignore_errors=True)
        self._lock.release()

    def run(self) -> None:
        """Watch until `stop` is set. The watcher must have been claimed."""
        with ThreadPoolExecutor(1) as pool:
            try:
                self.start()
                while not self.stop.is_set():
                    self.step(pool)
                    self._guarded(self._wait)
            finally:
                if self._running:
                    self._running.job.stop.set()

    def start(self) -> None:
        self._guarded(self._start_events)

    def step(self, pool: Executor) -> None:
        """Take in what has happened, and start on `pool` the sync that is due, if any."""
        self._guarded(self._turn)
        if self._running is None and (due := self._next_job()):
            job, questions = due
            future = pool.submit(perform, self._index, job, self._reporter)
            self._running = _Running(job, future, questions)

    def _wait(self) -> None:
        self._events.wait(0.01 if self._running or self._backlog.waiting else 0.5)

    def _start_events(self) -> None:
        names = {os.fsencode(rule) for rule in load_settings().ignore} | VERSION_CONTROL
        linux = sys.platform == "linux"
        self._events = Inotify(lambda name: name not in names) if linux else WatchFiles()

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except OSError as error:
            if isinstance(self._events, Polling) and self._opened:
                raise
            self._reporter.notice(
                f"cannot watch for changes ({error.strerror or error}), so polling instead; "
                "on Linux, raise fs.inotify.max_user_watches"
            )
            self._events.close()
            self._events = Polling()
            self._backlog.doubt_all()

    def _turn(self) -> None:
        self._finish_job()
        if self._clock() > self._projects_at:
            self._projects_at = self._clock() + 1
            self._follow_projects()
        # Questions first: any write that came before one is then among the events.
        questions = self._questions()
        changed = self._events.drain()
        if changed is None:
            self._backlog.doubt_all()
        mailbox = os.fsencode(self._mailbox)
        was_quiet = not self._backlog.waiting
        if self._backlog.add({path for path in changed or () if not path.startswith(mailbox)}):
            self._last_change = self._clock()
            self._first_change = self._last_change if was_quiet else self._first_change
        if questions:
            self._backlog.check_outer_rules()
        for question in questions:
            kind = question.split(".")[1]
            if kind == client.STOP:
                self.stop.set()
            elif kind == client.PENDING or not (self._opened and self._events.exact):
                self._answer(question)
            else:
                self._interrupt_idle_work()
        if self._backlog.waiting:
            self._interrupt_idle_work()

    def _interrupt_idle_work(self) -> None:
        if self._running and self._running.job.trigger == "idle":
            self._running.job.stop.set()

    def _questions(self) -> list[str]:
        os.makedirs(self._mailbox, exist_ok=True)
        names = {name for name in os.listdir(self._mailbox) if "." in name}
        self._answered &= names
        kinds = (client.PENDING, client.FLUSH, client.STOP)
        return [name for name in names - self._answered if name.split(".")[1] in kinds]

    def _answer(self, question: str) -> None:
        self._answered.add(question)
        known = self._backlog.unstored() if self._events.exact else {}
        place = os.path.join(self._mailbox, f"{question.split('.')[0]}.{client.ANSWER}")
        with suppress(OSError):  # With no answer, the reader checks for itself.
            replace_file(place, client.encode_answer(known))

    def _follow_projects(self) -> None:
        attachments = Attachments(self._index)
        with Reading(self._index) as db:
            projects = [p for p in list_projects(db) if p.root]
        for obstacle in filter(None, map(attachments.obstacle, projects)):
            self._reporter.notice(f"not watched: {obstacle}")
        if self._backlog.follow([p for p in projects if not attachments.obstacle(p)]):
            self._events.add(self._folders())

    def _folders(self) -> set[bytes]:
        folders = {os.fsencode(self._mailbox)}
        sql = "SELECT e.path FROM files CROSS JOIN _entries e USING (id)"
        sql += " WHERE kind = 'directory' AND id BETWEEN ? AND ? AND e.path != x''"
        with Reading(self._index) as db:
            for project in self._backlog.projects:
                root = os.fsencode(project.root or "")
                folders |= {root, os.path.join(root, b".git", b"info")}
                folders.update(os.path.join(root, path) for (path,) in db.execute(sql, project.ids))
        return folders

    def _next_job(self) -> tuple[WatchSync, set[str]] | None:
        """Return the sync that is due, and the questions that its end will answer."""
        time_now, backlog = self._clock(), self._backlog
        if not self._opened:
            return WatchSync("open", AT_START, backlog.take()), set()
        flushes = {q for q in self._questions() if q.split(".")[1] == client.FLUSH}
        if flushes and self._events.exact:
            self._guarded(self._turn)
            named = {stage for question in flushes for stage in question.split(".")[2:]}
            stages = AT_START.intersection(with_inputs(named))
            unchanged: Paths = {project: set() for project in backlog.projects}
            return WatchSync("watch", AT_ONCE | stages, unchanged | backlog.take()), flushes
        if backlog.waiting:
            settled = min(self._last_change + QUIET_SECONDS, self._first_change + LONGEST_BURST)
            return (
                (WatchSync("watch", AT_ONCE, backlog.take()), set()) if time_now > settled else None
            )
        if time_now > max(self._idle_at, self._last_change + IDLE_SECONDS):
            return WatchSync("idle", frozenset(STAGES), dict.fromkeys(backlog.projects)), set()
        return None

    def _finish_job(self) -> None:
        running = self._running
        if running is None or not running.future.done():
            return
        self._running, self._opened = None, True
        job = running.job
        try:
            summaries = running.future.result()
        except Cancelled:  # Only idle work is cancelled, and it is tried again.
            return
        self._backlog.done(job.paths, {summary.project for summary in summaries if summary.error})
        if job.trigger == "idle":
            pause = POLL_SECONDS if isinstance(self._events, Polling) else CHECK_SECONDS
            self._idle_at = self._clock() + pause
        elif summaries:
            self._idle_at = 0
        if summaries or job.trigger == "idle":
            folders = self._folders()
            if self._events.add(folders):
                self._backlog.doubt_all()  # What happened there before now went unheard.
            elif job.trigger == "idle" and not self._backlog.waiting:
                self._events.keep(folders)
        for summary in summaries:
            self._on_sync(summary)
        for question in running.questions:
            self._answer(question)
