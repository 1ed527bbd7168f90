"""The history stage: commits, people, ownership, churn and co-change from git.

The work has two halves. What a commit did never changes, so it is read once (`log`) and recorded
under the names that it used (`recording`). Everything else is derived from all the recorded
commits together, in an order that does not depend on when each was read: who is who
(`identities`), what each file is called today (`lineages`), who wrote it (`ownership`), and the
rows about it (`tables`). Only what the commits that came or went can affect is derived again.
That is why a sync after a merge, a rebase or a switch of branch gives what a rebuild gives.

`git` runs git, `inputs` finds what besides HEAD matters, `kinds` tells fixes and bulk changes,
`objects` reads trees and files of any revision, and `changes` compares one with the disk.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project

VERSION = 6
INPUTS = ("files",)
IRREPLACEABLE = (
    *("history", "co_changes", "commits", "authors", "owners"),
    *("_revisions", "_signatures", "_paths", "_changes", "_commits", "_lineages", "_touches"),
)
"""All of its tables, since a damaged repository cannot give their rows again."""


def position(project: Project, settings: Settings) -> str:
    """Return a text that changes whenever git, or the `authors` setting, has news."""
    from sourcette.stages.history.git import GitError, find_repository
    from sourcette.stages.history.inputs import read_inputs

    try:
        repository = find_repository(project.root)
    except GitError:
        return f"unreadable {settings.authors}"
    if repository is None:
        return f"none {settings.authors}"
    return f"{repository.head} {read_inputs(repository).digest} {settings.authors}"
