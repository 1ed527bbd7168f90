"""The way from Datasette's own pages to ours."""

import asyncio
from typing import Any

from markupsafe import Markup

from datasette_sourcette.links import EVERYWHERE, Links
from datasette_sourcette.permissions import may_visit, visible_indexes
from datasette_sourcette.served import location_of

TABS = {
    "overview": "Overview",
    "search": "Search",
    "tree": "Tree",
    "graph": "Graph",
    "community": "Subsystems",
    "health": "Health",
    "history": "History",
    "people": "People",
    "status": "Status",
}
_MOST_IN_MENU = 10
_MOST_PROJECTS = 40


async def page_links(datasette: Any, actor: Any, database: str) -> list[dict[str, str]]:
    if not location_of(datasette, database) or not await may_visit(datasette, actor, database):
        return []
    links = Links(datasette, database)
    return [{"href": links.page(page), "label": label} for page, label in TABS.items()]


async def instance_links(datasette: Any, actor: Any) -> list[dict[str, str]]:
    """Return the pages of the only index, or one search and the overviews of several."""
    names = await visible_indexes(datasette, actor)
    if len(names) < 2:
        return await page_links(datasette, actor, names[0]) if names else []
    return [{"href": datasette.urls.path(EVERYWHERE), "label": "Search all code"}] + [
        {"href": Links(datasette, name).page("overview"), "label": f"Overview of {name}"}
        for name in names[:_MOST_IN_MENU]
    ]


async def tabs(
    datasette: Any, request: Any, database: str | None = None, *, lists_projects: bool = True
) -> str:
    """Return the links and notices for the top of the home page, or of a database's pages."""
    if database is None:
        links = await instance_links(datasette, request.actor)
    else:
        links = await page_links(datasette, request.actor, database)
    if not links:
        return ""
    from datasette_sourcette.filters import notice_html
    from datasette_sourcette.index_state import index_state

    names = [database] if database else await visible_indexes(datasette, request.actor)
    states = {
        name: await asyncio.to_thread(
            index_state, str(location_of(datasette, name)), request.args.get("project")
        )
        for name in names[:_MOST_IN_MENU]
    }
    projects = [
        {"name": project, "href": Links(datasette, name).page("overview", project=project)}
        for name, state in states.items()
        for project in state.projects
    ]
    context = {
        # The home page of several indexes lists their projects in place of their overviews.
        "tabs": links[:1] if len(names) > 1 else links,
        "notices": [*map(notice_html, states[database].notices)] if database else [],
        "projects": projects[:_MOST_PROJECTS] if lists_projects else [],
        "more_projects": len(projects) > _MOST_PROJECTS or len(names) > len(states),
    }
    return Markup(await datasette.render_template("sourcette/tabs.html", context, request))


async def described_with_tabs(
    datasette: Any, request: Any, database: str | None, table: str | None
) -> dict[str, Any]:
    """Datasette 0.65 has no slot atop a page, so the bar goes in with the description."""
    if not (bar := await tabs(datasette, request, database, lists_projects=table is None)):
        return {}
    own = datasette.metadata(database=database, table=table, fallback=False)
    datasette.update_with_inherited_metadata(own)
    description = Markup(own.get("description_html") or "") or own.get("description") or ""
    return {"metadata": own | {"description_html": bar + description}}
