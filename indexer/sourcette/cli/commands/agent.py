"""`sourcette agent`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sourcette.agents.catalog import Agent, Server, known_agents, named_agents
from sourcette.agents.changes import is_installed, plan, skill_text
from sourcette.cli.launcher import launcher
from sourcette.cli.options import lists_rows
from sourcette.cli.output import print_rows, say
from sourcette.core.decoding import printable
from sourcette.core.environment import inherited_variables
from sourcette.core.errors import SourcetteError
from sourcette.index import Index

_names = click.argument("names", metavar="[AGENT]...", nargs=-1)
_scope = click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    help="Your own settings (default), or those in the working directory.",
)
_dry_run = click.option("--dry-run", is_flag=True, help="Print the changes; do not make them.")


@click.group()
def agent_command() -> None:
    """Set coding agents up to use the index: claude, codex, cursor, gemini and vscode."""


@agent_command.command("install")
@_names
@_scope
@_dry_run
@click.option("--db", metavar="FILE", help="Always this index. Default: each project's own.")
def install(names: tuple[str, ...], scope: str, dry_run: bool, db: str | None) -> int:
    """Add the MCP server and the skill to these agents, or to all that are on this machine."""
    agents = _agents(scope)
    chosen = named_agents(names, agents) or [agent for agent in agents if _is_present(agent)]
    if not chosen:
        known = ", ".join(agent.name for agent in agents)
        raise SourcetteError(f"found no coding agent's settings; name one of {known}, or all")
    command = [*launcher(), "mcp"]
    if db:
        command += ["--db", Index(db).location]
    return _change(chosen, Server(command, inherited_variables(with_index=not db)), dry_run)


@agent_command.command("uninstall")
@_names
@_scope
@_dry_run
def uninstall(names: tuple[str, ...], scope: str, dry_run: bool) -> int:
    """Remove the MCP server and the skill from these agents, or from all."""
    return _change(named_agents(names or ["all"], _agents(scope)), None, dry_run)


@agent_command.command("list")
@_scope
@lists_rows
def list_agents(scope: str, style: str | None) -> None:
    """List the agents, whether each is set up, and its files."""
    rows = [
        {
            "agent": agent.name,
            "state": _state(agent),
            "settings": str(agent.settings),
            "skill": str(agent.skill),
        }
        for agent in _agents(scope)
    ]
    shown = ["agent", "state", "settings"]
    print_rows(rows, [*shown, "skill"] if style else shown, style)


@agent_command.command("skill")
def skill() -> None:
    """Print the skill: a short text that tells an agent when to use which tool."""
    sys.stdout.write(skill_text())


def _agents(scope: str) -> list[Agent]:
    return known_agents(Path.cwd() if scope == "project" else None)


def _is_present(agent: Agent) -> bool:
    return agent.home.is_dir() or agent.settings.exists()


def _state(agent: Agent) -> str:
    try:
        if is_installed(agent):
            return "installed"
    except SourcetteError as error:
        say(f"sourcette: {error}")
        return "unreadable"
    return "not installed" if _is_present(agent) else "not found"


def _change(agents: Sequence[Agent], server: Server | None, dry_run: bool) -> int:
    status = 0
    for agent in agents:
        try:
            changes = plan(agent, server)
            for change in changes:
                if dry_run:
                    print(printable(change.diff(), prose=True))
                else:
                    change.apply()
                    say(f"{agent.name}: {'added to' if server else 'removed from'} {change.path}")
            if not changes:
                say(f"{agent.name}: {'already' if server else 'not'} installed")
        except SourcetteError as error:
            say(f"sourcette: {agent.name}: {error}")
            status = 2
    return status
