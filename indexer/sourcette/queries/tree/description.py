"""What a project says that it is, in a sentence or two of its own.

A README opens with much else: logos, badges, appeals for money, where to download. So the words
are taken from the first of these that there is:

1. A paragraph of the README's introduction that defines the project by name: "Kit is a tool".
2. The `description` in a manifest at the top of the project.
3. A paragraph or tagline in the introduction that asks nothing of the reader.
4. A paragraph further down that defines the project by name.

Failing those there is no description, which is better than a wrong one.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Connection

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.jsonc import parse_jsonc
from sourcette.queries.tree.browsing import readme_in
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.sources import Sources

_README_FOLDERS = (".", ".github", "docs")
"""Where GitHub looks for one."""
_MANIFEST_KEYS = {
    "pyproject.toml": ("project.description", "tool.poetry.description"),
    "Cargo.toml": ("package.description", "workspace.package.description"),
    "package.json": ("description",),
    "composer.json": ("description",),
}
_CHARACTERS_READ = 20_000
_LONGEST = 360
_FEWEST_WORDS = 4

_DEFINITION = re.compile(r"(?:The )?(?P<subject>\S+(?: \S+){0,3}?),?(?: \(.*?\))? is (?:an?|the) ")
_INTRODUCTORY_HEADING = re.compile(r"\W*(about|overview|introduction|description|what is)\b", re.I)
_INSTRUCTION = re.compile(
    r"\W*(see|read|visit|download|install|click|check|join|get|go|try|run|follow|note|warning"
    r"|to|if|for (more|further)|want|you|we|there (is|are)|the \w+ way to|this readme)\b",
    re.I,
)
_ASIDE = re.compile(
    r"\b(please|donat\w+|sponsor\w*|patreon|thanks?|licensed|copyright|your description"
    r"|bootstrapped with|generated (with|using))\b|https?://|\w@\w|[|·]",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(frozen=True)
class Description:
    text: str
    path: str
    """The file that says so."""


@dataclass(frozen=True)
class _Paragraph:
    text: str
    is_introductory: bool
    """It stands before the first section, or in one such as "About"."""


@cached
def description(db: Connection, project: Project, location: str) -> Description | None:
    """Return the project's own description, or None. It needs the source, attached or stored."""
    sources = Sources(db, location)

    def text_of(path: str | None) -> str:
        return decode(sources.read(project, path).content or b"") if path else ""

    readme = next(filter(None, (readme_in(db, project, each) for each in _README_FOLDERS)), None)
    title, paragraphs = _parse(text_of(readme))
    names = f"{project.name} {title}"
    introduction = [paragraph.text for paragraph in paragraphs if paragraph.is_introductory]
    candidates = [
        (_definition(introduction, names), readme),
        *((_from_manifest(manifest, text_of(manifest)), manifest) for manifest in _MANIFEST_KEYS),
        (_statement(introduction), readme),
        (_definition([paragraph.text for paragraph in paragraphs], names), readme),
    ]
    return next((Description(text, path) for text, path in candidates if text and path), None)


def _definition(paragraphs: list[str], names: str) -> str | None:
    """Return the first paragraph that defines something called by one of the words in `names`."""
    known = set(re.findall(r"[^\W_]+", names.lower())) - {"a", "an", "the", "for", "and", "of"}
    for paragraph in paragraphs:
        found = _DEFINITION.match(paragraph)
        if found and known.issuperset(re.findall(r"[^\W_]+", found["subject"].lower())):
            return _opening(paragraph)
    return None


def _statement(paragraphs: list[str]) -> str | None:
    """Return the first paragraph that is no instruction, appeal or lead into a list."""
    for text in paragraphs:
        if not _INSTRUCTION.match(text) and not _ASIDE.search(text) and not text.endswith(":"):
            return _opening(text)
    return None


def _from_manifest(name: str, content: str) -> str | None:
    try:
        document = tomllib.loads(content) if name.endswith(".toml") else parse_jsonc(content, name)
    except (tomllib.TOMLDecodeError, SourcetteError):
        return None  # The graph stage lists it in `skipped`.
    for dotted_key in _MANIFEST_KEYS[name]:
        value = document
        for key in dotted_key.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        words = value.split() if isinstance(value, str) else []
        if len(words) >= _FEWEST_WORDS and not _ASIDE.search(" ".join(words)):
            return _opening(" ".join(words))
    return None


def _opening(paragraph: str) -> str:
    """Return as many sentences as fit, up to the first that turns to the reader."""
    text, *others = _SENTENCE_END.split(paragraph)
    for sentence in others:
        is_too_long = len(text) + len(sentence) >= _LONGEST
        if is_too_long or _INSTRUCTION.match(sentence) or _ASIDE.search(sentence):
            break
        text += " " + sentence
    if len(text) > _LONGEST:
        return text[:_LONGEST].rpartition(" ")[0] + " …"
    return re.sub(r":$", ".", text)


def _parse(readme: str) -> tuple[str, list[_Paragraph]]:
    """Return a README's title and its paragraphs of prose."""
    title = ""
    paragraphs: list[_Paragraph] = []
    is_introductory = True
    for text, is_heading in _blocks(readme):
        if is_heading and not title and not paragraphs:
            title = text
        elif is_heading:
            is_introductory = bool(_INTRODUCTORY_HEADING.match(text))
        elif len(text.split()) >= _FEWEST_WORDS:
            paragraphs.append(_Paragraph(text, is_introductory))
    return title, paragraphs


def _blocks(readme: str) -> Iterator[tuple[str, bool]]:
    """Yield the text of each heading and paragraph, and whether it is a heading.

    Lists, tables, code, and rows of links or badges are left out.
    """
    from bs4 import BeautifulSoup
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render(_as_markdown(readme[:_CHARACTERS_READ]))
    page = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for block in page.find_all(["p", *_HEADINGS]):
        if block.find_parent(["li", "table", "figure", "details"]) or block.find(["p", *_HEADINGS]):
            continue
        text = " ".join(block.get_text().split())
        linked = sum(len(link.get_text(strip=True)) for link in block.find_all("a"))
        # A centred heading below the title is a tagline, and starts no section.
        is_tagline = block.name != "h1" and (block.get("align") or block.find_parent(align=True))
        if block.name in _HEADINGS and not is_tagline:
            yield text, True
        elif 2 * linked < len(text) and not text.startswith("[!"):
            yield text, False


def _as_markdown(text: str) -> str:
    """Rewrite the headings, links and directives of reStructuredText, RDoc and AsciiDoc."""
    for pattern, replacement in (
        (r"\r\n", "\n"),
        (r"\A---\n(?s:.*?)\n---\n", ""),
        (r"(?m)^([=*#~-])\1{2,}\n(.+)\n\1{3,}$", r"# \2"),
        (r"(?m)^(\w.*)\n[~*#^]{3,}$", r"# \1"),
        (r"(?m)^=+ (?=\S)", "# "),
        (r"(?m)^(\.\. |:[\w-]+:|image:|#\+).*(\n[ \t]+\S.*)*", ""),
        (r"`([^`<\n]*?) *<([^>\n]*)>`_+", r"[\1](\2)"),
        (r"(?<!\S)(`[^`\n]+`|[^\W_]+)_(?=[\s.,])", r"\1"),
    ):
        text = re.sub(pattern, replacement, text)
    return text
