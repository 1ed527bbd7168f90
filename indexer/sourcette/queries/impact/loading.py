"""Which files load another, and so run its top-level code, whatever they name in it."""

from collections.abc import Iterator
from sqlite3 import Connection

from sourcette.stages.analysis.folders import stem
from sourcette.store.cache import cached
from sourcette.store.projects import Project


def loaders(db: Connection, file: int) -> Iterator[tuple[int, bool]]:
    """Yield each file that loads this one, and whether it takes no name from it.

    One that takes none must load it for what it does, as with `import "./polyfill"`.
    """
    # Where an import names a package, as in Go, it loads all of the package's files.
    importers = db.execute(
        "SELECT source_id, f.language = 'go' FROM imports CROSS JOIN files f ON f.id = target_id"
        " WHERE target_id = ?1 AND NOT type_only AND (f.language = 'go'"
        " OR source_id IN (SELECT source_id FROM _uses WHERE target_id = ?1))",
        (file,),
    ).fetchall()
    sql = "SELECT DISTINCT r.file FROM nodes n CROSS JOIN _refs r ON target = id WHERE n.file = ?"
    naming = {id for (id,) in db.execute(sql, (file,))} if importers else set()
    for importer, by_package in importers:
        if by_package or importer in naming:
            yield importer, bool(by_package)
        else:
            yield importer, _named_files(db, importer).isdisjoint(_offered_by(db, file))


def tests_below(db: Connection, file: int) -> list[int]:
    """Return the tests for which pytest loads this file, if it is a `conftest.py`."""
    rows = db.execute(
        "SELECT test.id FROM files conftest CROSS JOIN files test USING (project)"
        " WHERE conftest.id = ? AND conftest.name = 'conftest.py' AND test.is_test"
        " AND +test.language = 'python'"
        " AND (conftest.directory = '.' OR instr(test.path, conftest.directory || '/') = 1)",
        (file,),
    )
    return [id for (id,) in rows]


@cached
def _named_files(db: Connection, file: int) -> frozenset[int]:
    """Return the files whose definitions this one names."""
    sql = "SELECT DISTINCT n.file FROM _refs r CROSS JOIN nodes n ON n.id = target WHERE r.file = ?"
    return frozenset(id for (id,) in db.execute(sql, (file,)) if id is not None)


def _offered_by(db: Connection, file: int) -> Iterator[int]:
    """Yield the files whose names can be had through this one, since it only imports them."""
    offered, waiting = {file}, [file]
    for each in waiting:
        new = _only_imported(db, each) - offered
        yield from new
        offered |= new
        waiting += new


@cached
def _only_imported(db: Connection, file: int) -> frozenset[int]:
    sql = (
        "SELECT coalesce(n.file, n.id) FROM refs r CROSS JOIN nodes n ON n.id = target"
        " WHERE r.file = ? AND certain GROUP BY 1 HAVING min(r.kind = 'import')"
    )
    return frozenset(id for (id,) in db.execute(sql, (file,)))


def dangling_importers(
    db: Connection, deleted: list[tuple[Project, str]]
) -> Iterator[tuple[int, str]]:
    """Yield the files whose imports now lead out of the project and end in a deleted name."""
    for project in dict.fromkeys(project for project, _ in deleted):
        gone = {stem(path.rpartition("/")[2]): path for owner, path in deleted if owner is project}
        for file, specifier in db.execute(
            "SELECT source_id, coalesce(specifier, target) FROM imports"
            " JOIN packages ON id = target_id"
            " WHERE source_id BETWEEN ? AND ? AND status IN ('undeclared', 'optional', 'unknown')",
            project.ids,
        ):
            for name in specifier.rpartition("/")[2].split(".")[-2:]:
                if name in gone:
                    yield file, gone[name]
