"""The addresses of pages, under whatever `base_url` Datasette has."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote

from datasette_sourcette.file_types import preview_kind

LINES_PER_PAGE = 20_000
EVERYWHERE = "-/code-search"


@lru_cache(maxsize=4096)  # A page has thousands of links, which repeat the same few values.
def _quoted(text: str) -> str:
    return quote(text, errors="replace")


def with_query(address: str, arguments: Mapping[str, Any]) -> str:
    """Add the arguments that have a value."""
    query = "&".join(
        f"{_quoted(name)}={_quoted(str(value))}"
        for name, value in arguments.items()
        if value is not None and value != ""
    )
    return f"{address}?{query}" if query else address


def static(datasette: Any, name: str) -> str:
    # Not a plain string: by its class Datasette knows that it has `base_url` already.
    address: str = datasette.urls.static_plugins("sourcette", name)
    return address


@dataclass(frozen=True)
class Links:
    datasette: Any
    database: str

    @cached_property
    def home(self) -> str:
        return str(self.datasette.urls.database(self.database))

    def page(self, page: str, /, **arguments: Any) -> str:
        return with_query(f"{self.home}/-/{page}", arguments)

    def table(self, table: str, /, **arguments: Any) -> str:
        return with_query(f"{self.home}/{table}", arguments)

    def file(self, project: str, path: str, line: int | None = None) -> str:
        if not isinstance(line, int) or line < 1:
            return self.page("file", project=project, path=path)
        later = line if line > LINES_PER_PAGE else None
        view = "source" if preview_kind(path) else None  # A preview has no lines.
        return f"{self.page('file', project=project, path=path, view=view, line=later)}#L{line}"

    def raw(self, project: str, path: str) -> str:
        return self.page("raw", project=project, path=path)

    def symbol(
        self, project: str, path: str, line: int | None, name: str, col: int | None = None
    ) -> str:
        return self.page("symbol", project=project, path=path, line=line, name=name, col=col)

    def commit(self, project: str, sha: str) -> str:
        return self.page("commit", project=project, sha=sha)

    def author(self, project: str, name: str) -> str:
        return self.page("history", project=project, author=name)

    def tree(self, project: str, path: str = ".") -> str:
        return self.page("tree", project=project, path=None if path == "." else path)

    def community(self, project: str, name: str) -> str:
        return self.page("community", project=project, name=name)

    def dependency(self, project: str, community: str, used: str) -> str:
        return self.page("community", project=project, name=community, uses=used)
