"""`sourcette serve`."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Thread

import click

from sourcette.cli.commands.watching import new_watcher
from sourcette.cli.options import db_option
from sourcette.core.errors import BusyError, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.connection import Reading, is_writable, locate_index
from sourcette.sync.batch import enrol_folders
from sourcette.sync.watch.client import watcher_lock


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1)
@db_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", "-p", type=click.IntRange(1, 65535), default=8001, help="Default: 8001.")
@click.option("--registered", is_flag=True, help="Serve every index in the registry.")
@click.option("--no-sync", is_flag=True, help="Serve what is stored; do not index or watch.")
def serve_command(
    folders: tuple[str, ...], db: str | None, host: str, port: int, registered: bool, no_sync: bool
) -> None:
    """Serve the pages at once, while indexing and watching in the background.

    Each DIR is added first; with none and no project yet, '.' is.
    """
    reporter = Reporter()
    if folders and (registered or no_sync):
        raise SourcetteError("DIR cannot go with --registered or --no-sync; drop one")
    _check_port(host, port)
    with ExitStack() as stack:
        if registered:
            from sourcette.sync.registry.entries import usable_indexes

            indexes, page = usable_indexes(db, reporter), "-/code-search"
        else:
            index = locate_index(db)
            if not no_sync and (folders or not os.path.exists(index) or is_writable(index)):
                enrol_folders(index, folders, reporter)
                stack.enter_context(_background_watcher(index))
            stack.enter_context(Reading(index)).close()
            indexes, page = [index], None
        _serve(indexes, page, host, port, reporter)


def _check_port(host: str, port: int) -> None:
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise SourcetteError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --port or --host"
        ) from None


def _serve(indexes: list[str], page: str | None, host: str, port: int, reporter: Reporter) -> None:
    import uvicorn
    from datasette.app import Datasette

    datasette = Datasette(indexes)
    start = f"/{page}" if page else f"{datasette.urls.database(Path(indexes[0]).stem)}/-/overview"
    reporter.show(f"serving http://{host}:{port}{start}")
    uvicorn.run(datasette.app(), host=host, port=port, log_level="warning", lifespan="on")


@contextmanager
def _background_watcher(index: str) -> Iterator[None]:
    """Watch in another process, which ends when this one does, so that pages stay quick."""
    if watcher_lock(index).holder():
        yield
        return
    # -P keeps the working directory, which may be the project, off the import path.
    command = [sys.executable, "-P", "-m", __name__, index]
    with subprocess.Popen(command, stdin=subprocess.PIPE):
        yield


def _watch_until_stdin_closes(index: str) -> None:
    reporter = Reporter()
    with suppress(BusyError, KeyboardInterrupt):
        watcher = new_watcher(index, reporter)

        def follow_parent() -> None:
            os.read(sys.stdin.fileno(), 1)
            watcher.stop.set()

        Thread(target=follow_parent, daemon=True).start()
        try:
            watcher.run()
        except SourcetteError as error:
            reporter.show(f"the watcher has stopped: {error}")
        finally:
            watcher.release()


if __name__ == "__main__":
    _watch_until_stdin_closes(sys.argv[1])
