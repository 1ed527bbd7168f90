"""`sourcette grep --compact` and `--cursor`."""

from sourcette.cli.grep.arguments import Arguments
from sourcette.cli.grep.places import find_places, owner_of, with_target_located
from sourcette.core.errors import PatternError
from sourcette.index import Index
from sourcette.queries.searches.grep import page_at
from sourcette.search.regex.compact import compact_text
from sourcette.search.regex.cursor import Cursor, decode_cursor
from sourcette.store.attachments import Attachments

_LAYOUT = ("line-number", "with-filename", "heading", "no-heading", "color")
_CONTEXT = ("context", "before-context", "after-context")


def print_page(arguments: Arguments) -> int:
    own = arguments.own
    if "registered" in own:
        raise PatternError("--compact pages one index; name it with --db in place of --registered")
    index = Index(own.get("db"), auto_sync="no-sync" not in own)
    cursor = decode_cursor(own["cursor"] or "") if "cursor" in own else _start(index, arguments)
    page = page_at(index, cursor)
    for notice in page.notices:
        index.reporter.notice(notice)
    print(compact_text(page))
    return 0 if page.matches else 1


def _start(index: Index, arguments: Arguments) -> Cursor:
    request, size = arguments.request, arguments.own.get("page-size") or "50"
    if not (size.isascii() and size.isdigit()):
        raise PatternError(f"--page-size takes a whole number, not {size!r}")
    with index.connect() as db:
        request = with_target_located(db, request)
        places = find_places(db, Attachments(index.location), request, arguments.paths, False)
        named = [owner_of(db, path) for path in places.others]
    confined = places.as_asked or arguments.paths
    within = [(scope.project.name, scope.folder) for scope in places.scopes if confined]
    within += [(location.project.name, location.raw) for location in named]
    flags = tuple(flag for flag in request.flags if flag[0] not in (*_LAYOUT, *_CONTEXT))
    return Cursor(request.replace(flags=flags), int(size), max(request.context()), tuple(within))
