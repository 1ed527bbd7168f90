"""An earlier version of a project, to compare today's with."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sourcette.core.decoding import decode, path_text
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.units import counted
from sourcette.rules.version import Earlier, Version
from sourcette.stages.history.git import Repository, find_repository
from sourcette.stages.history.inputs import read_inputs
from sourcette.stages.history.objects import read_blobs
from sourcette.stages.trends.revision_index import RevisionIndex
from sourcette.store.projects import project_settings


def repository_of(now: Version) -> Repository:
    repository = find_repository(now.project.root)
    if repository is None or repository.head is None:
        raise SourcetteError(
            f"--since needs git's history, and git finds no commit in {now.project.root}; "
            "if there should be one, `git fsck` says what is wrong"
        )
    return repository


def branch_point(repository: Repository, revision: str) -> str:
    """Return the commit at which HEAD left `revision`, so that only its own work is compared."""
    remedy = "name a branch, a tag or a commit"
    if read_inputs(repository).is_shallow:
        remedy = "this clone is shallow, so fetch its history first (`git fetch --unshallow`)"
    commit = repository.resolve(revision)
    if commit is None:
        if revision and repository.resolve(f"origin/{revision}"):  # As in most CI checkouts.
            remedy = f"did you mean 'origin/{revision}'?"
        raise SourcetteError(f"git knows no revision {revision!r} in {repository.root}; {remedy}")
    base = repository.merge_base(commit, repository.head or "")
    if base is None:
        raise SourcetteError(f"{revision!r} and HEAD have no commit in common; {remedy}")
    return base


@contextmanager
def earlier_version(
    now: Version, repository: Repository, commit: str, stages: Collection[str]
) -> Iterator[Earlier]:
    settings = project_settings(now.db, now.project)
    with RevisionIndex(now.db, now.project, settings, repository) as past:
        past.move_to(commit)
        if "graph" in stages:
            past.build_graph()
        if past.missing:
            now.index.reporter.notice(
                f"git lacks {counted(len(past.missing), 'file')} of commit {commit[:10]}, such as "
                f"{past.missing[0]}; they count as new"
            )
        then = Version(now.index, past.db, past.project)
        renames = _renames(then, now, repository, commit)
        blobs = {renames.get(path, path): blob for path, blob in past.blobs.items()}

        def text_of(path: str) -> str:
            found = read_blobs(repository, [blobs[path]]) if path in blobs else ()
            return "".join(decode(content) for _, content in found)

        yield Earlier(then, renames, text_of)


def _renames(then: Version, now: Version, repository: Repository, commit: str) -> dict[str, str]:
    """Pair the files that went with those that came: as git does, or else by equal content."""
    gone, come = then.files.keys() - now.files.keys(), now.files.keys() - then.files.keys()
    if not gone or not come:
        return {}
    by_content = {digest: path for path, digest in _digests(now, come)}
    renames = {path: by_content[d] for path, d in _digests(then, gone) if d in by_content}
    options = ("-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
    fields = repository.fields("diff-tree", *options, commit, repository.head or "")
    prefix = os.fsencode(repository.prefix)
    for _, *paths in zip(fields, fields, fields, strict=False):  # A status and two paths.
        old, new = (path_text(path.removeprefix(prefix)) for path in paths)
        if old in gone and new in come:
            renames[old] = new
    return renames


def _digests(version: Version, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
    sql = "SELECT digest FROM _entries WHERE id = ? AND size > 0 AND digest IS NOT NULL"
    for path in sorted(paths):
        for (digest,) in version.db.execute(sql, (version.files[path].id,)):
            yield path, digest
