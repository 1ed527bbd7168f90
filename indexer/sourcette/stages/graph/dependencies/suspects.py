"""The last step: what names alone would call unused or undeclared is tried against the text.

Matching runs only when imports or manifests change, but any edit can change the text. So the
suspects are kept, and `try_suspects` runs after every change.
"""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems import ecosystem_named
from sourcette.stages.graph.dependencies.evidence import Finding, Search, read_file, search_all
from sourcette.stages.graph.dependencies.governing import Declaration, Governance
from sourcette.stages.graph.dependencies.layout import StoredLayout
from sourcette.stages.graph.dependencies.matching import Matching
from sourcette.stages.graph.paths import folder_of, upwards
from sourcette.store.run import Run

SUSPECTS = "graph.suspects"
"""Remembered as JSON. An index without it has never had its packages judged."""


class Suspect(NamedTuple):
    is_declared: bool
    """A declaration that may be unused, or else an import that may be undeclared."""
    manifest: str
    package: str
    search: Search


def find_suspects(run: Run, governance: Governance, matching: Matching) -> Iterator[Suspect]:
    ecosystem = governance.ecosystem
    unused = [each for each in matching.declarations if each.usage == "unused"]
    for manifest, declarations in groupby(unused, key=lambda each: each.manifest):
        homes = [home for home in governance.homes if manifest in governance.governing(home)]
        bundled = _bundled_homes(run, governance, manifest) if ecosystem.bundles else set()
        others = sorted(governance.homes.difference(homes))
        for each in declarations:
            if _is_imported_in(bundled, each, governance, matching):
                each.usage, each.reason = "implied", "imported by code that is bundled with it"
            else:
                patterns = ecosystem.mention_patterns(each.name)
                yield Suspect(True, manifest, each.name, Search(*patterns, sorted(homes), others))
    undeclared = {(each.manifest, each.package) for each in matching.unsupplied if not each.doubt}
    for place, name in sorted(undeclared):
        if place and (aliases := ecosystem.alias_patterns(name)):
            yield Suspect(False, place, name, Search(*aliases, [governance.home[place]], []))


def _bundled_homes(run: Run, governance: Governance, manifest: str) -> set[str | None]:
    """Return the homes whose files this manifest's code imports, and that it does not declare."""
    home, declared = governance.home[manifest], governance.manifests[manifest].get("declares", ())
    rows = run.db.execute(
        "SELECT DISTINCT target FROM files CROSS JOIN imports ON source_id = id"
        " WHERE files.project = ? AND path > ?2 || '/' AND path < ?2 || '0' AND role = 'source'"
        " AND NOT external AND NOT type_only",
        (run.project.name, home),
    )
    reached = {governance.nearest_home(folder_of(target)) for (target,) in rows}
    installed = {
        governance.home[path]
        for path, each in governance.manifests.items()
        if any(name in declared for name in each.get("publishes", ()))
    }
    return reached - installed - set(upwards(home))


def _is_imported_in(
    homes: set[str | None], declaration: Declaration, governance: Governance, matching: Matching
) -> bool:
    return any(
        other.name == declaration.name and other.importers
        for other in matching.declarations
        if governance.home[other.manifest] in homes
    )


def keep_suspects(run: Run, suspects: list[Suspect]) -> None:
    run.remember(SUSPECTS, json.dumps(suspects))


def try_suspects(run: Run) -> None:
    kept = json.loads(run.recall(SUSPECTS, "[]"))
    suspects = [Suspect._make([*about, Search(*search)]) for *about, search in kept]
    findings = search_all(run, [each.search for each in suspects])
    for suspect, finding in zip(suspects, findings, strict=True):
        if suspect.is_declared:
            run.db.execute(
                "UPDATE declarations SET (usage, reason) = (?1, ?2) WHERE project = ?3"
                " AND manifest = ?4 AND package = ?5 AND (usage, reason) IS NOT (?1, ?2)",
                (*_usage(run, finding), run.project.name, suspect.manifest, suspect.package),
            )
        else:
            run.db.execute(
                "UPDATE _unsupplied SET alias = ?1 WHERE source_id BETWEEN ?2 AND ?3"
                " AND manifest = ?4 AND alias IS NOT ?1"
                " AND (SELECT name FROM packages WHERE id = target_id) = ?5",
                (
                    finding.place and doubts.LOCAL,
                    *run.project.ids,
                    suspect.manifest,
                    suspect.package,
                ),
            )
    _read_importers(run)
    _update_statuses(run)


def _usage(run: Run, finding: Finding) -> tuple[str, str | None]:
    if finding.place:
        return "named", finding.place
    sql = "SELECT partial FROM projects WHERE name = ?"
    if not finding.is_complete or run.db.execute(sql, (run.project.name,)).fetchone()[0]:
        return "unchecked", doubts.UNREAD_CODE
    return "unused", None


def _read_importers(run: Run) -> None:
    """Look for an excuse in each file that has changed since it was last looked at."""
    rows = run.db.execute(
        "SELECT e.path, source_id, target_id, ecosystem, name, line, has_types"
        " FROM _unsupplied u"
        " JOIN _imports USING (source_id, target_id) JOIN packages p ON p.id = target_id"
        " JOIN _entries e ON e.id = source_id"
        " WHERE source_id BETWEEN ? AND ? AND doubt IS NULL AND u.digest IS NOT e.digest"
        " ORDER BY source_id",
        run.project.ids,
    ).fetchall()
    layout = StoredLayout(run)
    ecosystems = {name: ecosystem_named(name, layout) for name in {row[3] for row in rows}}
    for path, imports in groupby(rows, key=lambda row: row[0]):
        text, digest = read_file(run, path) or ("", b"")
        lines = text.split("\n")
        for _, source, target, ecosystem, name, line, has_types in imports:
            excuse = ecosystems[ecosystem].excuses(name, lines, line or 0)
            if has_types and not ecosystems[ecosystem].runs(name, text):
                excuse = doubts.ONLY_TYPES
            run.db.execute(
                "UPDATE _unsupplied SET excuse = ?, digest = ?"
                " WHERE source_id = ? AND target_id = ?",
                (excuse, digest, source, target),
            )


def _update_statuses(run: Run) -> None:
    """A package in no manifest is `undeclared` only if one of its imports leaves no doubt."""
    rows = run.db.execute(
        "SELECT CASE WHEN max(why IS NULL OR why = ?3) THEN 'undeclared'"
        " WHEN max(why = ?4) THEN 'optional' ELSE 'unknown' END, target_id"
        " FROM (SELECT target_id, coalesce(doubt, alias, excuse) AS why FROM _unsupplied"
        " WHERE source_id BETWEEN ?1 AND ?2) GROUP BY target_id",
        (*run.project.ids, doubts.NO_MANIFEST, doubts.GUARDED),
    )
    run.db.executemany(
        "UPDATE packages SET status = ?1 WHERE id = ?2 AND status NOT IN ('declared', ?1)",
        rows.fetchall(),
    )
