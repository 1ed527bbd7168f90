"""Tools that list what may need attention. A docstring is what the agent reads."""

from sourcette.core.strings.units import counted
from sourcette.mcp.answers import Offset, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.findings.duplicates import duplicates as find_duplicates
from sourcette.queries.findings.unreferenced import unreferenced as find_unreferenced
from sourcette.queries.findings.untested import untested as find_untested
from sourcette.queries.graph.cycles import cycles as find_cycles
from sourcette.queries.graph.cycles import describe_cycle


def cycles(
    index: FreshIndex, type_only: bool = False, project: ProjectName = None, offset: Offset = 0
) -> str:
    """List the lines to remove so that no files depend on one another in a cycle."""
    cuts = [
        cycle | cut
        for cycle in index.ask(find_cycles, type_only, project=project)
        for cut in cycle["breaks"]
    ]

    def line(row: Row) -> str:
        size = describe_cycle(row["size"], row["run_time_size"])
        place = index.place(row["project"], row["source"], row["line"])
        return f"cycle {row['cycle']} ({size})  {place} -> {row['target']}"

    return page_of(cuts, offset, "lines", line)


def duplicates(index: FreshIndex, project: ProjectName = None, offset: Offset = 0) -> str:
    """List groups of source files that are nearly the same, comments and imports aside."""

    def line(row: Row) -> str:
        pair = f"{index.place(row['project'], row['path'])} ~ {row['other']}"
        return f"group {row['group']}  {pair}  {row['similarity']:.0%} of {row['lines']} lines"

    return page_of(index.ask(find_duplicates, project=project), offset, "pairs", line)


def unreferenced(index: FreshIndex, project: ProjectName = None, offset: Offset = 0) -> str:
    """List the definitions that nothing refers to, and that no framework or user would call."""

    def line(row: Row) -> str:
        place = index.place(row["project"], row["path"], row["line"])
        return f"{place}  {row['kind']} {one_line(row['qualified_name'])}"

    return page_of(index.ask(find_unreferenced, project=project), offset, "definitions", line)


def untested(
    index: FreshIndex, indirect: bool = False, project: ProjectName = None, offset: Offset = 0
) -> str:
    """List the source files that no test reaches; `indirect` adds those reached through others."""

    def line(row: Row) -> str:
        about = f"{counted(row['lines'], 'line')}, {counted(row['users'], 'user')}"
        mark = "  (reached indirectly)" if row["reached"] else ""
        return f"{index.place(row['project'], row['path'])}  {about}{mark}"

    return page_of(index.ask(find_untested, indirect, project=project), offset, "files", line)
