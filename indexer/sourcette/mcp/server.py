"""The server. A new tool is one function that takes the index first, and one name in `TOOLS`."""

import inspect
from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import sourcette
from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.mcp.answers import bounded
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.mcp.graph_tools import dependents, deps, impact
from sourcette.mcp.reference_tools import callees, callers, definition, implementations, refs
from sourcette.mcp.search_tools import files, find, grep, symbols
from sourcette.mcp.summary_tools import file, overview, status
from sourcette.mcp.workspace import Workspace

TOOLS: tuple[Callable[..., str], ...] = (
    *(grep, find, symbols, files, file),
    *(definition, refs, callers, callees, implementations),
    *(deps, dependents, impact),
    *(overview, status),
)
_INSTRUCTIONS = (
    "An index of this codebase, checked against the files before every answer. Use overview to "
    "get your bearings, grep for exact text, find for a topic, symbols for a definition, refs "
    "for its uses, and impact before a change. Paths are relative to the project's root."
)
_MAX_NOTICES = 10


def build_server(workspace: Workspace) -> MCPServer:
    server = MCPServer(
        "sourcette", instructions=_INSTRUCTIONS, version=sourcette.__version__, log_level="WARNING"
    )
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in TOOLS:
        server.add_tool(
            _bound(tool, workspace),
            description=inspect.getdoc(tool),
            annotations=hints,
            structured_output=False,
        )
    return server


def _bound(tool: Callable[..., str], workspace: Workspace) -> Callable[..., str]:
    """Return `tool` as the SDK wants it: with the agent's arguments only, and its own errors."""

    def call(**arguments: Any) -> str:
        index = FreshIndex(workspace)
        if arguments.get("project") == "":  # Some models fill in every optional argument.
            arguments["project"] = None
        try:
            answer = tool(index, **arguments)
        except (SourcetteError, OSError) as error:
            raise ToolError(bounded(printable(str(error), prose=True))) from None
        notices = list(dict.fromkeys(index.notices))[:_MAX_NOTICES]
        return bounded("\n".join([*(f"note: {printable(text)}" for text in notices), answer]))

    signature = inspect.signature(tool)
    arguments = list(signature.parameters.values())[1:]
    call.__name__ = tool.__name__
    call.__annotations__ = {argument.name: argument.annotation for argument in arguments}
    call.__signature__ = signature.replace(parameters=arguments)  # type: ignore[attr-defined]
    return call
