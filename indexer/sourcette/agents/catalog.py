"""Where each coding agent keeps its MCP servers and its skills. A new agent is one row."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sourcette.core.errors import SourcetteError

SERVER_NAME = "sourcette"


@dataclass(frozen=True)
class Server:
    """How an agent is to start the MCP server."""

    command: Sequence[str]
    environment: Mapping[str, str]
    """Some agents pass on none of the user's variables, and an editor may never have had them."""


@dataclass(frozen=True)
class Agent:
    name: str
    home: Path
    """The agent's own folder, which shows that it is on this machine."""
    settings: Path
    skills: Path
    servers_key: str
    typed: bool = False
    """Its entries say `"type": "stdio"`."""
    needs_folder: bool = False
    """It may start a server in the home folder, so it has to name the workspace."""

    @property
    def skill(self) -> Path:
        return self.skills / SERVER_NAME / "SKILL.md"

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.name, f"{self.name}code", f"{self.name}cli"

    def entry(self, server: Server) -> dict[str, object]:
        program, *arguments = server.command
        if self.needs_folder:
            arguments.append("${workspaceFolder}")
        entry: dict[str, object] = {"type": "stdio"} if self.typed else {}
        entry |= {"command": program, "args": arguments}
        if server.environment:
            entry["env"] = dict(server.environment)
        return entry


def known_agents(project: Path | None = None) -> list[Agent]:
    """Return the agents with the user's own files, or with those of the folder `project`."""
    home = Path.home()
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")
    claude_settings = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    cursor = home / ".cursor"
    gemini = Path(os.environ.get("GEMINI_CLI_HOME") or home) / ".gemini"
    code = _vscode_folder(home)

    def in_scope(own: Path, in_project: str) -> Path:
        return own if project is None else project / in_project

    return [
        Agent(
            name="claude",
            home=claude,
            settings=in_scope(claude_settings, ".mcp.json"),
            skills=in_scope(claude / "skills", ".claude/skills"),
            servers_key="mcpServers",
            typed=True,
        ),
        Agent(
            name="codex",
            home=codex,
            settings=in_scope(codex / "config.toml", ".codex/config.toml"),
            skills=in_scope(home / ".agents/skills", ".agents/skills"),
            servers_key="mcp_servers",
        ),
        Agent(
            name="cursor",
            home=cursor,
            settings=in_scope(cursor / "mcp.json", ".cursor/mcp.json"),
            skills=in_scope(cursor / "skills", ".cursor/skills"),
            servers_key="mcpServers",
            typed=True,
            needs_folder=True,
        ),
        Agent(
            name="gemini",
            home=gemini,
            settings=in_scope(gemini / "settings.json", ".gemini/settings.json"),
            skills=in_scope(gemini / "skills", ".gemini/skills"),
            servers_key="mcpServers",
        ),
        Agent(
            name="vscode",
            home=code,
            settings=in_scope(code / "mcp.json", ".vscode/mcp.json"),
            skills=in_scope(home / ".copilot/skills", ".github/skills"),
            servers_key="servers",
            typed=True,
            # In the user's own settings it refuses the variable unless just one folder is open.
            # The server then asks the editor for its folders.
            needs_folder=project is not None,
        ),
    ]


def _vscode_folder(home: Path) -> Path:
    """Return VS Code's folder of user settings. Only on Linux does it follow XDG_CONFIG_HOME."""
    system: str = sys.platform
    if system == "darwin":
        base = home / "Library/Application Support"
    elif system == "win32":
        base = Path(os.environ.get("APPDATA") or home / "AppData/Roaming")
    else:
        base = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return base / "Code/User"


def named_agents(names: Sequence[str], agents: list[Agent]) -> list[Agent]:
    """Return the agents called `names`, which may be spelled like `Claude Code` or be `all`."""
    wanted = set()
    for name in names:
        word = "".join(filter(str.isalpha, name.lower()))
        found = [agent.name for agent in agents if word == "all" or word in agent.spellings]
        if not found:
            known = ", ".join(agent.name for agent in agents)
            raise SourcetteError(f"no agent {name!r}; choose from {known}, or all")
        wanted.update(found)
    return [agent for agent in agents if agent.name in wanted]
