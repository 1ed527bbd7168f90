"""What it takes to start on a task: the likeliest definitions, their source, users and tests."""

from sqlite3 import Connection
from typing import Any

from sourcette.core.decoding import decode
from sourcette.core.reporter import Collector, Reporter
from sourcette.core.table import Table
from sourcette.queries.asking import FileFilter, needs, sql_limit
from sourcette.queries.graph.definitions import load_definitions, with_members
from sourcette.queries.graph.references import occurrences, unseen_uses
from sourcette.queries.impact import reach_of
from sourcette.queries.impact.change import Change
from sourcette.queries.searches.ranked import FIND_STAGES, only_name
from sourcette.store.cache import Snapshot
from sourcette.store.projects import Project
from sourcette.store.sources import Sources

_MAX_TESTS = 3
_FILES_ON_TOPIC = 15
_DEFINITIONS_WITH_IMPACT = 3
"""For the first so many, tests are also sought through their users, names and history."""
_COLUMNS = {
    "project": str, "path": str, "definition": str, "kind": str, "start_line": int, "end_line": int,
    "line": int, "text": str, "source": list[str],
    "users": [{"path": str, "line": int, "certain": bool}], "tests": list[str],
}  # fmt: skip


@needs("graph", optional=FIND_STAGES)
def task_context(
    db: Connection,
    projects: list[Project],
    task: str,
    chosen: FileFilter,
    *,
    limit: int | None,
    snapshot: Snapshot,
    reporter: Reporter,
) -> Table:
    """Return the best definitions for `task`. `source` is their lines, or empty if not at hand."""
    from sourcette.search.ranked.finding import find

    chosen = chosen.replace(project=only_name(projects))
    hits = find(snapshot, task, chosen, sql_limit(limit), reporter, definitions=True)
    near = find(snapshot, f"{task} tests", FileFilter(chosen.project), _FILES_ON_TOPIC, Collector())
    on_topic = [hit.file.path for hit in near]
    sources, by_name = Sources(db, snapshot.location), {each.name: each for each in projects}
    rows: list[tuple[object, ...]] = []
    nodes = []
    for hit in hits:
        if hit.passage is None or (found := hit.passage.definition) is None:
            continue
        project, path = by_name[hit.file.project], hit.file.path
        content = sources.read(project, path).content
        lines = decode(content).split("\n")[found.line - 1 : found.end_line] if content else []
        uses = _first_uses(db, found.node)
        users = [
            {"path": use["path"], "line": use["line"], "certain": use["certain"]}
            for use in uses
            if not use["is_test"]
        ]
        tests = [use["path"] for use in uses if use["is_test"] and use["certain"]]
        if len(rows) < _DEFINITIONS_WITH_IMPACT:
            tests = _likeliest_tests(db, project, found.node) or tests
        # Of the many tests that can reach a definition, those with the task's words come first.
        with_words = [test for test in on_topic if test in tests][: _MAX_TESTS - 1]
        tests = list(dict.fromkeys([*with_words, *tests]))
        place = (project.name, path, found.qualified_name, found.kind, found.line, found.end_line)
        line = hit.passage.best_line or found.line
        rows.append((*place, line, hit.passage.text, lines, users, tests[:_MAX_TESTS]))
        nodes.append(found.node)
    notices = unseen_uses(db, projects, list(load_definitions(db, nodes[:1]).values()))
    return Table(_COLUMNS, rows, notices)


def _likeliest_tests(db: Connection, project: Project, node: int) -> list[str]:
    change = Change()
    change.add_nodes(db, with_members(db, [node]))
    reached = reach_of(db, [project], change, None)
    return [row["path"] for row in reached if row["is_test"] and row["project"] == project.name]


def _first_uses(db: Connection, node: int) -> list[dict[str, Any]]:
    """Return each file's first use that is not an import. Files with a certain one come first."""
    by_path: dict[str, dict[str, Any]] = {}
    for use in occurrences(db, [node]):
        if use["kind"] != "import":
            by_path.setdefault(use["path"], use)
    return list(by_path.values())
