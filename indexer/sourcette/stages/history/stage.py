"""One run of the history stage. If git fails at any point, what was stored before stays."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from sourcette.core.batches import batches, map_on_threads
from sourcette.stages.history import IRREPLACEABLE
from sourcette.stages.history.gaps import incomplete_notice, shallow_notice
from sourcette.stages.history.git import GitError, Repository, find_repository
from sourcette.stages.history.inputs import Inputs, digest_of, read_inputs
from sourcette.stages.history.log import Diff, Header, read_diffs, read_headers
from sourcette.stages.history.recording import Recorder, iso_time
from sourcette.stages.history.spellings import disk_spellings
from sourcette.stages.history.tables import come_or_gone, rewrite_authors, rewrite_files
from sourcette.store.run import Run
from sourcette.store.writer import PURGE_KEY

_COMMITS_AT_ONCE = 1000
_MOST_THREADS = 8


def reset(run: Run) -> None:
    """Delete nothing yet, for git may be unable to give it again.

    The runner forgets which commit was read last. `update` then reads all, and replaces what is
    stored only once that has worked.
    """


def update(run: Run) -> None:
    with run.transaction():
        pseudonyms = _keeps_pseudonyms(run)
        try:
            with _undone_on_failure(run.db):
                _derive(run, _catch_up(run, pseudonyms))
            run.remember("history.problem", None)
        except GitError as error:
            kept = "; what is stored stays" if _has_history(run) else ""
            run.reporter.notice(f"cannot read the history of {run.project.name}: {error}{kept}")
            run.remember("history.problem", str(error))
            run.postpone()
            _derive(run, Recorder(run, pseudonyms=pseudonyms))


def _keeps_pseudonyms(run: Run) -> bool:
    """Apply the `authors` setting. Where it is not set, the project stays as it was."""
    name = run.project.name
    if run.settings.authors == "pseudonyms":
        run.db.execute("DELETE FROM _pseudonymous WHERE project = ? AND NOT is_chosen", (name,))
        sql = "INSERT OR IGNORE INTO _pseudonymous VALUES (?, 1)"
        if run.db.execute(sql, (name,)).rowcount:
            _hide_names(run)
    elif run.settings.authors == "names":
        run.clear("_pseudonymous")
    row = run.db.execute(
        "SELECT is_chosen FROM _pseudonymous WHERE project = ?", (name,)
    ).fetchone()
    if row == (0,) and not run.recall("history.head") and _has_history(run):
        run.reporter.notice(
            f"{name} was first indexed by a release that stored no names, so its authors get "
            'pseudonyms; to see who they are, set `authors = "names"` in sourcette.toml, or run '
            "`sourcette index --authors names`"
        )
    return row is not None


def _has_history(run: Run) -> bool:
    sql = "SELECT 1 FROM history WHERE project = ?"
    return run.db.execute(sql, (run.project.name,)).fetchone() is not None


def _hide_names(run: Run) -> None:
    recorder = Recorder(run, pseudonyms=True)
    recorder.forget_names()
    recorder.hide_mentions()
    _derive(run, recorder)
    run.remember("history.signing", None)
    _erase_traces(run)


def _erase_traces(run: Run) -> None:
    """Have what was deleted leave the full-text index and the file's unused pages too."""
    run.db.execute("INSERT INTO commits_fts (commits_fts) VALUES ('optimize')")
    run.remember(PURGE_KEY, True)


@contextmanager
def _undone_on_failure(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("SAVEPOINT history")
    try:
        yield
    except GitError:
        db.execute("ROLLBACK TO history")
        raise


def _derive(run: Run, recorder: Recorder) -> None:
    if recorder.stale_signatures:
        rewrite_authors(run, recorder)
    stale = recorder.stale_paths
    if run.recall("history.paths") != (revision := run.recall("paths_revision", 0)):
        stale |= come_or_gone(run)
        run.remember("history.paths", revision)
    if stale:
        rewrite_files(run, stale)
    if stale or recorder.stale_signatures:
        run.bump("history_revision")


def _catch_up(run: Run, pseudonyms: bool) -> Recorder:
    """Make the recorded commits those that HEAD leads to."""
    recorder = Recorder(run, pseudonyms=pseudonyms)
    repository = find_repository(run.project.root)
    if repository is None or repository.head is None:
        if repository is not None and _has_history(run) and _holds_objects(repository):
            raise GitError("HEAD names no commit that git can read; `git fsck` says why")
        _forget_all(run)
        return recorder
    inputs = read_inputs(repository)
    recorder.spellings = disk_spellings(run, repository)
    scope = digest_of(inputs.scope, recorder.spellings) if recorder.spellings else inputs.scope
    known = run.recall("history.head") if run.recall("history.scope") == scope else None
    if known is None:
        _forget_all(run)
    signing = digest_of(inputs.mailmap, pseudonyms)
    if known is None:
        new = read_headers(repository, [repository.head], inputs.mailmap)
    elif _needs_survey(run, repository, inputs, signing, pseudonyms):
        new = _survey(run, recorder, read_headers(repository, [repository.head], inputs.mailmap))
    elif known == repository.head:
        new = []
    else:
        recorder.remove(repository.ask("rev-list", f"{repository.head}..{known}", "--").split())
        new = read_headers(repository, [f"{known}..{repository.head}"], inputs.mailmap)
    _record(run, recorder, repository, new)
    if pseudonyms and recorder.stale_signatures and recorder.hide_mentions():
        _erase_traces(run)
    ignored_before = set((run.recall("history.ignored") or "").split())
    if new or inputs.ignored != ignored_before:
        recorder.mark_ignored(inputs.ignored | ignored_before, inputs.ignored)
    state: dict[str, str | bool] = {
        "head": repository.head,
        "scope": scope,
        "signing": signing,
        "head_time": iso_time(recorder.clock_of(repository.head)),
        "packs": inputs.packs,
        "ignored": " ".join(sorted(inputs.ignored)),
        "shallow": inputs.is_shallow,
    }
    for key, value in state.items():
        run.remember(f"history.{key}", value)
    _say_what_is_lacking(run, inputs, is_first=known is None, has_read=bool(new))
    return recorder


def _needs_survey(
    run: Run, repository: Repository, inputs: Inputs, signing: str, pseudonyms: bool
) -> bool:
    """Tell whether it is not enough to look at the commits between the old HEAD and the new."""
    if run.recall("history.signing") != signing:
        return True
    if run.recall("history.packs") != inputs.packs and _incomplete(run):
        return True
    known = run.recall("history.head")
    if known == repository.head:
        return False
    if repository.resolve(known) is None:
        return True
    # If commits go, an author may go with them, whose name subjects then no longer hide.
    return pseudonyms and repository.merge_base(known, "HEAD") != known


def _survey(run: Run, recorder: Recorder, headers: Sequence[Header]) -> list[Header]:
    """Compare every header with what is recorded, and return the commits to be read."""
    sql = "SELECT sha FROM _revisions WHERE id BETWEEN ? AND ?"
    recorded = {sha for (sha,) in run.db.execute(sql, run.project.ids)}
    kept = (recorded & {header.sha for header in headers}) - _incomplete(run)
    recorder.remove(recorded - kept)
    recorder.sign_again(headers)
    return [header for header in headers if header.sha not in kept]


def _record(run: Run, recorder: Recorder, repository: Repository, new: Sequence[Header]) -> None:
    def read(batch: list[Header]) -> tuple[list[Header], dict[str, Diff]]:
        return batch, read_diffs(repository, batch)

    threads, done = min(run.settings.workers, _MOST_THREADS), 0
    with closing(map_on_threads(read, batches(new, max_items=_COMMITS_AT_ONCE), threads)) as found:
        for batch, diffs in found:
            recorder.add(batch, diffs, keep_empty=not repository.prefix)
            done += len(batch)
            run.progress("history", done, len(new))


def _incomplete(run: Run) -> set[str]:
    sql = "SELECT sha FROM _revisions WHERE incomplete AND id BETWEEN ? AND ?"
    return {sha for (sha,) in run.db.execute(sql, run.project.ids)}


def _holds_objects(repository: Repository) -> bool:
    """Tell a repository that was damaged from one that was just made."""
    counts = dict(line.split(": ", 1) for line in repository.ask("count-objects", "-v").split("\n"))
    return any(counts.get(kind, "0") != "0" for kind in ("count", "packs", "garbage", "alternate"))


def _forget_all(run: Run) -> None:
    run.clear(*IRREPLACEABLE)
    for key in ("head", "scope", "ignored", "shallow"):
        run.remember(f"history.{key}", None)
    run.bump("history_revision")


def _say_what_is_lacking(run: Run, inputs: Inputs, *, is_first: bool, has_read: bool) -> None:
    name = run.project.name
    for problem in inputs.problems:
        run.reporter.notice(f"the history of {name} is read without {problem}")
    if is_first and inputs.is_shallow:
        run.reporter.notice(shallow_notice(name))
    count = len(_incomplete(run))
    if has_read and count and (is_first or count != run.recall("history.incomplete")):
        run.reporter.notice(incomplete_notice(name, count))
    run.remember("history.incomplete", count)
