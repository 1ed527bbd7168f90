"""Names that reach a definition by way of something else: a subtype, or a module's import.

`User.email` may be defined as `Person.email`, and `shop.Cart` as `shop.carts.Cart`. Both
functions choose among `namesakes`: the ids of all definitions with the last part of the name.
"""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from sourcette.store.value_lists import AMONG, listed

# A member is inside its type, or inside another part of it that has the same full name, or is
# written at the top of a file near the type, as methods are in Go, Rust and C++.
_MEMBERS = f"""
SELECT member.id
FROM nodes type, files home, nodes member, files place, _edges inside, nodes container
WHERE type.id = ? AND home.id = type.file AND member.id {AMONG} AND place.id = member.file
    AND member.qualified_name = type.qualified_name || '.' || member.name
    AND inside.target = member.id AND inside.kind = 'contains' AND container.id = inside.source
    AND (container.id = type.id
        OR container.file IS NOT NULL AND type.qualified_name != type.name
        OR container.file IS NULL AND (place.directory = home.directory OR EXISTS (
            SELECT 1 FROM _uses WHERE source_id = place.id AND target_id = home.id)))
"""


def members_of(db: Connection, type: int, namesakes: Iterable[int]) -> list[int]:
    """Return the member that a type has or inherits; several if unrelated supertypes have one."""
    candidates = listed(namesakes)
    declared = {
        holder: members
        for holder in (type, *_supertypes(db, type))
        if (members := [id for (id,) in db.execute(_MEMBERS, (holder, candidates))])
    }
    hidden = {above for holder in declared for above in _supertypes(db, holder)}
    return [id for holder, members in declared.items() if holder not in hidden for id in members]


def _supertypes(db: Connection, type: int) -> list[int]:
    rows = db.execute(
        "WITH RECURSIVE above (id) AS (SELECT ?1 UNION"
        " SELECT target FROM above CROSS JOIN _edges ON source = id AND kind = 'inherits')"
        " SELECT id FROM above WHERE id != ?1",
        (type,),
    )
    return [id for (id,) in rows]


def importers(db: Connection, namesakes: Iterable[int]) -> Iterator[tuple[int, str, int]]:
    """Yield the id and path of each file that imports one of these, and which one it is."""
    yield from db.execute(
        f"SELECT DISTINCT file, path, target FROM refs WHERE target {AMONG}"
        " AND kind = 'import' AND certain",
        (listed(namesakes),),
    )
