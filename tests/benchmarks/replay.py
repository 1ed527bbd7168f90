"""A repository as it was some commits ago, and what its maintainers changed afterwards.

The later commits are labels that nobody here wrote. `bench_replay.py` scores answers against
them, and `fit_ranking.py` fits the weights of `find` to them.
"""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sourcette import Index

REPOSITORIES = ("excalidraw", "caddy", "gson", "datasette", "redmine", "vikunja")
"""Those whose mean is quoted."""
MORE_REPOSITORIES = ("okhttp", "ripgrep", "Alamofire", "jellyfin")
"""Weights are fitted to these too."""

CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|vue|svelte|c|cc|cpp|h)$")
TEST = re.compile(r"(^|/)test_[^/]*\.py$|[._](test|spec)\.\w+$|(Tests?|IT)\.\w+$")
NEAR_TESTS = re.compile(r"(^|/)(tests?|spec|__tests__|testdata|examples?|benchmarks?)/")
FIX = re.compile(r"\b(fix(e[sd])?|bug|crash|regression)\b", re.I)
UPGRADE = re.compile(r"\b(bump|deps|dependency|translations?|locales?|release)\b", re.I)
CHORE = re.compile(
    r"^(chore|build|ci|docs?|style|bump|release|revert)\b|\b(lint|typos?|format)", re.I
)


def git(folder, *arguments, check=True):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=check)
    return done.stdout.decode(errors="replace")


def commits_in(folder, *revisions):
    """Yield the id, the subject and the files of each commit that is not a merge."""
    options = ("--no-merges", "--no-renames", "--name-only", "--format=%x00%H%n%s")
    for entry in git(folder, "log", *options, *revisions).split("\0")[1:]:
        sha, subject, *paths = entry.split("\n")
        yield sha, subject, [path for path in paths if path]


def log(folder, *revisions):
    for _, subject, paths in commits_in(folder, *revisions):
        yield subject, paths


def check_out(repository, commits, tree):
    """Fill `tree` with the files of `commits` commits ago, and no ref that leads past them."""
    for cut in git(repository, "rev-list", "--first-parent", "HEAD").split()[::10]:
        if int(git(repository, "rev-list", "--no-merges", "--count", f"{cut}..HEAD")) >= commits:
            break
    unfinished = tree.with_name(tree.name + ".part")
    unfinished.mkdir(parents=True, exist_ok=True)
    git(unfinished, "init", "-q", "-b", "main")
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (unfinished / ".git/objects/info/alternates").write_text(objects)
    git(unfinished, "update-ref", "refs/heads/main", cut)
    git(unfinished, "read-tree", cut)
    git(unfinished, "checkout-index", "--all", check=False)  # A copy may lack its largest files.
    unfinished.rename(tree)


@dataclass(frozen=True)
class Change:
    """A later commit that changed one to three source files, and is no chore."""

    subject: str
    sources: list[str]
    tests: set[str]
    sha: str

    @property
    def is_question(self):
        return len(self.subject.split()) >= 4

    @property
    def is_fix(self):
        return bool(FIX.search(self.subject))


class Replay:
    """The checkout is kept under `keep`, and the index under `indexes`, for the next run."""

    def __init__(self, repository, keep, *, indexes=None, commits=400):
        self.repository = Path(repository)
        self.name = self.repository.name
        self.tree = Path(keep) / f"trees-{commits}" / self.name
        if not self.tree.is_dir():
            check_out(self.repository, commits, self.tree)
        folder = Path(indexes or keep) / f"indexes-{commits}"
        folder.mkdir(parents=True, exist_ok=True)
        self.index = Index(folder / f"{self.name}.db", auto_sync=False)

    def sync(self, **options):
        self.index.sync(self.tree, **options)

    def code_files(self):
        """Return the source files and the test files."""
        code = set(filter(CODE.search, self.index.files()["path"]))
        tests = set(filter(TEST.search, code))
        return {path for path in code - tests if not NEAR_TESTS.search(path)}, tests

    def changes(self):
        sources, tests = self.code_files()
        found = []
        for sha, subject, paths in self._later_commits():
            changed = [path for path in paths if path in sources]
            if 1 <= len(changed) <= 3 and len(paths) <= 10 and not CHORE.search(subject):
                found.append(Change(subject, changed, tests.intersection(paths), sha))
        return found

    def other_changes(self):
        """Yield the subject and files of each small commit that changed no source file."""
        known = set(self.index.files()["path"]) - self.code_files()[0]
        for _, subject, paths in self._later_commits():
            is_worded = len(subject.split()) >= 4 and not UPGRADE.search(subject)
            if is_worded and 1 <= len(paths) <= 3 and known.issuperset(paths):
                yield subject, paths

    def changed_definitions(self, change):
        """Return the path and first line of each innermost definition that a commit changed.

        The file may have changed since the checkout, so a line is recognised by its text: one that
        the commit removed, or the one before an addition, if the checkout has it exactly once.
        """
        found = set()
        for path in change.sources:
            text = (self.tree / path).read_bytes().decode(errors="replace")
            lines = [line.strip() for line in text.split("\n")]
            numbers, times = {line: n for n, line in enumerate(lines, 1)}, Counter(lines)
            diff = git(
                self.repository, "show", "-U1", "--format=", change.sha, "--", path, check=False
            )
            touched = [
                line[1:].strip()
                for line, following in pairwise([*diff.split("\n"), ""])
                if line[:1] == "-" or (line[:1] == " " and following[:1] == "+")
            ]
            spans = self.index.sql(
                "SELECT line, end_line FROM nodes WHERE kind != 'field'"
                " AND file IN (SELECT id FROM files WHERE path = ?)",
                [path],
            ).rows()
            for number in (numbers[line] for line in touched if line and times[line] == 1):
                if around := [first for first, last in spans if first <= number <= last]:
                    found.add((path, max(around)))
        return found

    def _later_commits(self):
        cut = git(self.tree, "rev-parse", "HEAD").strip()
        return commits_in(self.repository, f"{cut}..HEAD")
