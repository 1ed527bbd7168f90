"""`sourcette packages`, `undeclared` and `unimported`."""

from typing import Any

import click

from sourcette.cli.options import prints_table
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.findings.packages import (
    declared_packages,
    undeclared_packages,
    unimported_packages,
)


@click.command()
@prints_table(
    *("project", "manifest", "package", "version", "scope", "importers", "usage", "reason"),
    if_empty="found no manifest that lists a package",
)
def packages_command(index: Index, **scope: Any) -> Table:
    """List what each manifest declares, with its version and what is known of its use."""
    return index.ask(declared_packages, **scope)


@click.command()
@prints_table(
    *("project", "place", "package", "importers", "manifest"),
    if_empty="found no import that is surely undeclared",
)
def undeclared_command(index: Index, **scope: Any) -> Table:
    """List the packages that are imported but missing from the manifest that governs the code."""
    return index.ask(undeclared_packages, **scope)


@click.command()
@prints_table(
    *("project", "manifest", "line", "package", "version"),
    if_empty="found no declared package that is surely unused",
)
def unimported_command(index: Index, **scope: Any) -> Table:
    """List the declared packages that no code imports, and that no script or setting names."""
    return index.ask(unimported_packages, **scope)
