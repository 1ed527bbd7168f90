"""Compare commits, lines and owners with git's own answers.

    python bench_history_accuracy.py CHECKOUTS [NAME ...] [--sample 100]

Commits and lines are compared with `git log --numstat -M`, commit by commit. A file's main owner
is compared with the person to whom `git blame` gives most lines, for a seeded sample of source
files. Bots are left out on both sides, and commits are mapped to people by the index.
"""

import argparse
import random
import statistics
import subprocess
from collections import Counter
from pathlib import Path

from harness import WORK, print_table

from sourcette import Index
from sourcette.store.source_code import IS_OWN_CODE


def git(folder, *arguments, given=None):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, input=given)
    return done.stdout.decode(errors="replace")


def numstat(folder, shas):
    """Return files, added and deleted for each of these commits."""
    options = ("--no-walk=unsorted", "--stdin", "--numstat", "-M", "--format=%x00%H")
    totals = {}
    for entry in git(folder, "log", *options, given="\n".join(shas).encode()).split("\0")[1:]:
        sha, *lines = entry.splitlines()
        counts = [line.split("\t")[:2] for line in lines if line]
        sums = [sum(int(each[side]) for each in counts if each[side] != "-") for side in (0, 1)]
        totals[sha] = (len(counts), *sums)
    return totals


def compare_commits(index, folder):
    listed = set(git(folder, "rev-list", "--no-merges", "HEAD").split())
    rows = index.sql(
        "SELECT c.sha, count(path), total(f.added), total(f.deleted) FROM commits c"
        " JOIN _revisions USING (id) LEFT JOIN commit_files f ON commit_id = c.id"
        " WHERE NOT incomplete GROUP BY c.id"
    ).rows()
    ours = {sha: tuple(counts) for sha, *counts in rows}
    theirs = numstat(folder, ours)  # git's own log would stop at a content that it lacks.
    stored = set(index.sql("SELECT sha FROM commits")["sha"])
    differing = sum(theirs.get(sha) != counts for sha, counts in ours.items())
    return [f"{len(listed):,}", len(listed ^ stored), differing, len(stored) - len(ours)]


def blamed_commits(folder, path):
    """Return how many lines of a file git gives to each commit."""
    ignoring = (folder / ".git-blame-ignore-revs").exists()
    options = ["--ignore-revs-file", ".git-blame-ignore-revs"] if ignoring else []
    lines = Counter()
    for line in git(folder, "blame", "--incremental", *options, "HEAD", "--", path).splitlines():
        words = line.split()
        if len(words) == 4 and len(words[0]) == 40 and words[3].isdigit():
            lines[words[0]] += int(words[3])
    return lines


def sample_files(index, size):
    sql = f"SELECT path FROM history JOIN files USING (project, path) WHERE {IS_OWN_CODE}"
    paths = sorted(index.sql(sql + " AND lines > 0")["path"])
    return random.Random(0).sample(paths, min(size, len(paths)))


def compare_owners(index, folder, size):
    people = "SELECT sha, author FROM commits c JOIN authors a ON a.name = author WHERE NOT is_bot"
    author_of = dict(index.sql(people).rows())
    main_owner = dict(index.sql("SELECT path, author FROM owners ORDER BY share, author").rows())
    agrees = []
    for path in sample_files(index, size):
        lines = Counter()
        for sha, count in blamed_commits(folder, path).items():
            if sha in author_of:
                lines[author_of[sha]] += count
        if lines:
            agrees.append(lines[main_owner.get(path)] == max(lines.values()))
    return [len(agrees), round(statistics.fmean(agrees), 3)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--sample", type=int, default=100, help="files to blame in each")
    parser.add_argument("--indexes", type=Path, default=WORK / "history")
    given = parser.parse_args()
    rows = []
    for name in given.names or sorted(folder.name for folder in given.checkouts.iterdir()):
        folder, index = given.checkouts / name, Index(given.indexes / f"{name}.db", auto_sync=False)
        index.sync(folder, only="history")
        rows.append(
            [name, *compare_commits(index, folder), *compare_owners(index, folder, given.sample)]
        )
    header = ["Repository", "Commits", "Missed or extra", "Lines differ", "Contents lacking"]
    print_table("History against git", [*header, "Files blamed", "Same main owner"], rows)


if __name__ == "__main__":
    main()
