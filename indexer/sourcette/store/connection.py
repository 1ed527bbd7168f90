"""Finding an index and opening it to read."""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.store.catalog import compare, is_current

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
else:
    import _sqlite3 as sqlite3  # The same classes, without the date adapters' slow imports.

FILE_NAME = "index.db"
APPLICATION_ID = 0x53524354  # "SRCT"
FORMAT_VERSION = 2
BUSY_SECONDS = 30.0
OWN_SUFFIXES = ("", "-wal", "-shm", "-journal", "-lock")
"""The index's own files, which are never indexed."""


def locate_index(given: str | os.PathLike[str] | None = None) -> str:
    """Return the index to use: the one given, `SOURCETTE_DB`, the nearest, or `./index.db`."""
    named = given or os.environ.get("SOURCETTE_DB")
    if named:
        return os.path.realpath(os.path.expanduser(named))
    folder = os.getcwd()
    while not is_index(path := os.path.join(folder, FILE_NAME)):
        folder, name = os.path.split(folder)
        if not name:
            return os.path.realpath(FILE_NAME)
    return os.path.realpath(path)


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
            raise SourcetteError(f"{path} is not a sourcette index; name another file with --db")
        return 0
    if version > FORMAT_VERSION:
        raise SourcetteError(
            f"{path} has format version {version}, and this sourcette reads up to "
            f"{FORMAT_VERSION}; upgrade sourcette"
        )
    return version


def explain_failure(error: sqlite3.Error, path: str) -> SourcetteError | None:
    """Return what `error` means for the user, or None if it is a fault of ours."""
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_NOTADB":
        return SourcetteError(f"{path} is not a sourcette index; name another file with --db")
    for prefix, remedy in (
        ("SQLITE_CORRUPT", "delete it and run `sourcette index DIR` again"),
        ("SQLITE_FULL", "free some space and run again; the index is intact"),
        ("SQLITE_IOERR", "check the disk and its free space, and run again"),
        ("SQLITE_READONLY", "make it and its folder writable, or name another file with --db"),
        ("SQLITE_CANTOPEN", "check that its folder exists and that you may use it"),
        ("SQLITE_BUSY", "another program is holding it; try again when that has finished"),
    ):
        if name.startswith(prefix):
            return SourcetteError(f"{path}: {error}; {remedy}")
    return None


class Reading:
    """A context with a connection that sees one state of the index throughout."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> sqlite3.Connection:
        path = self._path
        missing = SourcetteError(
            f"no index at {path}; run `sourcette index DIR` to make one, or name one with --db"
        )
        if not os.path.isfile(path):
            raise missing
        try:
            self._db = db = connect(path, self._options())
            db.execute("BEGIN")
            version = format_version(db, path)
            if version and not is_current(db, version):
                from sourcette.store.stand_ins import add_stand_ins

                add_stand_ins(db, compare(db, version))
            db.execute("PRAGMA query_only = ON")
        except sqlite3.Error as error:
            raise explain_failure(error, path) or error from None
        if version == 0:
            db.close()
            raise missing
        return db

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
