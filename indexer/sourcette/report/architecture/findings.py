"""The opening sentences of the architecture report, each made from frames of `Architecture`."""

from collections.abc import Iterator

import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.report.display.prose import agreeing, chain, code, listing, percent, say, strong
from sourcette.report.scope import Row, Scope

_FOLDERS_ARE_PACKAGES = (".go", ".java", ".kt", ".scala", ".cs", ".swift")


def cohesion(subsystems: pl.DataFrame, uses: pl.DataFrame) -> Markup:
    """Say how many subsystems there are, and how much of the dependence stays inside them."""
    uses = uses.drop_nulls(["source_community", "target_community"])
    count, total = subsystems.height, uses.height
    sentence = say("There {} {}.", agreeing(count, "is", "are"), counted(count, "subsystem"))
    if count == 1 or not total:
        return sentence
    inside = uses.filter(pl.col("source_community") == pl.col("target_community")).height
    return say(
        "{} Their files have {} on one another, of which {} stay inside a subsystem.",
        sentence,
        _dependencies(total),
        percent(inside, total),
    )


def dependencies(scope: Scope, links: pl.DataFrame) -> Iterator[Markup]:
    """Name the subsystem that is most depended on, and those that depend on each other."""
    if links.is_empty():
        return
    users = links.group_by("project", "target").agg(pl.col("imports").sum(), subsystems=pl.len())
    foundation = users.sort(-pl.col("imports"), "project", "target").row(0, named=True)
    yield say(
        "The one most depended on is {}, with {} from {}.",
        scope.subsystem(foundation, "target"),
        _dependencies(foundation["imports"]),
        counted(foundation["subsystems"], "other subsystem"),
    )
    reversed_links = links.select("project", source="target", target="source", back="imports")
    pairs = (
        links.join(reversed_links, on=["project", "source", "target"])
        .filter(pl.col("source") < pl.col("target"))
        .sort(-pl.min_horizontal("imports", "back"), "project", "source", "target")
    )
    if pairs.is_empty():
        yield say("No two subsystems were found to depend on each other.")
        return
    worst = pairs.row(0, named=True)
    yield say(
        "{} of subsystems {} on each other{} {} and {}, with {} one way and {:,} the other.",
        counted(pairs.height, "pair"),
        agreeing(pairs.height, "depends", "depend"),
        agreeing(pairs.height, ":", "; the most entangled are"),
        strong(worst["source"]),
        scope.subsystem(worst, "target"),
        _dependencies(worst["imports"]),
        worst["back"],
    )


def folders(scope: Scope, files: pl.DataFrame, shares: pl.DataFrame) -> Iterator[Markup]:
    """Name the folder and the subsystem that agree least with the other way to group files.

    `shares` has the `files` by main folder. That such a one holds several subsystems is no news.
    """
    directly = files.group_by("project", "folder", "community").agg(files=pl.len().cast(int))
    if row := _most_split(directly.sort("community"), "folder", "community"):
        yield say(
            "The most divided folder is {}, whose own files are in {}.",
            scope.with_project(code(f"{row['folder']}/"), row),
            listing(map(strong, row["community"])),
        )
    # A subsystem that fills one folder and those below it is not scattered.
    outermost = pl.col("folder").min().over("project", "community")
    home = pl.when(pl.col("folder").str.starts_with(outermost)).then(outermost).otherwise("folder")
    by_home = shares.with_columns(folder=home).group_by("project", "community", "folder")
    homes = by_home.agg(pl.col("files").sum()).sort("folder")
    if row := _most_split(homes, "community", "folder"):
        names = listing(map(code, row["folder"]))
        yield say("The most scattered subsystem is {}, over {}.", scope.subsystem(row), names)


def _most_split(shares: pl.DataFrame, whole: str, part: str) -> Row | None:
    """Return the `whole` with the most files outside its largest `part`, and its parts."""
    wholes = (
        shares.sort("files", descending=True, maintain_order=True)
        .group_by("project", whole)
        .agg(part, outside=pl.col("files").sum() - pl.col("files").max())
        .filter(pl.col("outside") > 1)
        .sort(-pl.col("outside"), "project", whole)
    )
    return wholes.row(0, named=True) if wholes.height else None


def cycles(scope: Scope, found: pl.DataFrame, cuts: pl.DataFrame) -> Iterator[Markup]:
    """Say how many cycles there are, and what breaks the largest."""
    if found.is_empty():
        yield say("No dependency cycle was found at run time.")
        return
    count, largest = found.height, found.row(0, named=True)
    is_whole_loop = len(largest["example"]) > largest["size"]
    yield say(
        "There {} {} at run time. {} has {}{} {}.",
        agreeing(count, "is", "are"),
        counted(count, "dependency cycle"),
        scope.with_project(say(agreeing(count, "It", "The largest")), largest),
        counted(largest["size"], "file"),
        ":" if is_whole_loop else ", in loops such as",
        chain(largest["example"]),
    )
    lines = cuts.filter(project=largest["project"], cycle=largest["cycle"])
    if lines.height:
        yield _remedy(lines)
    if local := sum(map(_is_in_one_package, found["paths"].to_list())):
        some = f"{local:,} of the cycles {agreeing(local, 'lies', 'lie')}"
        yield say(
            "{} within one folder, whose files the language lets use one another freely.",
            agreeing(count, "It lies", "Each cycle lies") if local == count else some,
        )


def _is_in_one_package(paths: list[str]) -> bool:
    folders = {path.rpartition("/")[0] for path in paths}
    return len(folders) == 1 and paths[0].endswith(_FOLDERS_ARE_PACKAGES)


def type_cycles(at_run_time: pl.DataFrame, with_types: pl.DataFrame) -> Iterator[Markup]:
    """Say how many more files are in cycles for the type checker alone."""
    fewer, more = sum(at_run_time["size"]), sum(with_types["size"])
    if more > fewer:
        yield say(
            "Counting uses that are only for types too, {} are in cycles{}.",
            counted(more, "file"),
            f", and not {fewer:,}" if fewer else "",
        )


def routes(scope: Scope, found: pl.DataFrame) -> Iterator[Markup]:
    """Say how many HTTP routes were found, and which file declares most."""
    if found.is_empty():
        return
    files = (
        found.group_by("project", "path").len().sort(-pl.col("len").cast(int), "project", "path")
    )
    first = files.row(0, named=True)
    where = say("all in {}", scope.path(first))
    if files.height > 1:
        most = scope.path(first)
        where = say("in {:,} files; {} has the most, {:,}", files.height, most, first["len"])
    unsettled = found.filter(~pl.col("complete")).height
    paths = "its path" if found.height == 1 else counted(unsettled, "path")
    yield say(
        "{} found, {}.{}",
        counted(found.height, "HTTP route was", "HTTP routes were"),
        where,
        f" sourcette could not work out the whole of {paths}." if unsettled else "",
    )


def _remedy(lines: pl.DataFrame) -> Markup:
    if (count := lines.n_unique(["source", "target"])) > 1:
        return say("Removing {} breaks that cycle.", _dependencies(count))
    cut = lines.row(0, named=True)
    numbers = [str(line) for line in lines["line"].drop_nulls()]
    where = ""
    if numbers:
        where = say(", on {} {}", agreeing(len(numbers), "line", "lines"), listing(numbers, 5))
    return say("It breaks if {} stops using {}{}.", code(cut["source"]), code(cut["target"]), where)


def _dependencies(count: int) -> str:
    return counted(count, "dependency", "dependencies")
