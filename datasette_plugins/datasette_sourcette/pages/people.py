"""Who wrote a project, a folder or a file, whom to ask about it, and what rests on few people."""

from datasette_sourcette.page_request import PageRequest
from sourcette.queries.asking import clean_path
from sourcette.queries.past import people
from sourcette.queries.rows import Row

TABLES = ("history", "commits", "authors", "owners", "communities")
_OWNERS_SHOWN = 25
_MOST_PARTS = 100


def build(request: PageRequest) -> Row:
    request.require("history", "commits", "authors", "owners")
    by = request.choice("by", "folder", "community", "file")
    community = request.arguments.get("community")
    if by == "community" or community:
        request.require("communities")
    path = clean_path(request.arguments.get("path", "."))
    with request.index.connect() as db:
        project, kind = request.project(db), "directory"
        if path != ".":
            project, entry = request.entry(db, path)
            kind = entry["kind"]
        if project is None:
            return {"project": None}
        below = None if path == "." else path
        owners = request.rows(people.owners(db, [project], path, community))
        whole = people.knowledge(db, [project], "project", below, community)
        parts = (
            list(people.knowledge(db, [project], by, below, community)) if kind != "file" else []
        )
        authors = list(people.authors(db, [project]))
    limit = request.number("size", _OWNERS_SHOWN, 1)
    return {
        "project": project.name,
        "path": path,
        "community": community,
        "by": by,
        "knowledge": next(iter(whole), None),
        "owners": owners[:limit],
        "owner_count": len(owners),
        "parts": parts[:_MOST_PARTS],
        "part_count": len(parts),
        "people": sum(not author["is_bot"] for author in authors),
        "active": sum(author["is_active"] for author in authors),
        "_kind": kind,
    }
