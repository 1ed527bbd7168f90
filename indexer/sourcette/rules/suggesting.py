"""Proposing rules that the code already keeps, or nearly keeps.

Each proposal is tried as a real rule, so the number of violations that it states is exact.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import tomlkit

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.globs import folder_glob
from sourcette.core.strings.units import counted
from sourcette.queries.findings.packages import unsupplied_imports
from sourcette.rules.checking import attached_projects, current_version
from sourcette.rules.folders import choose_folders, folder_members, folder_uses
from sourcette.rules.kinds.cycles import uses_in_cycles
from sourcette.rules.reading import make_rule, read_rules
from sourcette.rules.version import Use, Version

if TYPE_CHECKING:
    from sourcette.queries.asking import Readable

_NEARLY = 0.05
"""The share of uses that may break a proposed rule."""
_COMPLEXITY_LIMITS = (10, 15, 20, 25, 30, 40, 50)
_COMPLEX_SHARE = 0.005
_MOST_UNDECLARED = 3
_LEAST_FILES = 3


@dataclass(frozen=True)
class Proposal:
    table: dict[str, Any]
    """The `[[rule]]`."""
    evidence: str


def suggest(indexes: Sequence[Readable], project: str | None = None) -> str:
    """Return rules for one project, as text for its `sourcette.toml`."""
    projects = [(index, each) for index in indexes for each in attached_projects(index, project)]
    if len(projects) != 1:
        raise SourcetteError("rules are proposed for one project at a time; choose with --project")
    [(index, owner)] = projects
    taken = {rule.name for rule in read_rules(owner.root or "")}
    with current_version(index, owner, ["graph"]) as now:
        proposals = [
            proposal
            for propose in (_layers, _no_tests_in_source, _no_cycles, _complexity, _undeclared)
            for proposal in propose(now)
            if proposal.table["name"] not in taken
        ]
        return "\n".join(_as_toml(now, proposal) for proposal in proposals)


def _as_toml(now: Version, proposal: Proposal) -> str:
    rule = make_rule(proposal.table, "a proposal")
    broken = len(rule.explain(now, list(rule.violations(now)), None))
    state = f"{counted(broken, 'violation')} today" if broken else "Kept today"
    lines = [f"# {printable(proposal.evidence)} {state}.", "[[rule]]"]
    for key, value in proposal.table.items():
        item = tomlkit.inline_table() if isinstance(value, dict) else tomlkit.item(value)
        if isinstance(item, dict):
            item.update(value)
        elif isinstance(item, tomlkit.items.Array):
            item.multiline(len(value) > 3)
        lines.append(f"{key} = {item.as_string()}")
    return "\n".join(lines) + "\n"


def _test_exceptions(now: Version, folders: list[str]) -> dict[str, list[str]]:
    """Return an `except` for the tests that lie among the source of these folders."""
    inside = now.matching([folder_glob(folder) for folder in folders])
    globs = _test_globs(now, inside)
    return {"except": globs} if globs else {}


def _test_globs(now: Version, among: set[str]) -> list[str]:
    """Return a few globs that name the tests among these files, and no source."""
    tests = {path for path in among if now.files[path].role == "test"}
    source = {path for path, file in now.files.items() if file.role == "source"}
    candidates: Counter[str] = Counter()
    for path in tests:
        *folders, name = path.split("/")
        candidates.update(f"{folder}/" for folder in folders if re.fullmatch(r"[\w.-]+", folder))
        if ending := re.search(r"(?:[._](?:test|spec)|Tests?)\.\w+$", name):
            candidates[f"*{ending[0]}"] += 1
        elif name.startswith("test_"):
            candidates["test_*"] += 1
    globs = []
    for glob, _ in sorted(candidates.items(), key=lambda item: (-item[1], item[0]))[:40]:
        named = now.named_by(glob)
        if named & tests and not named & source:
            globs.append(glob)
            tests -= named
    return globs


def _layers(now: Version) -> Iterator[Proposal]:
    """Order the main folders so that few uses point upwards, dropping the most tangled ones."""
    from sourcette.stages.analysis.graphs import igraph

    folder_of = folder_members(now, choose_folders(now))
    sizes = Counter(folder_of.values())
    links = Counter({pair: len(uses) for pair, uses in folder_uses(now, folder_of).items()})
    folders = [f for f, size in sizes.most_common() if size >= _LEAST_FILES]
    while True:
        among = {pair: n for pair, n in sorted(links.items()) if set(pair) <= set(folders)}
        if not among:
            return
        graph = igraph.Graph.TupleList(list(among), directed=True)
        upwards = graph.feedback_arc_set(list(among.values()))
        against = Counter[str]()
        for edge, (pair, count) in enumerate(among.items()):
            against.update(dict.fromkeys(pair, count if edge in upwards else 0))
        if against.total() / 2 <= _NEARLY * sum(among.values()):
            break
        folders.remove(max(against, key=lambda folder: against[folder] / sizes[folder]))
    graph.delete_edges(upwards)
    order = [graph.vs[vertex]["name"] for vertex in graph.topological_sorting()]
    table = {
        "name": "layers",
        "layers": list(map(folder_glob, order)),
        **_test_exceptions(now, order),
    }
    yield Proposal(table, f"{counted(sum(among.values()), 'use')} between these folders.")


def _no_tests_in_source(now: Version) -> Iterator[Proposal]:
    globs = _test_globs(now, set(now.files))
    tests = now.matching(globs)
    breaking = [use for use in now.uses if use.target in tests and use.source not in tests]
    if tests and now.uses and len(breaking) <= _LEAST_FILES:
        table = {"name": "only tests use tests", "forbid": {"from": "**", "to": globs}}
        yield Proposal(table, f"{counted(len(tests), 'test file')}.")


def _no_cycles(now: Version) -> Iterator[Proposal]:
    folder_of = folder_members(now, choose_folders(now))
    by_folder = groupby(sorted(folder_of, key=folder_of.__getitem__), key=folder_of.__getitem__)
    clean = []
    for folder, paths in by_folder:
        uses = _run_time_uses(now, [folder])
        is_nearly_free = len(uses_in_cycles(now, uses)) <= _NEARLY * len(uses)
        if uses and is_nearly_free and len(list(paths)) >= _LEAST_FILES:
            clean.append(folder)
    # Loops between those folders count too, so the list is cut until they are as rare.
    while clean:
        uses = _run_time_uses(now, clean)
        looping = uses_in_cycles(now, uses)
        if len(looping) <= _NEARLY * len(uses):
            table = {
                "name": "no cycles",
                "no_cycles": list(map(folder_glob, clean)),
                "type_only": False,
            }
            yield Proposal(table, f"{counted(len(uses), 'use')} among these files.")
            return
        clean.remove(max(clean, key=lambda f: sum(u.source.startswith(f + "/") for u in looping)))


def _run_time_uses(now: Version, folders: list[str]) -> list[Use]:
    inside = now.matching([folder_glob(folder) for folder in folders])
    return [use for use in now.uses if {use.source, use.target} <= inside and not use.type_only]


def _complexity(now: Version) -> Iterator[Proposal]:
    own = [each for each in now.functions if now.files[each.path].role in ("source", "test")]
    measured = [each.complexity for each in own if each.complexity]
    for limit in _COMPLEXITY_LIMITS if measured else ():
        if sum(complexity > limit for complexity in measured) <= _COMPLEX_SHARE * len(measured):
            table = {"name": "no tangled functions", "max_complexity": limit}
            yield Proposal(table, f"{counted(len(measured), 'function')}.")
            return


def _undeclared(now: Version) -> Iterator[Proposal]:
    declared = now.packages("declared")
    undeclared = {
        each.package for each in unsupplied_imports(now.db, now.project) if not each.doubt
    }
    if declared and len(undeclared) <= _MOST_UNDECLARED:
        table = {"name": "every package is declared", "undeclared": False}
        yield Proposal(table, f"{counted(len(declared), 'declared package')}.")
