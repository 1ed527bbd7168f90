"""Tools about the packages that a project depends on. A docstring is what the agent reads."""

from sourcette.core.strings.units import counted
from sourcette.mcp.answers import Offset, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.findings.packages import (
    declared_packages,
    undeclared_packages,
    unimported_packages,
)


def packages(index: FreshIndex, project: ProjectName = None, offset: Offset = 0) -> str:
    """List what each manifest declares, with its version, scope and use."""

    def line(row: Row) -> str:
        usage = counted(row["importers"], "importer") if row["importers"] else row["usage"]
        return f"{_declaration(index, row)}  ({row['scope']}; {usage})"

    return page_of(index.ask(declared_packages, project=project), offset, "packages", line)


def undeclared(index: FreshIndex, project: ProjectName = None, offset: Offset = 0) -> str:
    """List the packages that are imported but missing from the code's manifest."""

    def line(row: Row) -> str:
        place = index.place(row["project"], row["path"], row["line"])
        about = f"{counted(row['importers'], 'importer')}; not in {row['manifest']}"
        return f"{place}  {one_line(row['package'])}  ({one_line(about)})"

    return page_of(index.ask(undeclared_packages, project=project), offset, "packages", line)


def unimported(index: FreshIndex, project: ProjectName = None, offset: Offset = 0) -> str:
    """List the declared packages that nothing imports or names."""
    found = index.ask(unimported_packages, project=project)
    return page_of(found, offset, "packages", lambda row: _declaration(index, row))


def _declaration(index: FreshIndex, row: Row) -> str:
    place = index.place(row["project"], row["manifest"], row["line"])
    return f"{place}  {one_line(row['package'])} {one_line(row['version'] or '')}".rstrip()
