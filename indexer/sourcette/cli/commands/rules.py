"""`sourcette check` and `sourcette digest`."""

import functools
import os
import sys
import zlib
from pathlib import Path
from typing import Any

import click

from sourcette.cli.options import Command, db_option, lists_rows, no_sync_option, project_option
from sourcette.cli.output import print_table, say
from sourcette.cli.paths import project_here
from sourcette.core.environment import INDEX_VARIABLE
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import cache_folder
from sourcette.core.settings import FILE_NAME
from sourcette.core.strings.units import counted
from sourcette.index import Index
from sourcette.queries.readiness import stored_projects
from sourcette.rules.checking import accept, check, violations_table
from sourcette.rules.formats import FORMATS, summary
from sourcette.rules.reading import read_rules


def _chooses_projects(command: Command) -> Command:
    """Add the options that say which projects are meant, and pass `indexes` and `project`."""

    @project_option
    @click.option("--all", "everything", is_flag=True, help="Every project of the index.")
    @click.option("--registered", is_flag=True, help="Every repository in the registry.")
    @db_option
    @no_sync_option
    @functools.wraps(command)
    def with_indexes(
        project: str | None,
        everything: bool,
        registered: bool,
        db: str | None,
        no_sync: bool,
        **options: Any,
    ) -> Any:
        if sum([project is not None, everything, registered]) > 1:
            raise click.UsageError("give only one of --project, --all and --registered")
        if registered:
            from sourcette.registered import Registered

            indexes = Registered(db, auto_sync=not no_sync).indexes()
        else:
            index = Index(db, auto_sync=not no_sync)
            if not everything and project is None:
                is_named = bool(db or os.environ.get(INDEX_VARIABLE))
                index, project = _project_here(index, is_named)
            indexes = [index]
        return command(indexes=indexes, project=project, **options)

    return with_indexes


@click.command()
@click.option("--since", metavar="REV", help="Fail only on what was added since this revision.")
@click.option("--accept", "accepts", is_flag=True, help="Write today's violations to the baseline.")
@click.option("--suggest", is_flag=True, help="Print rules that the code nearly keeps already.")
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    default="text",
    help="How to print the violations. Default: text.",
)
@lists_rows
@_chooses_projects
def check_command(
    indexes: list[Index],
    since: str | None,
    accepts: bool,
    suggest: bool,
    form: str,
    project: str | None,
    style: str | None,
) -> int:
    """Apply the rules in sourcette.toml. Exit 0 if they are kept, 1 if not, and 2 on an error.

    Inside a project it checks that one, and elsewhere every project of the index that has rules.
    A checkout that has no index gets one, with only what the rules need.
    """
    if sum([since is not None, accepts, suggest]) > 1:
        raise click.UsageError("give only one of --since, --accept and --suggest")
    if style and form != "text":
        raise click.UsageError(f"give either --{style} or --format")
    if suggest:
        return _suggest(indexes, project)
    if accepts:
        for path, count in accept(indexes, project).items():
            say(f"accepted {counted(count, 'violation')} in {path}")
        return 0
    verdicts = check(indexes, project, since)
    if style:
        print_table(violations_table(verdicts), style)
    else:
        sys.stdout.write(FORMATS[form](verdicts))
    broken = any(verdict.violations for verdict in verdicts)
    if not style and form == "text" and (broken or sys.stderr.isatty()):
        sys.stdout.flush()
        say(summary(verdicts))
    return 1 if broken else 0


def _suggest(indexes: list[Index], project: str | None) -> int:
    from sourcette.rules.suggesting import suggest

    if rules := suggest(indexes, project):
        sys.stdout.write(rules)
        say(f"Add those that you want to {FILE_NAME}; --accept then lets today's violations pass.")
    else:
        say("no rule that could be proposed is nearly kept")
    return 0


@click.command()
@click.option(
    "--since", metavar="WHEN", default="7d", help="An age (7d, the default), a date or a revision."
)
@click.option("--by-clock", is_flag=True, help="Count an age from now, not from the newest commit.")
@click.option("--url", metavar="ADDRESS", help="Link to the pages of the index served here.")
@lists_rows
@_chooses_projects
def digest_command(
    indexes: list[Index],
    since: str,
    by_clock: bool,
    url: str | None,
    project: str | None,
    style: str | None,
) -> int:
    """Print what got worse and what got better, as a short Markdown message.

    Since a revision, it adds the tests to run and whom to ask for a review. Nothing is sent.
    """
    from sourcette.rules.digest.gathering import changes_table, digest
    from sourcette.rules.digest.message import as_markdown, checked_address

    url = checked_address(url)
    digests = digest(indexes, since, project, by_clock=by_clock)
    if style:
        table = changes_table(digests)
        print_table(table, style)
        for notice in table.notices:
            indexes[0].reporter.notice(notice)
    else:
        sys.stdout.write(as_markdown(digests, url))
    return 2 if any(each.error for each in digests) else 0


def _project_here(index: Index, is_named: bool) -> tuple[Index, str | None]:
    """Choose the project around the working directory, and index it if no index has it."""
    has_projects = bool(stored_projects(index.location))
    if has_projects and (project := project_here(index)):
        return index, project
    root = _checkout_here()
    if has_projects and is_named and root and read_rules(str(root)):
        raise SourcetteError(
            f"{root} has rules, but is not in {index.location}; add it with `sourcette index`, "
            "or choose the projects there with --project or --all"
        )
    if has_projects and (is_named or root is None or not (root / FILE_NAME).is_file()):
        return index, None
    if root is None or not index.auto_sync:
        raise SourcetteError(
            f"no index at {index.location}; run this in a checkout, or name an index with --db"
        )
    if not is_named:
        # In the cache, so that a commit hook leaves nothing in the checkout and is quick next time.
        name = f"{zlib.crc32(os.fsencode(root)):08x}.db"
        index = Index(os.path.join(cache_folder(), "checkouts", name))
    [run] = index.sync(root, only="files", wait=True)
    return index, run.project


def _checkout_here() -> Path | None:
    """Return the nearest folder that has settings, or is the top of a repository."""
    here = Path.cwd()
    marked = (
        f for f in (here, *here.parents) if (f / FILE_NAME).is_file() or (f / ".git").exists()
    )
    return next(marked, None)
