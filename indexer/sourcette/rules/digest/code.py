"""What differs between two versions of the code: rules, cycles, tests, functions, dependencies."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sourcette.core.strings.units import counted
from sourcette.rules.checking import Verdict
from sourcette.rules.digest.changes import Change, Name, some
from sourcette.rules.folders import choose_folders, folder_members, folder_uses
from sourcette.rules.kinds.base import Rule
from sourcette.rules.kinds.content import MaxComplexity
from sourcette.rules.kinds.cycles import (
    NoCycles,
    UseGraph,
    describe_loop,
    uses_in_cycles,
    uses_to_cut,
)
from sourcette.rules.version import Earlier, Function, Use, Version
from sourcette.store.source_code import IS_TEST_CODE

_COMPLEX, _MORE_COMPLEX = 15, 3
"""A function is worth a line from this complexity up, once it has moved by so much."""
_LONG, _LONGER = 150, 50
"""The same for its lines."""


def violations(rules: Sequence[Rule], verdict: Verdict) -> Iterator[Change]:
    on_functions = {rule.name for rule in rules if isinstance(rule, MaxComplexity)}
    for each in verdict.violations:
        how = each.message if each.rule in on_functions else f"it {each.message}"
        words = [Name(each.path), " breaks the rule ", Name(each.rule), f": {how}"]
        yield Change("violation", words, each.path, each.line)
    for rule, count in verdict.mended.items():
        words = [f"{counted(count, 'violation')} of ", Name(rule), " went"]
        yield Change("violation mended", words, weight=count)


def cycles(
    now: Version, earlier: Earlier, rules: Sequence[Rule], verdict: Verdict | None
) -> Iterator[Change]:
    """Tell of files that enter or leave a cycle. One more use inside a cycle is no news.

    Nor is a cycle that a violation of `no_cycles` has already described.
    """
    today, before = _run_time_cycles(now), _run_time_cycles(earlier.version)
    tangled_before = {earlier.path_today(use.source) for use in before}
    looped_before = {(earlier.path_today(u.source), earlier.path_today(u.target)) for u in before}
    on_cycles = {rule.name for rule in rules if isinstance(rule, NoCycles)}
    broken = verdict.violations if verdict else []
    told = {(each.path, each.subject) for each in broken if each.rule in on_cycles}
    graph = UseGraph(list(now.files), today)
    for members in map(set, graph.cycles()):
        joined = sorted(members - tangled_before)
        inside = [use for use in today if use.source in members]
        new = [use for use in inside if (use.source, use.target) not in looped_before]
        if not joined or any((use.source, use.target) in told for use in new):
            continue
        culprit = uses_to_cut(inside, new, earlier.version)[0]
        if len(joined) == len(members):
            words = [f"A new cycle of {len(members):,} files: "]
            words.append(Name(describe_loop(graph.loop(culprit))))
        else:
            words = [*some(joined), f" joined a cycle that now has {len(members):,} files, as "]
            words += [Name(culprit.source), " uses ", Name(culprit.target)]
        yield Change("cycle", words, culprit.source, now.reference(culprit)[0], len(joined))
    freed = sorted((tangled_before & now.files.keys()) - {use.source for use in today})
    if freed:
        verb = "is" if len(freed) == 1 else "are"
        yield Change("cycle broken", [*some(freed), f" {verb} no longer in a cycle"], freed[0])


def _run_time_cycles(version: Version) -> list[Use]:
    source = {path for path, file in version.files.items() if file.role == "source"}
    uses = [u for u in version.uses if not u.type_only and {u.source, u.target} <= source]
    return uses_in_cycles(version, uses)


def tests(now: Version, earlier: Earlier) -> Iterator[Change]:
    before = {earlier.path_today(path) for path in _test_files(earlier.version)}
    if gone := sorted(before - now.files.keys()):
        words = [f"{counted(len(gone), 'test file')} went: ", *some(gone)]
        yield Change("tests removed", words, weight=float("inf"))
    today, then = _test_functions(now), _test_functions(earlier.version)
    counts = Counter(path for path, _ in today)
    counts.subtract(earlier.path_today(path) for path, _ in then)
    still_there = {name.rpartition(".")[2] for _, name in today}
    for path, growth in sorted(counts.items()):
        lost = [
            name
            for old, name in (then if growth < 0 and path in now.files else ())
            if earlier.path_today(old) == path and name.rpartition(".")[2] not in still_there
        ]
        if lost:
            words = [Name(path), " no longer has ", *some(lost)]
            yield Change("tests removed", words, path, weight=len(lost))
    if added := sorted(_test_files(now) - before):
        words = [f"{counted(len(added), 'new test file')}: ", *some(added)]
        yield Change("tests added", words, added[0])


def _test_files(version: Version) -> set[str]:
    sql = f"SELECT path FROM files WHERE id BETWEEN ? AND ? AND {IS_TEST_CODE}"
    return {path for (path,) in version.db.execute(sql, version.project.ids)}


def _test_functions(version: Version) -> list[tuple[str, str]]:
    """Return the functions in test files that nothing refers to, which only a runner calls."""
    return version.db.execute(
        "SELECT f.path, n.qualified_name FROM files f CROSS JOIN nodes n ON n.file = f.id"
        " WHERE f.id BETWEEN ? AND ? AND f.role = 'test' AND n.kind IN ('function', 'method')"
        " AND NOT EXISTS (SELECT 1 FROM _refs WHERE target = n.id) ORDER BY f.path, n.line",
        version.project.ids,
    ).fetchall()


def functions(now: Version, earlier: Earlier) -> Iterator[Change]:
    today = _largest_by_name(now)
    before = {
        (earlier.path_today(path), name): function
        for (path, name), function in _largest_by_name(earlier.version).items()
    }
    # A function that went from one file and came to another has only moved.
    went = {
        name: function for (path, name), function in before.items() if (path, name) not in today
    }
    for (path, name), function in today.items():
        old = before.get((path, name)) or went.get(name)
        if change := _compare(function, old):
            yield change


def _largest_by_name(version: Version) -> dict[tuple[str, str], Function]:
    source = (each for each in version.functions if version.files[each.path].role == "source")
    smallest_first = sorted(source, key=lambda each: (each.complexity or 0, each.lines))
    return {(each.path, each.name): each for each in smallest_first}


def _compare(new: Function, old: Function | None) -> Change | None:
    complexity, lines = new.complexity or 0, new.lines
    old_complexity, old_lines = (old.complexity or 0, old.lines) if old else (0, 0)
    # In steps that are worth a line: 1 or more has grown, and -1 or less has shrunk.
    tangling = (complexity - old_complexity) / _MORE_COMPLEX
    lengthening = (lines - old_lines) / _LONGER
    subject = [Name(new.name), " in ", Name(new.path)]
    moved = []
    if complexity != old_complexity:
        moved.append(f"from complexity {old_complexity} to {complexity}")
    if lines != old_lines:
        moved.append(f"from {old_lines:,} to {lines:,} lines")
    figures = ", and ".join(moved)
    if (complexity >= _COMPLEX and tangling >= 1) or (lines >= _LONG and lengthening >= 1):
        how = f" went {figures}" if old else f" is new: complexity {complexity}, {lines:,} lines"
        return Change("complexity", [*subject, how], new.path, new.line, max(tangling, lengthening))
    if (old_complexity >= _COMPLEX and tangling <= -1) or (
        old_lines >= _LONG and lengthening <= -1
    ):
        words = [*subject, f" went {figures}"]
        return Change("simplified", words, new.path, new.line, -min(tangling, lengthening))
    return None


def packages(now: Version, earlier: Earlier) -> Iterator[Change]:
    statuses = ("declared", "undeclared", "optional", "unknown")
    today, before = now.packages(*statuses), earlier.version.packages(*statuses)
    if added := sorted(today - before):
        users = [use for use in now.package_uses if use.target == added[0]]
        path, line = (users[0].source, users[0].line) if users else (None, None)
        words = [f"{counted(len(added), 'new package')}: ", *some(added)]
        yield Change("dependency added", words, path, line, float("inf"))
    if removed := sorted(before - today):
        words = [f"{counted(len(removed), 'package')} went: ", *some(removed)]
        yield Change("dependency removed", words, weight=float("inf"))


def folder_dependencies(now: Version, earlier: Earlier) -> Iterator[Change]:
    folders = choose_folders(now)
    today = folder_uses(now, folder_members(now, folders))
    before = folder_uses(earlier.version, folder_members(earlier.version, folders))
    for (source, target), uses in today.items():
        if (source, target) not in before:
            words = [Name(f"{source}/"), " now uses ", Name(f"{target}/"), ", as in "]
            first = uses[0]
            line, _ = now.reference(first)
            yield Change(
                "dependency added", [*words, Name(first.source)], first.source, line, len(uses)
            )
    for (source, target), uses in before.items():
        if (source, target) not in today:
            words = [Name(f"{source}/"), " no longer uses ", Name(f"{target}/")]
            yield Change("dependency removed", words, weight=len(uses))
