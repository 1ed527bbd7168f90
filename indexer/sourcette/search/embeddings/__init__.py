"""Embeddings: vectors that lie close together when their texts mean much the same.

The stage (`stage`) stores one for each file's path, and one for each of the most central
`definitions`. `models` finds the model, `encoders` runs it, and `vectors` loads what is stored,
for ranked search and for similar files.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project

VERSION = 2
INPUTS = ("files", "graph", "analysis")
RESUMABLE = True


def position(project: Project, settings: Settings) -> str:
    """Return the model and the budget.

    They are not the basis, which would drop the old vectors before the new model is at hand.
    """
    from sourcette.search.embeddings.models import Model

    return f"{Model.chosen(settings).name} {settings.embedding_budget}"
