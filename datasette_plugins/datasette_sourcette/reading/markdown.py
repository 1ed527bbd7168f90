"""Markdown as HTML that runs no script and loads nothing from the network.

markdown-it renders it, raw HTML included, and nh3 then keeps only harmless elements. Links and
images within the project lead to its pages. An image from elsewhere is left as its description.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from datasette_sourcette.links import Links
from datasette_sourcette.reading.highlight import CLASS_NAMES
from datasette_sourcette.reading.listing import snippet

_ID_PREFIX = "doc-"
"""Keeps a document's anchors apart from the page's own."""
_FRONT_MATTER = re.compile(r"\A---\r?\n(.*?)\r?\n---\r?\n", re.DOTALL)
_INLINE_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml)[;,]")
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
"""How a quotation starts that GitHub shows as a box."""
_LINK_SCHEMES = {"http", "https", "mailto"}
_ATTRIBUTES = {
    "a": {"href", "title", "name", "id"},
    "img": {"src", "alt", "title", "width", "height"},
    "ol": {"start"},
    "details": {"open"},
    **{tag: {"align"} for tag in ("p", "div")},
    **{tag: {"align", "colspan", "rowspan", "style"} for tag in ("td", "th")},
    **{f"h{level}": {"id", "align"} for level in range(1, 7)},
}

_parser = MarkdownIt(
    "commonmark", {"highlight": lambda code, name, _: str(snippet(code, name or None))}
)
_parser.enable(["table", "strikethrough"])


@dataclass(frozen=True)
class Document:
    """The file that is being rendered, against which its relative addresses are read."""

    links: Links
    project: str
    path: str
    is_indexed: Callable[[str], bool]

    def link(self, address: str) -> str | None:
        parts = urlsplit(address)
        if parts.scheme or parts.netloc:
            return address if parts.scheme in _LINK_SCHEMES else None
        line = re.match(r"L(\d{1,9})\b", parts.fragment)
        anchor = f"#{_ID_PREFIX}{parts.fragment.lower()}" if parts.fragment and not line else ""
        if not parts.path and anchor:
            return anchor
        path = self._indexed_path(parts.path)
        return path and self.links.file(self.project, path, int(line[1]) if line else None) + anchor

    def image(self, address: str) -> str | None:
        if _INLINE_IMAGE.match(address):
            return address
        parts = urlsplit(address)
        path = None if parts.scheme or parts.netloc else self._indexed_path(parts.path)
        return path and self.links.raw(self.project, path)

    def _indexed_path(self, relative: str) -> str | None:
        folder = posixpath.dirname(f"/{self.path}")
        path = posixpath.normpath(posixpath.join(folder, unquote(relative))).lstrip("/") or "."
        return path if self.is_indexed(path) else None


def render_markdown(text: str, document: Document) -> Markup:
    tokens = _parser.parse(_FRONT_MATTER.sub(r"```yaml\n\1\n```\n", text))
    seen: Counter[str] = Counter()
    for token, content in pairwise(tokens):
        if token.type == "heading_open":
            words = "".join(child.content for child in content.children or ())
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")  # As GitHub does.
            token.attrSet("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
        elif content.children and (alert := _ALERT.fullmatch(content.children[0].content)):
            content.children[0].content = f"{alert[1].capitalize()}:"
    return sanitised(_parser.renderer.render(tokens, _parser.options, {}), document)


def sanitised(html: str, document: Document) -> Markup:
    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute in ("id", "name"):
            return _ID_PREFIX + value.lower()
        try:
            if attribute == "href":
                return document.link(value)
            return document.image(value) if attribute == "src" else value
        except ValueError:  # It is no address.
            return None

    return Markup(
        nh3.clean(
            html,
            attributes=_ATTRIBUTES,
            attribute_filter=checked,
            allowed_classes={"i": CLASS_NAMES},
            filter_style_properties={"text-align"},
            url_schemes={*_LINK_SCHEMES, "data"},
            link_rel="noopener noreferrer nofollow",
        )
    )
