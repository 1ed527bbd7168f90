"""Finding an index and opening it to read.

`Reading` is the only way in for readers. It refuses a file that is not ours, is newer or is cut
off; presents an older one in today's shape; and turns SQLite's errors into ones with a remedy.
"""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.store.failures import NEWER_SQLITE, damaged, explain_failure, not_an_index
from sourcette.store.locations import real_path
from sourcette.store.schema.catalog import compare, is_current

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
else:
    import _sqlite3 as sqlite3  # The same classes, without the date adapters' slow imports.

FILE_NAME = "index.db"
APPLICATION_ID = 0x53524354  # "SRCT"
FORMAT_VERSION = 2
OLDEST_SQLITE = (3, 34)
BUSY_SECONDS = 5.0
"""How long to wait for SQLite's own lock, which our writer holds against readers only briefly."""
_CHECKED_BYTES = 32_000_000
OWN_SUFFIXES = ("", "-wal", "-shm", "-journal", "-lock", "-damaged")
"""The index's own files, which are never indexed."""

_found_sound: dict[str, list[tuple[int, int, int]]] = {}
"""The `file_stamp` of each index when this process last checked all its pages."""


def locate_index(given: str | os.PathLike[str] | None = None) -> str:
    """Return the index to use: the one given, `SOURCETTE_DB`, the nearest, or `./index.db`."""
    named = given or os.environ.get("SOURCETTE_DB")
    if named:
        return real_path(os.path.expanduser(named))
    folder = os.getcwd()
    while not is_index(path := os.path.join(folder, FILE_NAME)):
        folder, name = os.path.split(folder)
        if not name:
            return real_path(FILE_NAME)
    return real_path(path)


def is_index(path: str) -> bool:
    """Tell whether `path` is an index of any format version."""
    if not os.path.isfile(path):
        return False
    # Through SQLite, because closing any other descriptor of the file would drop the locks
    # that this process's connections hold on it.
    try:
        db = connect(path, "immutable=1")
        try:
            db.execute("PRAGMA writable_schema = ON")  # Read the header of a cut-off file too.
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
        finally:
            db.close()
    except sqlite3.Error:
        return False


def is_writable(path: str) -> bool:
    """Tell whether a sync could write here. A file with no write bit counts as read-only."""
    folder = os.path.dirname(path)
    return bool(os.stat(path).st_mode & 0o222) and all(
        os.access(place, os.W_OK) for place in (path, folder)
    )


def file_stamp(path: str) -> list[tuple[int, int, int]]:
    """Return a value that every commit changes, since it writes to the file or to its log."""
    stamps = []
    for each in (path, path + "-wal"):
        try:
            status = os.stat(each)
        except OSError:
            continue
        if status.st_size:  # An empty log comes and goes with each reader.
            stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return stamps


def connect(path: str, options: str) -> sqlite3.Connection:
    """Open a database with these URI options, with no implicit transactions."""
    if tuple(map(int, sqlite3.sqlite_version.split("."))) < OLDEST_SQLITE:
        raise SourcetteError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and sourcette needs SQLite "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later; {NEWER_SQLITE}"
        )
    quoted = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return sqlite3.connect(
        f"file:{quoted}?{options}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def format_version(db: sqlite3.Connection, path: str) -> int:
    """Return the file's format version, 0 if it is empty, and refuse what is not ours."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        if version or db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise not_an_index(path)
        return 0
    if version > FORMAT_VERSION:
        raise SourcetteError(
            f"{path} has format version {version}, and this sourcette reads up to "
            f"{FORMAT_VERSION}; upgrade sourcette"
        )
    return version


def find_damage(db: sqlite3.Connection, path: str, check: str | None = None) -> str | None:
    """Return how the file is damaged, if its size shows that or the pragma `check` finds it.

    SQLite notices missing pages by itself, but reads a page that is cut short as if it were whole.
    """
    db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()  # Recovers after a crash.
    (page_size,) = db.execute("PRAGMA page_size").fetchone()
    # While there is a log, a checkpoint may be in the middle of adding a page.
    if os.path.getsize(path) % page_size and len(file_stamp(path)) == 1:
        return "its end is cut off"
    if check:
        (verdict,) = db.execute(f"PRAGMA main.{check}(1)").fetchone()
        return None if verdict == "ok" else str(verdict).splitlines()[-1]
    return None


def checked_version(db: sqlite3.Connection, path: str) -> int:
    """Return the format version of a file that is ours and shows no damage."""
    version = format_version(db, path)
    if damage := find_damage(db, path):
        raise damaged(path, damage)
    return version


def check_if_small(db: sqlite3.Connection, path: str) -> None:
    """Raise if any page is damaged, in a file that is small enough to read through in a moment."""
    stamp = file_stamp(path)
    if os.path.getsize(path) <= _CHECKED_BYTES and _found_sound.get(path) != stamp:
        if damage := find_damage(db, path, "quick_check"):
            raise damaged(path, damage)
        _found_sound[path] = stamp


class Reading:
    """A context with a connection that sees one state of the index throughout."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> sqlite3.Connection:
        path = self._path
        if not os.path.isfile(path):
            raise self._no_index()
        try:
            self._db = connect(path, self._options())
        except sqlite3.Error as error:
            raise explain_failure(error, path) or error from None
        try:
            self._begin()
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return self._db

    def _begin(self) -> None:
        db = self._db
        db.execute("BEGIN")
        version = checked_version(db, self._path)
        if version == 0:
            raise self._no_index()
        if not is_current(db, version):
            from sourcette.store.schema.stand_ins import add_stand_ins

            add_stand_ins(db, compare(db, version))
        db.execute("PRAGMA query_only = ON")

    def _no_index(self) -> SourcetteError:
        return SourcetteError(
            f"no index at {self._path}; run `sourcette index DIR` to make one, "
            "or name one with --db"
        )

    def _options(self) -> str:
        if is_writable(self._path):
            # Not read-only, so that SQLite can recover after a crash and tidy its log away.
            return "mode=rw"
        frozen = not os.access(os.path.dirname(self._path), os.W_OK)
        unlogged = not os.path.exists(self._path + "-wal")
        return "immutable=1" if frozen and unlogged and self._needs_log() else "mode=ro"

    def _needs_log(self) -> bool:
        """A file left in WAL mode cannot be opened as usual in a read-only folder."""
        db = connect(self._path, "mode=ro")
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.OperationalError:
            return True
        finally:
            db.close()
        return False

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error) and (known := explain_failure(error, self._path)):
            raise known from None
