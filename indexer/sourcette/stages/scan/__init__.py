"""The files stage: the capped walk, file attributes and MIME types."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project

VERSION = 3
INPUTS: tuple[str, ...] = ()


def basis(project: Project, settings: Settings) -> str:
    """Every file is looked at again when the table of languages or the size limit changes."""
    from zlib import crc32

    from sourcette.core.kinds.languages import BY_NAME

    table = " ".join(f"{key} {each.name} {each.mime_type}" for key, each in BY_NAME.items())
    return f"{crc32(table.encode()):08x} {settings.max_text_bytes}"


def position(project: Project, settings: Settings) -> str:
    """A change of these settings is followed without reading every file as new."""
    return repr((settings.roles, settings.secrets))
