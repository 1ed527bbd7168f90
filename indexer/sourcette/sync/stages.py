"""The stages that follow `files` and `text`, in order."""

import importlib
from types import ModuleType

from sourcette.core.settings import STAGES

LATER_STAGES = {
    "graph": "sourcette.stages.graph.stage",
    "history": "sourcette.stages.history.stage",
    "analysis": "sourcette.stages.analysis.stage",
    "ranking": "sourcette.search.ranked.stage",
    "embeddings": "sourcette.search.embeddings.stage",
}
"""Each module has `update(run)`; `store/run.py` says what is expected of it."""


def stage_module(stage: str) -> ModuleType:
    return importlib.import_module(LATER_STAGES[stage])


def chosen_stages(only: tuple[str, ...], skip: tuple[str, ...]) -> list[str]:
    """Return the stages of one run. Each needs `files`, and `analysis` needs `graph`."""
    if only:
        wanted = {"files", *only, *(["graph"] if "analysis" in only else [])}
    else:
        wanted = set(STAGES) - {*skip, *(["analysis"] if "graph" in skip else [])}
    return [stage for stage in STAGES if stage in wanted]
