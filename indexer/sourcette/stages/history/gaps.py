"""The words for a history that is cut short, which a sync and every answer both say."""

from sourcette.core.strings.units import counted


def shallow_notice(project: str) -> str:
    return (
        f"{project} is a shallow clone, so its history is partial; "
        "`git fetch --unshallow` completes it"
    )


def incomplete_notice(project: str, commits: int) -> str:
    return (
        f"git lacks some contents of {counted(commits, 'commit')} of {project}, as in a partial "
        "clone: those files' lines are not counted, and only their exact renames are followed"
    )
