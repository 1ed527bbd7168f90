"""An executed notebook as one HTML file that loads nothing."""

from pathlib import Path

import jinja2
from markupsafe import Markup
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sourcette.report.display import NARROW_SVG

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(notebook: NotebookNode, title: str) -> str:
    formatter = HtmlFormatter()
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        narrow_svg=NARROW_SVG,
        cells=notebook.cells,
        markdown=_markdown,
        strip_ansi=strip_ansi,
        python=lambda source: Markup(highlight(source, PythonLexer(), formatter)),
        syntax_colors=Markup(formatter.get_style_defs(".highlight")),
    )


def _markdown(source: str, attachments: dict[str, dict[str, str]] | None = None) -> Markup:
    renderer = IPythonRenderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    return Markup(MarkdownWithMath(renderer=renderer).render(source))
