"""A project's main folders, and what they use of one another."""

from sourcette.rules.version import Use, Version
from sourcette.stages.history.folders import folder_of, main_folders


def choose_folders(version: Version) -> list[str]:
    lines = {path: file.lines for path, file in version.files.items() if file.role == "source"}
    return list(main_folders(lines))


def folder_members(version: Version, folders: list[str]) -> dict[str, str]:
    """Return the folder of each source file that lies in one of these."""
    source = (path for path, file in version.files.items() if file.role == "source")
    return {path: folder for path in source if (folder := folder_of(path, folders))}


def folder_uses(version: Version, members: dict[str, str]) -> dict[tuple[str, str], list[Use]]:
    """Return the uses that lead from one folder to another."""
    links: dict[tuple[str, str], list[Use]] = {}
    for use in version.uses:
        source, target = members.get(use.source), members.get(use.target)
        if source and target and source != target:
            links.setdefault((source, target), []).append(use)
    return links
