"""`sourcette mcp`."""

import os

import click

from sourcette.cli.options import db_option
from sourcette.core.environment import INDEX_VARIABLE
from sourcette.core.errors import SourcetteError
from sourcette.index import Index


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@db_option
def mcp_command(folder: str | None, db: str | None) -> None:
    """Serve the index of DIR, or of the working directory, to a coding agent over stdio.

    If there is no index yet, DIR is indexed in the background while the server answers.
    """
    from sourcette.mcp.server import build_server
    from sourcette.mcp.workspace import Workspace

    # Located first, since a relative name is meant from where the command was started.
    named = Index(db).location if db or os.environ.get(INDEX_VARIABLE) else None
    # An editor with no folder open passes its variable on as it is, or nothing.
    if folder and not folder.startswith("${"):
        _enter(folder)
    workspace = Workspace(named)
    server = build_server(workspace)
    workspace.open()
    try:
        server.run("stdio")
    finally:
        workspace.close()


def _enter(folder: str) -> None:
    try:
        os.chdir(os.path.expanduser(folder))
    except OSError as error:
        raise SourcetteError(
            f"cannot serve {folder}: {error.strerror}; name a folder that you can read"
        ) from None
