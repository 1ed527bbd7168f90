"""`sourcette mcp`."""

import os

import click

from sourcette.cli.options import db_option
from sourcette.store.connection import locate_index


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@db_option
def mcp_command(folder: str | None, db: str | None) -> None:
    """Serve the index of DIR, or of the working directory, to a coding agent over stdio.

    If there is no index yet, DIR is indexed in the background while the server answers.
    """
    from sourcette.mcp.server import build_server
    from sourcette.mcp.workspace import Workspace

    named = locate_index(db) if db or os.environ.get("SOURCETTE_DB") else None
    # An editor with no folder open passes its variable on as it is, or nothing.
    if folder and not folder.startswith("${"):
        os.chdir(os.path.expanduser(folder))
    workspace = Workspace(named)
    server = build_server(workspace)
    workspace.open()
    try:
        server.run("stdio")
    finally:
        workspace.close()
