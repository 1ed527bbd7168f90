"""The changes to files that set an agent up or undo that, planned before any is made."""

import codecs
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from sourcette.agents.catalog import SERVER_NAME, Agent, Server
from sourcette.agents.settings import current_entry, with_entry, without_entry
from sourcette.core.errors import SourcetteError

MAX_BYTES = 200_000_000
_ENCODING_OF_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class Change:
    """One file's text as it is and as it should be."""

    path: Path
    before: str
    after: str
    """Empty, or an empty object, to delete the file."""
    bom: bytes

    def diff(self) -> str:
        # With no lines of context, which could be the keys of the user's other servers.
        before, after, name = self.before.splitlines(), self.after.splitlines(), str(self.path)
        return "\n".join(unified_diff(before, after, name, name, n=0, lineterm=""))

    def apply(self) -> None:
        """Write the file in its own encoding and with its own mode, through a link if it is one."""
        target = self.path.resolve()
        data = self.bom + self.after.encode(
            _ENCODING_OF_BOM.get(self.bom, "utf-8"), "surrogateescape"
        )
        try:
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
            elif self.after.strip() in ("", "{}") and not self.path.is_symlink():
                target.unlink()
                if target.parent.name == SERVER_NAME and target.name == "SKILL.md":
                    with suppress(OSError):  # The user keeps more in it.
                        target.parent.rmdir()
            else:
                with tempfile.TemporaryDirectory(dir=target.parent) as private:
                    staged = Path(private, target.name)
                    staged.write_bytes(data)
                    shutil.copymode(target, staged)
                    staged.replace(target)
        except OSError as error:
            raise SourcetteError(f"cannot write {self.path}: {error.strerror}") from None


def skill_text() -> str:
    return Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")


def is_installed(agent: Agent) -> bool:
    return current_entry(agent, _read(agent.settings)[0]) is not None


def plan(agent: Agent, server: Server | None) -> list[Change]:
    """Return the changes that make the agent start `server`; or, given None, forget us."""
    settings, bom = _read(agent.settings)
    skill, _ = _read(agent.skill)
    if server is None:
        edited = without_entry(agent, settings)
    else:
        edited = with_entry(agent, settings, agent.entry(server))
    changes = [
        Change(agent.settings, settings, edited, bom),
        Change(agent.skill, skill, skill_text() if server else "", b""),
    ]
    changes = [change for change in changes if change.before != change.after]
    for change in changes:
        if change.path.exists() and not os.access(change.path, os.W_OK):
            raise SourcetteError(f"{change.path} is read-only; make it writable")
    return changes


def _read(path: Path) -> tuple[str, bytes]:
    """Return a file's text, empty if there is no file, and its byte order mark."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourcetteError(f"{path} is over 200 MB, too large to edit; edit it by hand")
        data = path.read_bytes()
        bom = next((mark for mark in _ENCODING_OF_BOM if data.startswith(mark)), b"")
        return data[len(bom) :].decode(_ENCODING_OF_BOM.get(bom, "utf-8"), "surrogateescape"), bom
    except FileNotFoundError:
        return "", b""
    except (OSError, UnicodeError) as error:
        raise SourcetteError(f"cannot read {path}: {error}") from None
