"""`sourcette serve`."""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import click

from sourcette.cli.launcher import launcher
from sourcette.cli.options import db_option
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.queries.readiness import is_writable
from sourcette.registered import Registered


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1)
@db_option
@click.option("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", "-p", type=click.IntRange(1, 65535), default=8001, help="Default: 8001.")
@click.option("--registered", is_flag=True, help="Serve every index in the registry.")
@click.option("--no-sync", is_flag=True, help="Serve what is stored; do not index or watch.")
def serve_command(
    folders: tuple[str, ...], db: str | None, host: str, port: int, registered: bool, no_sync: bool
) -> None:
    """Serve the pages at once, while indexing and watching in the background.

    Each DIR is added first; with none and no project yet, '.' is.
    """
    if folders and (registered or no_sync):
        raise SourcetteError("DIR cannot go with --registered or --no-sync; drop one")
    _check_port(host, port)
    if registered:
        paths = [index.location for index in Registered(db).indexes()]
        _serve(paths, "-/code-search", host, port)
        return
    index = Index(db)
    is_read_only = os.path.exists(index.location) and not is_writable(index.location)
    keep_fresh = bool(folders) or not (no_sync or is_read_only)
    if keep_fresh:
        index.add(*folders)
    is_watched = index.status().watcher is not None  # Also refuses a missing or foreign file.
    with _background_watcher(index) if keep_fresh and not is_watched else nullcontext():
        _serve([index.location], None, host, port)


def _check_port(host: str, port: int) -> None:
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise SourcetteError(
            f"cannot listen on {host}:{port}: {error.strerror}; choose another --port or --host"
        ) from None


def _serve(indexes: list[str], page: str | None, host: str, port: int) -> None:
    import uvicorn
    from datasette.app import Datasette

    datasette = Datasette(indexes)
    start = f"/{page}" if page else f"{datasette.urls.database(Path(indexes[0]).stem)}/-/overview"
    Reporter().notice(f"serving http://{host}:{port}{start}")
    uvicorn.run(datasette.app(), host=host, port=port, log_level="warning", lifespan="on")


@contextmanager
def _background_watcher(index: Index) -> Iterator[None]:
    """Watch in another process, which ends when this one does, so that pages stay quick."""
    command = [*launcher(), "watch", "--db", index.location, "--until-stdin-closes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE):
        yield
