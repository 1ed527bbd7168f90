"""An executed notebook as a page of HTML."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from sourcette.report.running.page import render_page


def test_markdown_has_tables_and_pasted_pictures():
    source = "| a |\n| - |\n| ~~b~~ |\n\n![](<attachment:my plot.png>)"
    cell = new_markdown_cell(source, attachments={"my plot.png": {"image/png": "AAAA"}})
    page = render_page(new_notebook(cells=[cell]), "title")
    assert "<td><s>b</s></td>" in page
    assert '<img src="data:image/png;base64,AAAA"' in page


def test_printed_text_loses_its_colours_and_stays_text():
    output = new_output("stream", text="\x1b[31m<b>red</b>\x1b[0m\n\tnext")
    page = render_page(new_notebook(cells=[new_code_cell(outputs=[output])]), "title")
    assert "<pre>&lt;b&gt;red&lt;/b&gt;\n\tnext</pre>" in page
