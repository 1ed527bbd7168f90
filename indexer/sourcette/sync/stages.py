"""The runner: the one place that decides whether a stage is stale, and runs it.

`store/run.py` says what a stage declares. For each stage of each project, the runner records:

- its *basis*: the version and all else that the whole result depends on. If that differs, the
  stage is *outdated*, and starts again from nothing.
- its *inputs*: how far each earlier stage that it reads had come. If that differs, it is *behind*.
- its *position*: where the outside thing that it follows, such as git's HEAD, then stood.

`status` imports this module, so it loads a stage's code only to run it.
"""

from __future__ import annotations

from importlib import import_module

from sourcette.core.settings import STAGES
from sourcette.store.projects import recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from sqlite3 import Connection
    from types import ModuleType

    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project
    from sourcette.store.run import Run

PACKAGES = {
    "files": "sourcette.stages.scan",
    "text": "sourcette.search.regex",
    "graph": "sourcette.stages.graph",
    "history": "sourcette.stages.history",
    "analysis": "sourcette.stages.analysis",
    "ranking": "sourcette.search.ranked",
    "embeddings": "sourcette.search.embeddings",
    "trends": "sourcette.stages.trends",
}
"""The package of each of `STAGES`."""

CURRENT, BEHIND, NOT_BUILT = "current", "behind", "not built"
_UNFINISHED = "unfinished"
_FORMAT_1_BASIS = "1"
"""Format 1 recorded no basis, and every stage of it had version 1."""


def chosen_stages(only: Collection[str], skip: Collection[str]) -> list[str]:
    """Return the stages of one run, in order.

    `only` brings in the stages that its own require; `skip` takes out those that require its own.
    """
    if only:
        wanted = {"files", *only}
        for stage in reversed(STAGES):
            if stage in wanted:
                wanted.update(_required(stage))
    else:
        wanted = set(STAGES) - set(skip)
        for stage in STAGES:
            if not wanted.issuperset(_required(stage)):
                wanted.discard(stage)
    return [stage for stage in STAGES if stage in wanted]


def with_inputs(stages: Collection[str]) -> list[str]:
    """Return these stages and all that they read, in order."""
    wanted = {"files", *stages}
    for stage in reversed(STAGES):
        if stage in wanted:
            wanted.update(_declaration(stage).INPUTS)
    return [stage for stage in STAGES if stage in wanted]


def irreplaceable_tables(stages: Collection[str]) -> list[str]:
    """Return the tables that a rebuild leaves for these stages to replace."""
    return [table for each in stages for table in getattr(_declaration(each), "IRREPLACEABLE", ())]


def stage_states(db: Connection, project: Project, settings: Settings | None) -> dict[str, str]:
    """Return whether each stage is current, behind or not built, without a look at the tree.

    Give no `settings` for a project that is not attached. No stage of it can start again, so
    none counts as outdated; nor does one that the settings skip.
    """
    states = dict.fromkeys(STAGES, NOT_BUILT)
    for stage in STAGES:
        if _is_built(db, project, stage):
            can_run = settings is not None and stage not in settings.skip
            outdated = settings and can_run and _is_outdated(db, project, settings, stage)
            states[stage] = BEHIND if outdated or _is_behind(db, project, stage) else CURRENT
    return states


def is_stale(
    db: Connection, project: Project, settings: Settings, stage: str, *, upgrade: bool = True
) -> bool:
    """Tell whether a stage has work to do, given what the files stage has stored.

    Without `upgrade`, neither a new version nor what only that one follows counts as work.
    """
    if not _is_built(db, project, stage) or _is_behind(db, project, stage):
        return True
    if _is_outdated(db, project, settings, stage):
        return upgrade
    stored = recall(db, project, _key(stage, "position"))
    if stored is None:
        return upgrade
    return bool(stored != _position(project, settings, stage))


def update_stage(run: Run, stage: str) -> None:
    """Run one of the stages that follow `files` and `text`, if it is stale."""
    postponed = run.trigger != "query" and run.recall(_key(stage, "postponed"))
    is_due = run.trigger in getattr(_declaration(stage), "TRIGGERS", ())
    if postponed or is_due or is_stale(run.db, run.project, run.settings, stage):
        run_stage(run, stage, lambda: _implementation(stage).update(run))


def run_stage(run: Run, stage: str, work: Callable[[], object]) -> None:
    """Call `work` as the update of `stage`, and record what its result was made from."""
    db, project = run.db, run.project
    position = _position(project, run.settings, stage)

    def update() -> None:
        run.unfinished.clear()
        run.postponed.clear()
        work()
        record_stage(run, stage, position)

    if not _is_outdated(db, project, run.settings, stage):
        update()
    elif _is_built(db, project, stage) and not getattr(_declaration(stage), "RESUMABLE", False):
        # Readers keep the old result until the whole of the new one is there to replace it.
        with run.transaction():
            reset_stage(run, stage)
            update()
    else:
        with run.transaction():
            reset_stage(run, stage)
        update()


def record_stage(run: Run, stage: str, position: str = "") -> None:
    """Record that `stage` has just been brought up to date, by its own code or by an import."""
    from sourcette.store.writer import now

    db, project = run.db, run.project
    inputs = _UNFINISHED if run.unfinished.is_set() else _inputs(db, project, stage)
    run.unfinished.clear()
    with run.transaction():
        run.remember(_key(stage, "basis"), _basis(project, run.settings, stage))
        run.remember(_key(stage, "inputs"), inputs)
        run.remember(_key(stage, "position"), position)
        run.remember(_key(stage, "postponed"), run.postponed.is_set())
        run.bump(_key(stage, "runs"))
        row = (project.name, stage, run.recall("revision", 0), now())
        db.execute("REPLACE INTO _stages VALUES (?, ?, ?, ?)", row)


def reset_stage(run: Run, stage: str) -> None:
    """Delete all that a stage has stored, and have it count as behind."""
    _implementation(stage).reset(run)
    if stage not in ("files", "text"):  # What these two skip is found again as files are read.
        run.unsee_all(stage)
    sql = "DELETE FROM _state WHERE project = ? AND key GLOB ?"
    run.db.execute(sql, (run.project.name, f"{stage}.*"))
    run.remember(_key(stage, "basis"), _basis(run.project, run.settings, stage))
    run.remember(_key(stage, "inputs"), _UNFINISHED)


def _is_built(db: Connection, project: Project, stage: str) -> bool:
    return _revision_seen(db, project, stage) is not None


def _is_outdated(db: Connection, project: Project, settings: Settings, stage: str) -> bool:
    stored = recall(db, project, _key(stage, "basis"), _FORMAT_1_BASIS)
    return bool(stored != _basis(project, settings, stage))


def _is_behind(db: Connection, project: Project, stage: str) -> bool:
    stored = recall(db, project, _key(stage, "inputs"))
    if stored is None:  # Format 1 recorded only which files the stage had seen.
        return bool(_revision_seen(db, project, stage) != recall(db, project, "revision", 0))
    return bool(stored != _inputs(db, project, stage))


def _revision_seen(db: Connection, project: Project, stage: str) -> int | None:
    sql = "SELECT revision FROM _stages WHERE project = ? AND stage = ?"
    row = db.execute(sql, (project.name, stage)).fetchone()
    return None if row is None else int(row[0])


def _basis(project: Project, settings: Settings, stage: str) -> str:
    declared = _declaration(stage)
    if hasattr(declared, "basis"):
        return f"{declared.VERSION} {declared.basis(project, settings)!a}"
    return str(declared.VERSION)


def _inputs(db: Connection, project: Project, stage: str) -> str:
    # The files stage runs on every sync, so what counts for it is whether any file changed.
    counters = [
        "revision" if earlier == "files" else _key(earlier, "runs")
        for earlier in _declaration(stage).INPUTS
    ]
    return " ".join(f"{counter}={recall(db, project, counter, 0)}" for counter in counters)


def _position(project: Project, settings: Settings, stage: str) -> str:
    declared = _declaration(stage)
    return ascii(declared.position(project, settings)) if hasattr(declared, "position") else ""


def _required(stage: str) -> tuple[str, ...]:
    return getattr(_declaration(stage), "REQUIRES", ())


def _key(stage: str, fact: str) -> str:
    return f"stage.{stage}.{fact}"


def _declaration(stage: str) -> ModuleType:
    return import_module(PACKAGES[stage])


def _implementation(stage: str) -> ModuleType:
    return import_module(f"{PACKAGES[stage]}.stage")
