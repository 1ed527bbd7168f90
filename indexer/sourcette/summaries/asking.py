"""Choosing what to send to a model, saying how much that is, and sending it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.strings.units import counted, readable_size
from sourcette.store.connection import Reading
from sourcette.store.sources import Sources
from sourcette.store.summaries import Summary
from sourcette.summaries.model import Model, NoAnswer
from sourcette.summaries.project import ProjectSummaries
from sourcette.summaries.prompts import MAX_SOURCE_BYTES, community_prompt, file_prompt
from sourcette.summaries.subjects import Community, File, definitions

_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class _Question:
    kind: str
    subject: str
    digest: bytes | None
    prompt: Callable[[], str]


def ask_model(
    model: Model, parts: list[ProjectSummaries], dry_run: bool, reporter: Reporter
) -> None:
    """Have `model` summarise each subject that has no current summary of its writing."""
    plan = [(part, _files_to_send(part, model.id)) for part in parts]
    files = [file for _, due in plan for file in due]
    communities = sum(len(_communities_to_send(part, model.id)) for part in parts)
    _announce(model, files, communities, dry_run, reporter)
    if not dry_run:
        _send(model, plan, len(files) + communities, reporter)


def _announce(
    model: Model, files: list[File], communities: int, dry_run: bool, reporter: Reporter
) -> None:
    verb = "would send" if dry_run else "sending"
    if files:
        size = sum(min(file.size, MAX_SOURCE_BYTES) for file in files)
        reporter.notice(
            f"{verb} {readable_size(size)} of source from {counted(len(files), 'file')} "
            f"(about {size // 4:,} tokens) to {model.id}"
        )
    if communities:
        listed = counted(communities, "subsystem")
        reporter.notice(f"{verb} the file summaries of {listed} to {model.id}")
    elif not files:
        reporter.notice(f"nothing to send: every summary by {model.id} is up to date")


def _send(
    model: Model, plan: list[tuple[ProjectSummaries, list[File]]], total: int, reporter: Reporter
) -> None:
    done = failed = in_a_row = 0
    for part, due in plan:
        for question in _questions(part, due, model.id):
            reporter.progress("explain", done, total)
            done += 1
            try:
                text = model.summarise(question.prompt())
            except NoAnswer as error:
                failed, in_a_row = failed + 1, in_a_row + 1
                reporter.notice(f"no summary of {question.subject}: {error}")
                if in_a_row == _FAILURES_IN_A_ROW:
                    raise SourcetteError(
                        f"{model.id} failed {in_a_row} times in a row; check it with "
                        f"`llm -m {model.id} hello`, and run again to resume"
                    ) from None
            else:
                in_a_row = 0
                part.save(
                    [Summary(question.kind, question.subject, text, model.id, question.digest)]
                )
    if failed:
        raise SourcetteError(
            f"{model.id} gave no summary of {failed:,} of {done:,}; run again to retry those"
        )


def _files_to_send(part: ProjectSummaries, model: str) -> list[File]:
    due = [file for file in part.files if part.author("file", file.path, file.digest) != model]
    wanted = [file for file in due if file.is_own or file.path in part.paths]
    if passed := len(due) - len(wanted):
        part.reporter.notice(
            f"{part.project.name}: not sending {passed:,} generated or vendored "
            "file(s); name one to send it"
        )
    sendable, missing = [], []
    with Reading(part.index) as db:
        sources = Sources(db, part.index)
        for file in wanted:
            source = part.source(sources, file)
            if source.content is None:
                missing.append(f"{file.path}: {source.missing}")
            elif source.content.strip():
                sendable.append(file)
    if missing:
        problem = f"{part.project.name}: no source for {counted(len(missing), 'file')}"
        if len(missing) == len(wanted) and len(due) == len(part.files):
            raise SourcetteError(f"{problem}; {missing[0]}")
        part.reporter.notice(f"{problem}, such as {missing[0]}")
    return sendable


def _questions(part: ProjectSummaries, files: list[File], model: str) -> Iterator[_Question]:
    for file in files:
        yield _Question("file", file.path, file.digest, partial(_prompt, part, file))
    for found in _communities_to_send(part, model):
        yield _Question("community", found.name, found.digest, partial(community_prompt, found))


def _communities_to_send(part: ProjectSummaries, model: str) -> list[Community]:
    found = part.communities()
    return [c for c in found if part.author("community", c.name, c.digest) != model]


def _prompt(part: ProjectSummaries, file: File) -> str:
    with Reading(part.index) as db:
        source = part.source(Sources(db, part.index), file)
        defined = [name for name, _ in definitions(db, file)]
    if source.content is None:
        raise NoAnswer(source.missing)
    text = decode(source.content[:MAX_SOURCE_BYTES])
    return file_prompt(file.path, text, len(source.content) > MAX_SOURCE_BYTES, defined)
