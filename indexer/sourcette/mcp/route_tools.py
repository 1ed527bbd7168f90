"""The tool about HTTP routes. Its docstring is what the agent reads."""

from typing import Annotated

from pydantic import Field

from sourcette.mcp.answers import Offset, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.graph.routes import routes as find_routes

_Pattern = Annotated[str | None, Field(description="Text in the route or its handler's name")]


def routes(
    index: FreshIndex, pattern: _Pattern = None, project: ProjectName = None, offset: Offset = 0
) -> str:
    """List HTTP routes with their handlers."""

    def line(row: Row) -> str:
        text = f"{index.place(row['project'], row['path'], row['line'])}  {row['method']} "
        text += one_line(row["route"])
        if row["handler_name"]:
            text += f"  {one_line(row['handler_name'])}"
        if row["handler_path"] not in (None, row["path"]):
            text += f" at {index.place(row['project'], row['handler_path'], row['handler_line'])}"
        return text

    return page_of(index.ask(find_routes, pattern, project=project), offset, "routes", line)
