"""`Index`, the one class through which everything reads and writes an index.

It is thin on purpose: a method documents an answer and hands the work to `queries/` or `sync/`.
Each imports what it needs when it is called, so that importing `Index` loads next to nothing.
"""

from __future__ import annotations

import os

from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.queries.asking import ask, checked_limit, choose_projects
from sourcette.store.connection import Reading, locate_index
from sourcette.store.projects import list_projects
from sourcette.store.selection import FileFilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from contextlib import AbstractContextManager
    from sqlite3 import Connection
    from threading import Event
    from typing import Any

    import polars as pl

    from sourcette.queries.status import IndexStatus
    from sourcette.search.regex.cancel import Cancel
    from sourcette.search.regex.paging import Match, Page
    from sourcette.sync.options import SyncSummary


class Index:
    """One SQLite file that holds any number of projects.

    >>> index = Index("index.db")
    >>> index.sync("path/to/shop")
    >>> index.dependents("shop/money.py")

    Answers are polars frames. `project` is a project's name, or None for all. `limit` is a whole
    number from 0 up, or None for all; where each project has a ranking of its own, it holds for
    each. A problem that you can fix raises `SourcetteError`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        auto_sync: bool = True,
        search_secrets: bool = True,
        reporter: Reporter | None = None,
    ) -> None:
        """Use the index at `path`; by default `SOURCETTE_DB` or the nearest `index.db`.

        With `auto_sync=False`, reads never look at the tree first. With
        `search_secrets=False`, searches leave out files whose names usually mean secrets.
        `reporter` receives notices and progress; by default notices are printed on stderr.
        """
        self.location = locate_index(path)
        self.auto_sync = auto_sync
        self.search_secrets = search_secrets
        self.reporter = reporter or Reporter()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.location!r})"

    def _repr_html_(self) -> str:
        from sourcette.queries.display import index_html

        return index_html(self)

    # Reading

    def connect(
        self, *stages: str, project: str | None = None
    ) -> AbstractContextManager[Connection]:
        """Return a context with a read-only `sqlite3` connection that sees one state throughout.

        The `stages` that you name are first brought up to date, for `project` or for all.

        >>> with index.connect("graph") as db:
        ...     db.execute("SELECT count(*) FROM imports").fetchone()
        """
        from sourcette.queries.connecting import connect

        return connect(self.location, stages if self.auto_sync else (), project, self.reporter)

    def ask(
        self,
        query: Callable[..., Table],
        /,
        *arguments: Any,
        project: str | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> Table:
        """Return the answer of a function of `sourcette.queries`, as a `Table`.

        The methods below are this with `.frame()` added. Front ends call it to do without polars.

        >>> from sourcette.queries.files import languages
        >>> index.ask(languages, limit=3).column("language")
        """
        return ask(self, query, arguments, options, project, limit)

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> pl.DataFrame:
        """Return the result of a read-only SQL query on what is stored.

        >>> index.sql("SELECT path FROM files WHERE lines > ?", [1000])
        """
        from sourcette.queries.sql import run_sql

        with self.connect() as db:
            return run_sql(db, query, parameters)

    def status(self) -> IndexStatus:
        """Return the index's place and size, who is writing or watching, and each project's state.

        It never looks at the trees.

        >>> index.status().projects[0].stages["graph"]
        """
        from sourcette.queries.status import index_status

        with Reading(self.location) as db:
            return index_status(db, self.location)

    # Writing

    def sync(
        self,
        *folders: str | os.PathLike[str],
        name: str | None = None,
        rebuild: bool = False,
        max_depth: int | None = None,
        max_entries: int | None = None,
        only: str | Sequence[str] = (),
        skip: str | Sequence[str] | None = None,
        store_source: bool | None = None,
        authors: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        trigger: str = "manual",
        wait: bool = False,
        stop: Event | None = None,
        check: bool = True,
    ) -> list[SyncSummary]:
        """Index `folders`, or refresh every project, as `sourcette index` does.

        A project that fails does not stop the others. Afterwards its error is raised, or
        with `check=False` left in its summary. Setting `stop` from another thread acts like
        Ctrl-C: finished work is kept, and `KeyboardInterrupt` is raised.

        >>> [summary] = index.sync("path/to/shop", skip="embeddings")
        >>> summary.indexed_files
        """
        from sourcette.sync.requests import SyncRequest, raise_failures, sync_targets

        targets = sync_targets([os.fspath(folder) for folder in folders], name)
        request = SyncRequest(
            rebuild=rebuild,
            max_depth=max_depth,
            max_entries=max_entries,
            only=only,
            skip=skip,
            store_source=store_source,
            authors=authors,
            jobs=jobs,
            scheduler=scheduler,
            trigger=trigger,
            wait=wait,
            stop=stop,
        )
        summaries = request.run(self.location, targets, self.reporter)
        if check:
            raise_failures(summaries)
        return summaries

    def add(self, *folders: str | os.PathLike[str]) -> None:
        """Make `folders` projects of the index, and leave the indexing to `sync` or `watch`.

        With no folders, and no project yet, the working directory is added.
        """
        from sourcette.sync.batch import enrol_folders

        enrol_folders(self.location, [os.fspath(folder) for folder in folders], self.reporter)

    def watch(
        self,
        *folders: str | os.PathLike[str],
        on_sync: Callable[[SyncSummary], None] | None = None,
        stop: Event | None = None,
    ) -> None:
        """Add `folders`, then keep every project fresh until `stop` is set or `stop_watcher` asks.

        `on_sync` is called after each run. Raises `BusyError` if the index has a watcher already.

        >>> stop = threading.Event()
        >>> threading.Thread(target=index.watch, kwargs={"stop": stop}).start()
        >>> stop.set()
        """
        from sourcette.sync.watch.control import watch

        paths = [os.fspath(folder) for folder in folders]
        watch(self.location, paths, self.reporter, on_sync, stop)

    def stop_watcher(self) -> bool:
        """End the index's watcher, whichever process runs it. Return whether there was one."""
        from sourcette.sync.watch.control import stop_watcher

        return stop_watcher(self.location)

    def forget(self, name: str) -> None:
        """Drop a project from the index. Its folder is not touched."""
        from sourcette.sync.requests import forget_project

        forget_project(self.location, name)

    # Files

    def files(
        self,
        *,
        project: str | None = None,
        directory: str | None = None,
        extension: str | None = None,
        language: str | None = None,
        contains: str | None = None,
        community: str | None = None,
        kind: str | None = "file",
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return files in order of project and path. `kind=None` adds directories.

        `directory` includes all below it, and `contains` is any part of the path.

        >>> index.files(directory="shop", language="python")
        """
        from sourcette.queries.files import files

        chosen = FileFilter(project, directory, extension, language, contains, community)
        return self.ask(files, chosen, kind, project=project, limit=limit).frame()

    def file(self, path: str, *, project: str | None = None) -> dict[str, Any]:
        """Return the row of `files` for one file or directory."""
        from sourcette.queries.files import entry

        with self.connect("files", "graph", "analysis", project=project) as db:
            return entry(db, list_projects(db, project), path)

    def source(self, path: str, *, project: str | None = None) -> str:
        """Return an indexed file's text, from its folder or as stored. Never a secret's."""
        from sourcette.queries.files import source_text

        with self.connect("files", project=project) as db:
            return source_text(db, list_projects(db, project), path, self.location)

    # Regex search

    def grep(
        self, pattern: str | Sequence[str], *, limit: int | None = None, **options: Any
    ) -> pl.DataFrame:
        """Return the lines that ripgrep matches: project, path, line, text; in that order.

        `options` choose files, as in `files` (`project`, `directory`, `extension`, `language`,
        `contains`, `community`) or by `dependents_of`; and stand for ripgrep's flags:
        `ignore_case`, `smart_case`, `fixed`, `word`, `whole_line`, `multiline`, `hidden`, and
        the lists `glob`, `type` and `type_not`.

        >>> index.grep("todo|fixme", ignore_case=True, glob=["!tests/**"])
        """
        from sourcette.queries.searches.grep import match_lines

        return match_lines(self, pattern, options, limit)

    def grep_page(
        self,
        pattern: str | Sequence[str] | None = None,
        *,
        cursor: str | None = None,
        page_size: int = 50,
        context: int = 0,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        **options: Any,
    ) -> Page:
        """Return one page of `grep`'s matches, with `next` as the `cursor` for the following one.

        A cursor carries the whole search. With a `timeout` in seconds the page does not wait for
        the total, and may come back short with `timed_out` set.

        >>> page = index.grep_page("TODO", page_size=20)
        >>> following = index.grep_page(cursor=page.next) if page.next else None
        """
        from sourcette.queries.searches.grep import page_at, starting_cursor

        start = starting_cursor(pattern, options, cursor, page_size, context)
        return page_at(self, start, timeout, cancel)

    def iter_grep(self, pattern: str | Sequence[str], **options: Any) -> Iterator[Match]:
        """Yield `grep`'s matches as they are found. It also takes `context`."""
        from sourcette.queries.searches.grep import each_match, starting_cursor

        context = options.pop("context", 0)
        return each_match(self, starting_cursor(pattern, options, None, 10_000, context))

    def grep_counts(
        self,
        pattern: str | Sequence[str],
        *,
        limit: int | None = None,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        **options: Any,
    ) -> pl.DataFrame:
        """Return the files with matches: project, path, count, language, top_directory, community.

        Raises `TimeoutError` after `timeout` seconds.
        """
        from sourcette.queries.searches.grep import counts_by_file

        limit = checked_limit(limit)
        return counts_by_file(self, pattern, options, timeout, cancel).head(limit).frame()

    # Ranked search

    def find(
        self,
        query: str,
        *,
        limit: int | None = 10,
        project: str | None = None,
        directory: str | None = None,
        extension: str | None = None,
        language: str | None = None,
        contains: str | None = None,
        community: str | None = None,
        definitions: bool = False,
    ) -> pl.DataFrame:
        """Return the files, or else the `definitions`, that best answer a question, name or path.

        Columns: project, path, score (at most 1), the line and text that best explain the hit
        (null if none does), the file's summary, and the definition that holds that line, with its
        kind, start_line and end_line. Any text will do. Filters are those of `files`.

        >>> index.find("where are failed payments retried", limit=5)
        """
        from sourcette.queries.searches.ranked import find

        chosen = FileFilter(project, directory, extension, language, contains, community)
        found = self.ask(find, query, chosen, definitions=definitions, project=project, limit=limit)
        return found.frame()

    def symbols(
        self,
        text: str,
        *,
        exact: bool = False,
        regex: bool = False,
        kind: str | None = None,
        project: str | None = None,
        limit: int | None = 30,
        per_project: int | None = 20,
        directory: str | None = None,
        extension: str | None = None,
        language: str | None = None,
        contains: str | None = None,
        community: str | None = None,
    ) -> pl.DataFrame:
        """Return the definitions whose name or qualified name holds `text`, best first.

        Letter case is ignored, `%` stands for any run of characters and `_` for any one. With
        `exact`, it is the whole name as written; with `regex`, a regular expression. A package
        may come first, as in `caddy.Run`. Filters are those of `files`.

        Columns: project, name, qualified_name, kind, path, line, signature, match (exact,
        prefix, substring or qualified), katz, digest (the same for copies), places (project,
        path and line of this definition and its copies), and more (results were cut).

        >>> index.symbols("format_%", kind="function")
        """
        from sourcette.queries.searches.ranked import symbols

        options = {"exact": exact, "regex": regex, "kind": kind, "per_project": per_project}
        chosen = FileFilter(project, directory, extension, language, contains, community)
        return self.ask(symbols, text, chosen, project=project, limit=limit, **options).frame()

    def embeddings(
        self, *, project: str | None = None, content: bool = False, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the vector of each file's path, in order of project and path.

        With `content`, each is blended with the vectors of the file's definitions.

        Columns: project, path, model, vector. `frame["vector"].to_numpy()` is the matrix.
        """
        from sourcette.search.embeddings.vectors import vector_frame
        from sourcette.store.cache import snapshot_of

        limit = checked_limit(limit)
        with self.connect("embeddings", project=project) as db:
            names = [owner.name for owner in list_projects(db, project)]
            vectors = vector_frame(snapshot_of(db, self.location), names, content=content)
        return vectors.slice(0, limit)

    def similar(
        self, path: str, *, project: str | None = None, limit: int | None = 10
    ) -> pl.DataFrame:
        """Return the files of the same project whose content is nearest in meaning to `path`.

        Columns: project, path, score (the cosine). It is empty if the file has no vector.
        """
        from sourcette.queries.searches.ranked import similar

        return self.ask(similar, path, project=project, limit=limit).frame()

    # The code graph

    def definition(
        self, place: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return where the names at `path:line` or `path:line:col` are defined.

        Columns: project, path, line, end_line, kind, name (as written at `place`),
        qualified_name, signature, certain.
        """
        from sourcette.queries.graph.references import definition

        return self.ask(definition, place, project=project, limit=limit).frame()

    def refs(
        self, name: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return every use of `function`, `Class.method`, `path::name` or `path:line[:col]`.

        Columns: project, path, line, col, name (as written), kind, certain, source (the
        definition that holds the use), target, target_path, is_test, text. Possible uses are last.
        """
        from sourcette.queries.graph.references import refs

        return self.ask(refs, name, project=project, limit=limit).frame()

    def callers(
        self,
        name: str,
        *,
        possible: bool = False,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return what calls a definition, named as for `refs`, also through an interface.

        Columns: project, path, line (of each caller's first call), caller, callee, callee_path,
        callee_line, certain, indirect. `possible` adds the calls on receivers of unknown type.
        """
        from sourcette.queries.graph.calls import callers

        return self.ask(callers, name, possible, project=project, limit=limit).frame()

    def callees(
        self,
        name: str,
        *,
        possible: bool = False,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return the project's own definitions that one calls, with the columns of `callers`."""
        from sourcette.queries.graph.calls import callees

        return self.ask(callees, name, possible, project=project, limit=limit).frame()

    def implementations(
        self, name: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the types that extend or implement a type, or the methods that override one.

        Columns: project, path, line, kind, qualified_name, parent (what it extends or overrides
        itself), depth, is_test. The nearest come first.
        """
        from sourcette.queries.graph.inheritance import implementations

        return self.ask(implementations, name, project=project, limit=limit).frame()

    def deps(
        self, path: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the files and packages that a file uses, or that a folder does outside itself.

        Columns: project, source, target, external, line, target_project, type_only, deferred,
        refs (how many references; null for a package).
        """
        from sourcette.queries.graph.dependencies import deps

        return self.ask(deps, path, project=project, limit=limit).frame()

    def dependents(
        self, target: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the uses of a file, folder or package, with the columns of `deps`.

        `project` says where `target` is. Other projects' imports of a package that holds it
        are included.
        """
        from sourcette.queries.graph.dependencies import dependents

        return self.ask(dependents, target, project=project, limit=limit).frame()

    def path(self, source: str, target: str, *, project: str | None = None) -> pl.DataFrame:
        """Return a shortest chain of uses from one file or folder to another, if there is one.

        Each row is a step, with the columns of `deps`.
        """
        from sourcette.queries.graph.dependencies import shortest_chain

        return self.ask(shortest_chain, source, target, project=project).frame()

    def cycles(
        self,
        *,
        type_only: bool = True,
        deferred: bool = True,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return the groups of files that all depend on one another, largest first.

        Columns: project, cycle, size, paths, example (one short loop), breaks (every line that
        must go to leave no loop, each with source, target, line, type_only and deferred),
        run_time_size (how many of the files are in a cycle without the type-only uses).
        `type_only=False` and `deferred=False` leave such uses out. `limit` holds for each project.
        """
        from sourcette.queries.graph.cycles import cycles

        return self.ask(cycles, type_only, deferred, project=project, limit=limit).frame()

    def impact(
        self,
        *paths: str,
        since: str | None = None,
        depth: int | None = None,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return what a change can reach, in any project: what changes, then the likeliest.

        A path is a file, a folder or `path::name`. `since` adds the definitions that differ from
        that git revision. `depth` is the most steps from file to file. `project` says where the
        change is. Columns: project, path, distance (0 for a changed file), via (what it
        depends on), is_test (a test to run), score (at most 1), reason, is_likely (for a test:
        it is likely to matter, and not merely within reach).
        """
        from sourcette.queries.impact import impact

        return self.ask(impact, paths, since, depth, project=project, limit=limit).frame()

    # Analysis

    def graph(self, project: str | None = None, *, external: bool = False) -> Any:
        """Return a directed `igraph.Graph` of files and their uses; `external` adds packages.

        Vertices have name (the path, or `project:path` if there are several projects), project,
        path, kind, language, lines, community, color, katz, pagerank, x and y. Edges have line,
        type_only, deferred and refs.
        """
        from sourcette.queries.graph.file_graph import file_graph

        with self.connect("graph", "analysis", project=project) as db:
            return file_graph(db, choose_projects(db, project, ["graph"], self.reporter), external)

    def communities(
        self,
        resolution: float | None = None,
        *,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return the communities of both levels, the top level and the largest first.

        Columns: project, id, name, parent, size, color, terms, x, y. With a `resolution`, Leiden
        is run again for the top level only: 1.0 gives the stored split, and more a finer one.
        """
        from sourcette.queries.graph.communities import communities

        return self.ask(communities, resolution, project=project, limit=limit).frame()

    def memberships(
        self,
        resolution: float | None = None,
        *,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return each file's communities, as stored or at another `resolution`, and its place.

        Columns: project, path, community, subcommunity, color, x, y. Only the project's own
        code is in a community.
        """
        from sourcette.queries.graph.communities import memberships

        return self.ask(memberships, resolution, project=project, limit=limit).frame()

    def community_edges(
        self, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return how many uses lead from one community to another of the same level.

        Columns: project, source, target, imports (the number of such uses), top (whether that is
        the top level).
        """
        from sourcette.queries.graph.communities import community_edges

        return self.ask(community_edges, project=project, limit=limit).frame()

    def reading_order(
        self, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the files that a newcomer should read first, at most 50 for each project.

        Columns: project, position, path, community, reason.
        """
        from sourcette.queries.graph.communities import reading_order

        return self.ask(reading_order, project=project, limit=limit).frame()

    def duplicates(
        self, similarity: float = 0.8, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return groups of source files that have at least this share of their code in common.

        Columns: project, path, other, similarity (an estimate), lines (of code, in the shorter),
        group, size (its files). A group of n files has n - 1 rows. `limit` holds for each project.
        """
        from sourcette.queries.findings.duplicates import duplicates

        return self.ask(duplicates, similarity, project=project, limit=limit).frame()

    def routes(
        self, pattern: str | None = None, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the HTTP routes: all, or those whose route or handler contains `pattern`.

        Columns: project, method, route, complete (false if the code leaves a part open, which is
        then written as `…`), path, line, framework, handler_name, handler_path, handler_line.
        """
        from sourcette.queries.graph.routes import routes

        return self.ask(routes, pattern, project=project, limit=limit).frame()

    def unreferenced(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return definitions that nothing in their project refers to, in order of path and line.

        Columns: project, path, line, kind, name, qualified_name, lines, confirmed (the name occurs
        nowhere else in the source; false where there is no source to read). `limit` holds for
        each project.
        """
        from sourcette.queries.findings.unreferenced import unreferenced

        return self.ask(unreferenced, project=project, limit=limit).frame()

    def untested(
        self, *, indirect: bool = False, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the source files that no test reaches, the largest and most used first.

        Columns: project, path, lines, users, reached, community. `indirect` adds the files that
        are `reached` only through others. `limit` holds for each project.
        """
        from sourcette.queries.findings.untested import untested

        return self.ask(untested, indirect, project=project, limit=limit).frame()

    # Packages

    def packages(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return what each manifest declares, and what is known of its use.

        Columns: project, package, ecosystem, manifest, line, version, scope, importers, usage,
        reason. `limit` holds for each project.
        """
        from sourcette.queries.findings.packages import declared_packages

        return self.ask(declared_packages, project=project, limit=limit).frame()

    def undeclared(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return the packages that are imported but missing from the governing manifest.

        Columns: project, package, ecosystem, importers, only_in_tests, path, line, manifest.
        `limit` holds for each project.
        """
        from sourcette.queries.findings.packages import undeclared_packages

        return self.ask(undeclared_packages, project=project, limit=limit).frame()

    def unimported(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return the declared packages that no code imports and no script or setting names.

        Columns: project, package, ecosystem, manifest, line, version, development. `limit` holds
        for each project.
        """
        from sourcette.queries.findings.packages import unimported_packages

        return self.ask(unimported_packages, project=project, limit=limit).frame()

    # History

    def hotspots(
        self,
        path: str | None = None,
        *,
        since: str | None = None,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return the source files where recent change meets complexity: all, or those of a folder.

        Columns: project, path, score (1 at the top), commits, authors, lines, pagerank,
        last_change, community, recent_commits and fixes (of the last year), complexity, functions
        (the most complex). `since` is an age such as "90d", a date or a git revision; every count
        is then of that period. `limit` holds for each project.
        """
        from sourcette.queries.past.hotspots import hotspots

        return self.ask(hotspots, path, since=since, project=project, limit=limit).frame()

    def co_changes(
        self, path: str | None = None, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the files that change together with `path`, or each such pair once.

        Columns: project, path, other, commits, share (of the commits of `path`), linked (whether
        one uses the other). `limit` holds for each project.
        """
        from sourcette.queries.past.hotspots import co_changes

        return self.ask(co_changes, path, project=project, limit=limit).frame()

    def owners(
        self,
        path: str | None = None,
        *,
        community: str | None = None,
        by: str | None = None,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return who wrote a file, a folder, a community or the project, and whom to ask about it.

        Columns: project, path, author, share, lines, files, recent_commits, last_commit, is_active,
        ask (1 for the first person to ask). With `by` ("project", "folder", "community" or "file")
        there is a row for each such part instead, with its main owner and its truck factor.
        """
        from sourcette.queries.past.people import knowledge, owners

        if by:
            return self.ask(knowledge, by, path, community, project=project, limit=limit).frame()
        return self.ask(owners, path, community, project=project, limit=limit).frame()

    def log(
        self,
        path: str | None = None,
        *,
        author: str | None = None,
        since: str | None = None,
        text: str | None = None,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return commits, newest first: all, or those of a folder, or a file's through its renames.

        Columns: project, sha, time, author, subject, is_fix, is_bulk, and the files, added and
        deleted at or below `path`. `text` is words that the subject must have.
        """
        from sourcette.queries.past.history import log

        options = {"author": author, "since": since, "text": text}
        return self.ask(log, path, project=project, limit=limit, **options).frame()

    def trends(
        self,
        scope: str | None = ".",
        *,
        measure: str | None = None,
        since: str | None = None,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return measures through time, oldest first: project, time, sha, scope, measure, value.

        `scope` is "." for the whole project, one of its main folders, or None for all of these.
        """
        from sourcette.queries.past.trends import trends

        options = {"measure": measure, "since": since}
        return self.ask(trends, scope, project=project, limit=limit, **options).frame()

    # Rules

    def check(self, *, since: str | None = None, project: str | None = None) -> pl.DataFrame:
        """Return what breaks the rules in `sourcette.toml`: rule, project, path, line, message.

        What the baseline accepts is left out, and with `since`, what that revision had already.
        Where the check could pass by accident, as with no rules or a partial index, it raises.
        """
        from sourcette.rules.checking import check, violations_table

        return violations_table(check([self], project, since)).frame()

    def digest(self, since: str = "7d", *, project: str | None = None) -> pl.DataFrame:
        """Return what has changed since an age, a date or a revision; what matters most first.

        Columns: project, section (worse, news, better or review), kind, path, line, message.
        """
        from sourcette.rules.digest.gathering import changes_table, digest

        table = changes_table(digest([self], since, project))
        for notice in table.notices:
            self.reporter.notice(notice)
        return table.frame()

    # Exchange and summaries

    def export(
        self, format: str, output: str | os.PathLike[str], *, project: str | None = None
    ) -> None:
        """Write the index to `output` in another format, replacing what is there.

        `file-index-json`, `graph-json` and `graph-html` hold one project, so with several,
        name one. `graphml` and `parquet` (a folder) hold them all unless you do.

        >>> index.export("graphml", "shop.graphml")
        """
        from sourcette.exchange.exporting import export, stages_shown

        with self.connect(*stages_shown(format), project=project) as db:
            export(db, self.location, format, os.fspath(output), project, self.reporter)

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        name: str | None = None,
        root: str | os.PathLike[str] | None = None,
        check: bool = True,
    ) -> list[SyncSummary]:
        """Make a project from another tool's file, and return a summary of each project made.

        `root` attaches the source. In a registry, a repository that fails does not stop the
        others. Afterwards its error is raised, or with `check=False` left in its summary.
        """
        from sourcette.exchange.importing import import_file
        from sourcette.sync.requests import raise_failures

        folder = None if root is None else os.fspath(root)
        summaries = import_file(self.location, os.fspath(path), name, folder, self.reporter)
        if check:
            raise_failures(summaries)
        return summaries

    def explain(
        self,
        *paths: str,
        project: str | None = None,
        model: str | None = None,
        rebuild: bool = False,
        dry_run: bool = False,
    ) -> pl.DataFrame:
        """Summarise files and communities, and return the summaries of all those asked for.

        Columns: project, kind (`file` or `community`), subject, semantic_summary, model.
        `paths` are files or folders; with none, all. Summaries are extracted from comments and
        definitions, unless `model` names one of the `llm` library, which is then sent source.
        Only what has changed is redone, unless `rebuild` is set. `dry_run` says how much there
        is to do, and sends and writes nothing.
        """
        from sourcette.summaries.explaining import COLUMNS, Request, explain

        with self.connect("graph", "analysis", "ranking", project=project):
            request = Request(paths, project, model, rebuild, dry_run)
        rows = explain(self.location, request, self.reporter)
        return Table(dict.fromkeys(COLUMNS, str), rows).frame()
