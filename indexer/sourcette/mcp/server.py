"""The server. A new tool is one function that takes the index first, and one name in `TOOLS`."""

import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListRootsResult, ToolAnnotations

import sourcette
from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.mcp.answers import bounded
from sourcette.mcp.context_tool import context
from sourcette.mcp.finding_tools import cycles, duplicates, unreferenced, untested
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.mcp.graph_tools import dependents, deps, impact
from sourcette.mcp.history_tools import hotspots, log, owners, trends
from sourcette.mcp.package_tools import packages, undeclared, unimported
from sourcette.mcp.reference_tools import callees, callers, definition, implementations, refs
from sourcette.mcp.route_tools import routes
from sourcette.mcp.search_tools import files, find, grep, symbols
from sourcette.mcp.summary_tools import file, overview, status
from sourcette.mcp.workspace import Workspace

TOOLS: tuple[Callable[..., str], ...] = (
    *(context, grep, find, symbols, files, file),
    *(definition, refs, callers, callees, implementations),
    *(deps, dependents, impact, routes),
    *(cycles, duplicates, unreferenced, untested),
    *(packages, undeclared, unimported),
    *(hotspots, owners, log, trends),
    *(overview, status),
)
_INSTRUCTIONS = (
    "An index of this codebase, checked against the files before every answer. Use overview to "
    "get your bearings, context to start a task, grep for exact text, find for a topic, symbols "
    "for a definition, refs for its uses, and impact before a change. Paths are relative to the "
    "project's root."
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
    """Return `tool` as the SDK wants it: with the agent's arguments in place of the index."""

    def editor_roots(context: Context) -> ListRootsResult | ListRoots:
        can_tell = context.client_capabilities and context.client_capabilities.roots is not None
        return ListRoots() if workspace.needs_folder and can_tell else ListRootsResult(roots=[])

    def call(roots: ListRootsResult, **arguments: Any) -> str:
        if workspace.needs_folder:
            workspace.move_to(_folders_of(roots))
        return answer_call(tool, workspace, arguments)

    # The SDK fills this one in by calling `editor_roots`, and hides it from the agent.
    roots = inspect.Parameter(
        "roots",
        inspect.Parameter.POSITIONAL_OR_KEYWORD,
        annotation=Annotated[ListRootsResult, Resolve(editor_roots)],
    )
    signature = inspect.signature(tool)
    _, *arguments = signature.parameters.values()
    parameters = [roots, *arguments]
    call.__name__ = tool.__name__
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return call


def _folders_of(roots: ListRootsResult) -> list[str]:
    paths = [url2pathname(root.uri.path or "") for root in roots.roots]
    return [path for path in paths if os.path.isdir(path)]


def answer_call(tool: Callable[..., str], workspace: Workspace, arguments: dict[str, Any]) -> str:
    """Run a tool. Notices come before its answer, or before its error, which they may explain."""
    index = FreshIndex(workspace)
    if arguments.get("project") == "":  # Some models fill in every optional argument.
        arguments["project"] = None
    try:
        answer = tool(index, **arguments)
    except (SourcetteError, OSError) as error:
        raise ToolError(_with_notices(index, printable(str(error), prose=True))) from None
    return _with_notices(index, answer)


def _with_notices(index: FreshIndex, text: str) -> str:
    notices = [*index.workspace.notices(), *index.notices]
    lines = [f"note: {printable(notice)}" for notice in notices[:_MAX_NOTICES]]
    if len(notices) > _MAX_NOTICES:
        lines.append(f"note: and {len(notices) - _MAX_NOTICES} more; ask about one project")
    return bounded("\n".join([*lines, text]))
