"""Checking projects against their rules.

A check must never pass by accident. So it insists on an index that is whole and current, refuses
a rule that names nothing, and tells of each file that a rule is about but could not see into.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.languages import CODE
from sourcette.core.settings import FILE_NAME
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import Project, list_projects
from sourcette.queries.coverage import unread_files
from sourcette.rules.baseline import (
    BASELINE_FILE,
    Baseline,
    baseline_of,
    not_accepted,
    read_baseline,
    write_baseline,
)
from sourcette.rules.kinds.base import Rule, Violation
from sourcette.rules.reading import read_rules
from sourcette.rules.version import Earlier, Version
from sourcette.store.attachments import Attachments
from sourcette.store.projects import partial_notice
from sourcette.sync.freshness import require_current

if TYPE_CHECKING:
    from sourcette.queries.asking import Readable

_COLUMNS = {"rule": str, "project": str, "path": str, "line": int, "message": str}


@dataclass(frozen=True)
class Verdict:
    """How one project stands with its rules."""

    project: Project
    rules: list[str]
    violations: list[Violation]
    """The new ones, in order of path and line."""
    accepted: int
    """How many more the baseline or the earlier revision lets pass."""
    notices: list[str]
    mended: dict[str, int]
    """For each rule that is now kept better than at the earlier revision, how many went."""


def check(
    indexes: Sequence[Readable], project: str | None = None, since: str | None = None
) -> list[Verdict]:
    """Check one project, or each that has rules. With `since`, only what is new since counts."""
    verdicts = []
    for index, owner, rules in _projects_with_rules(indexes, project):
        with current_version(index, owner, stages_of(rules)) as now:
            verdicts.append(judge(now, rules) if since is None else _judge_since(now, rules, since))
        for notice in verdicts[-1].notices:
            index.reporter.notice(notice)
    return verdicts


def _judge_since(now: Version, rules: Sequence[Rule], revision: str) -> Verdict:
    from sourcette.rules.earlier import branch_point, earlier_version, repository_of

    repository = repository_of(now)
    commit = branch_point(repository, revision)
    with earlier_version(now, repository, commit, stages_of(rules)) as earlier:
        return judge(now, rules, earlier)


def violations_table(verdicts: Sequence[Verdict]) -> Table:
    rows = [astuple(each)[: len(_COLUMNS)] for verdict in verdicts for each in verdict.violations]
    return Table(_COLUMNS, rows)


def accept(indexes: Sequence[Readable], project: str | None = None) -> dict[str, int]:
    """Write each project's baseline, and return how many violations each of those files holds."""
    written = {}
    for index, owner, rules in _projects_with_rules(indexes, project):
        with current_version(index, owner, stages_of(rules)) as now:
            for notice in _validate(now, rules):
                index.reporter.notice(notice)
            found = [violation for rule in rules for violation in rule.violations(now)]
        written[write_baseline(owner.root or "", baseline_of(found))] = len(found)
    return written


def judge(now: Version, rules: Sequence[Rule], earlier: Earlier | None = None) -> Verdict:
    notices = _validate(now, rules)
    baseline = read_baseline(now.project.root or "")
    shown: list[Violation] = []
    found: list[Violation] = []
    accepted, mended = 0, {}
    for rule in rules:
        violations = list(rule.violations(now))
        new = not_accepted(violations, baseline)
        if earlier:
            before = baseline_of(rule.earlier_violations(earlier, violations), earlier.renames)
            added = set(not_accepted(violations, before))
            new = [violation for violation in new if violation in added]
            if not added and (gone := before.keys() - baseline_of(violations).keys()):
                mended[rule.name] = len(gone)
        shown += rule.explain(now, new, earlier.version if earlier else None)
        found += violations
        accepted += len(violations) - len(new)
    if needless := _count_needless(baseline, baseline_of(found)):
        notices.append(
            f"{counted(needless, 'entry', 'entries')} of {BASELINE_FILE} in {now.project.name} can "
            "go; `sourcette check --accept` tightens it"
        )
    shown.sort(key=lambda each: (each.path, each.line or 0, each.rule, each.subject))
    return Verdict(now.project, [rule.name for rule in rules], shown, accepted, notices, mended)


def stages_of(rules: Sequence[Rule]) -> list[str]:
    return sorted({stage for rule in rules for stage in rule.STAGES})


@contextmanager
def current_version(
    index: Readable, project: Project, stages: Collection[str]
) -> Iterator[Version]:
    """Yield the project as it is on disk, or say why the index cannot show that."""
    require_current(index.location, project, stages, index.reporter, may_sync=index.auto_sync)
    with index.connect() as db:
        [project] = list_projects(db, project.name)
        if project.partial:
            raise SourcetteError(partial_notice(db, project))
        yield Version(index, db, project)


def attached_projects(index: Readable, name: str | None) -> list[Project]:
    """Return the chosen projects whose folders can be read. One that cannot is an error.

    Only a project that never had a folder, such as an imported one, is passed over among others.
    """
    attachments = Attachments(index.location)
    with index.connect() as db:
        projects = [project for project in list_projects(db, name) if name or project.root]
    for project in projects:
        if obstacle := attachments.obstacle(project):
            raise SourcetteError(obstacle)
    return projects


def _projects_with_rules(
    indexes: Sequence[Readable], name: str | None
) -> list[tuple[Readable, Project, list[Rule]]]:
    projects = [(index, each) for index in indexes for each in attached_projects(index, name)]
    chosen = [
        (index, each, rules) for index, each in projects if (rules := read_rules(each.root or ""))
    ]
    if not chosen:
        where = projects[0][1].root if len(projects) == 1 else "any project"
        raise SourcetteError(
            f"there are no rules in the {FILE_NAME} of {where}; "
            "`sourcette check --suggest` proposes some"
        )
    return chosen


def _validate(now: Version, rules: Sequence[Rule]) -> list[str]:
    """Refuse the rules that cannot fail, and return notices of what the others cannot see."""
    notices: list[str] = []
    unread = unread_files(now.db, now.project) if "graph" in stages_of(rules) else {}
    unseen: set[str] = set()
    partly_seen: set[str] = set()
    for rule in rules:
        notices += rule.validate(now)
        scope = rule.scope(now)
        if not scope:
            raise rule.error("its exceptions leave no file to check")
        if "graph" in rule.STAGES:
            if scope <= unread.keys():
                why = unread[min(scope, key=lambda path: (not _is_code(now, path), path))]
                raise rule.error(f"none of its files was parsed, so it cannot fail: {why}")
            unseen.update(path for path in scope & unread.keys() if _is_code(now, path))
            partly_seen |= scope & now.partly_parsed
    if unseen:
        languages = Counter(now.files[path].language for path in sorted(unseen))
        kinds = ", ".join(f"{count:,} {language}" for language, count in languages.most_common())
        notices.append(
            f"the rules of {now.project.name} could not look into "
            f"{counted(len(unseen), 'file')} ({kinds}): {unread[min(unseen)]}"
        )
    if partly_seen:
        notices.append(
            f"the rules of {now.project.name} could not look into some lines of "
            f"{counted(len(partly_seen), 'file')}, such as {min(partly_seen)}, "
            "which the parser takes for syntax errors"
        )
    return notices


def _is_code(now: Version, path: str) -> bool:
    file = now.files[path]
    return file.role in ("source", "test") and file.language in CODE


def _count_needless(baseline: Baseline, found: Baseline) -> int:
    return sum(max(0, len(amounts) - len(found.get(key, ()))) for key, amounts in baseline.items())
