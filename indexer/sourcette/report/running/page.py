"""An executed notebook as one HTML file that loads nothing."""

from pathlib import Path

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from rich.text import Text

from sourcette.report.display import NARROW_SVG

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


def render_page(notebook: NotebookNode, title: str) -> str:
    formatter = HtmlFormatter()
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        narrow_svg=NARROW_SVG,
        cells=notebook.cells,
        markdown=_markdown,
        strip_ansi=lambda text: Text.from_ansi(text).plain,
        python=lambda source: Markup(highlight(source, PythonLexer(), formatter)),
        syntax_colors=Markup(formatter.get_style_defs(".highlight")),
    )


def _markdown(source: str, attachments: dict[str, dict[str, str]] | None = None) -> Markup:
    """Render a cell. A picture that was pasted into it is one of its `attachments`."""
    html = _MARKDOWN.render(source)
    for name, formats in (attachments or {}).items():
        address = escape(_MARKDOWN.normalizeLink(f"attachment:{name}"))
        for mime_type, data in formats.items():
            inline = escape(f"data:{mime_type};base64,{data}")
            html = html.replace(f'"{address}"', f'"{inline}"')
    return Markup(html)
