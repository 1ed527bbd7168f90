"""Datasette pages for a sourcette index.

Every start of Datasette imports these hooks, so the pages themselves load on first use.
"""

import re
from functools import partial
from typing import Any

from datasette.utils import path_with_replaced_args, tilde_encode
from pluggy import HookimplMarker

from datasette_sourcette import middleware, navigation, permissions
from datasette_sourcette.links import EVERYWHERE, Links, static
from datasette_sourcette.pages import NAMES
from datasette_sourcette.served import is_version_1, location_of, served_indexes
from datasette_sourcette.tables import cells, metadata
from datasette_sourcette.tables.descriptions import DESCRIPTIONS
from datasette_sourcette.tables.facets import IndexFacet
from sourcette.core.open_files import raise_open_file_limit
from sourcette.core.strings.sql_regexp import regexp
from sourcette.queries import hosting

hookimpl = HookimplMarker("datasette")  # The same as `datasette.hookimpl`, with types.
_OWN_VIEWS = ("index", "database", "table")


@hookimpl
def register_routes(datasette: Any) -> list[tuple[str, Any]]:
    async def page(datasette: Any, request: Any) -> Any:
        from datasette_sourcette.serving import serve_page

        return await serve_page(datasette, request)

    async def everywhere(datasette: Any, request: Any) -> Any:
        from datasette_sourcette.serving import serve_everywhere

        return await serve_everywhere(datasette, request)

    async def viewer(request: Any) -> Any:
        from datasette_sourcette.responses import viewer_file

        return viewer_file(request.url_vars["extension"])

    # The same addresses under other databases stay free for other plugins.
    others = "".join(
        f"(?!{re.escape(tilde_encode(db.route))}/)"
        for name, db in datasette.databases.items()
        if not location_of(datasette, name)
    )
    suffix = r"(?P<json>\.json)?$"
    return [
        (rf"^/{others}(?P<database>[^/.]+)/-/(?P<page>{'|'.join(NAMES)}){suffix}", page),
        (rf"^/{EVERYWHERE}{suffix}", everywhere),
        (r"^/-/sourcette/viewer\.(?P<extension>js|css)$", viewer),
    ]


@hookimpl
def asgi_wrapper(datasette: Any) -> Any:
    return lambda app: middleware.wrap(datasette, app)


@hookimpl
def register_facet_classes() -> list[type]:
    return [IndexFacet]


@hookimpl
def prepare_connection(conn: Any, database: str, datasette: Any) -> None:
    if location_of(datasette, database):
        raise_open_file_limit()  # Each of Datasette's threads keeps every database open.
        conn.create_function("regexp", 2, regexp, deterministic=True)
        hosting.prepare_connection(conn)


@hookimpl
def render_cell(
    row: Any, value: Any, column: str, table: str | None, database: str, datasette: Any
) -> Any:
    ours = table is None or table in DESCRIPTIONS
    location = location_of(datasette, database)
    if location and table == "edges" and column in ("source", "target") and type(value) is int:
        return cells.node(Links(datasette, database), location, value)
    if ours and location and column in cells.COLUMNS:
        is_indexed = partial(hosting.has_path, location)
        return cells.render(Links(datasette, database), is_indexed, table, column, value, row)
    return None


@hookimpl
def extra_css_urls(datasette: Any, database: str | None, view_name: str | None) -> list[str]:
    ours = served_indexes(datasette) if view_name == "index" else location_of(datasette, database)
    return [static(datasette, "tables.css")] if ours else []


@hookimpl
def extra_js_urls(datasette: Any, database: str | None, view_name: str | None) -> list[str]:
    ours = view_name == "table" and location_of(datasette, database)
    return [static(datasette, "tables.js")] if ours else []


@hookimpl
def menu_links(datasette: Any, actor: Any) -> Any:
    return navigation.instance_links(datasette, actor)


@hookimpl
def database_actions(datasette: Any, actor: Any, database: str) -> Any:
    return navigation.page_links(datasette, actor, database)


@hookimpl(specname="extra_template_vars")
def links_under_base_url(datasette: Any, template: str, database: str | None) -> Any:
    """A table page's link to more of a facet is the one that Datasette gives no `base_url`."""
    if template != "table.html" or not location_of(datasette, database):
        return None
    return {
        "path_with_replaced_args": lambda request, changes: datasette.urls.path(
            path_with_replaced_args(request, changes)
        )
    }


# Datasette 0.65 only.


@hookimpl(optionalhook=True)
def permission_allowed(datasette: Any, actor: Any, action: str, resource: Any) -> Any:
    async def verdict() -> bool | None:
        return False if await permissions.must_refuse(datasette, actor, action, resource) else None

    return verdict


@hookimpl(optionalhook=True)
def get_metadata(datasette: Any, key: str | None, database: str | None) -> dict[str, Any]:
    return metadata.metadata(datasette, key, database)


@hookimpl(optionalhook=True)
def canned_queries(datasette: Any, database: str, actor: Any) -> Any:
    if location_of(datasette, database):
        return metadata.permitted_queries(datasette, database, actor)
    return None


@hookimpl
def extra_template_vars(
    datasette: Any, template: str, database: str | None, table: str | None, request: Any
) -> Any:
    if is_version_1(datasette) or template.removesuffix(".html") not in _OWN_VIEWS:
        return None
    return navigation.described_with_tabs(datasette, request, database, table)


# Datasette 1.0 only.


@hookimpl(optionalhook=True)
def permission_resources_sql(datasette: Any, actor: Any, action: str) -> Any:
    return permissions.refusals(datasette, actor, action)


@hookimpl
def startup(datasette: Any) -> Any:
    return metadata.configure(datasette) if is_version_1(datasette) else None


@hookimpl(optionalhook=True)
def top_homepage(datasette: Any, request: Any) -> Any:
    return navigation.tabs(datasette, request)


@hookimpl(optionalhook=True)
def top_database(datasette: Any, request: Any, database: str) -> Any:
    return navigation.tabs(datasette, request, database)


@hookimpl(optionalhook=True)
def top_table(datasette: Any, request: Any, database: str) -> Any:
    return navigation.tabs(datasette, request, database, lists_projects=False)
