"""The analysis stage: communities, centrality, cycles, layout and sketches."""

from sourcette.stages.analysis.sketches import update_sketches
from sourcette.store.run import Run


def update(run: Run) -> None:
    """Analyse again if files or edges have come or gone; otherwise only sketch changed files."""
    state = f"{run.recall('paths_revision', 0)} {run.recall('edges_revision', 0)}"
    if run.recall("analysed") != state:
        from sourcette.stages.analysis.results import analyse

        with run.transaction():
            analyse(run)
            run.remember("analysed", state)
    if run.recall("sketched") != (revision := run.recall("revision", 0)):
        update_sketches(run)
        run.remember("sketched", revision)
