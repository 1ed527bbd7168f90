"""A project's description is what it says that it is, and nothing else from its README."""

import pytest

from sourcette import Index
from sourcette.queries.asking import list_projects
from sourcette.queries.tree.description import description
from trees import write_tree

KIT = "Kit is a small tool for jobs."
TAGLINE = "The smallest tool for jobs."
APPEAL = "If it helps you, please [donate](x) a little."
CASES = {
    "markdown": ({"README.md": "# Kit\nKit is a [small](x.md) tool for **jobs**.\n\nMore."}, KIT),
    "windows": (
        {"README.md": "\ufeff[![ci](a.svg)](b)\r\n\r\nKit is a small\r\ntool for `jobs`."},
        KIT,
    ),
    "rst": (
        {
            "README.rst": "===\nKit\n===\n\n.. image:: a b c d\n\n"
            "Kit_ is a `small <x>`_ tool for jobs."
        },
        KIT,
    ),
    "rdoc": ({"README.rdoc": f"= Kit\n\n{KIT}\n"}, KIT),
    "in .github": ({".github/readme.md": KIT}, KIT),
    "after code": ({"README.md": f"```\nthis is code\n\nand not any prose.\n```\n\n{KIT}"}, KIT),
    "html": ({"README.md": f'<p align="center">{KIT}</p>\n\n## Install\n\nIt is on the web.'}, KIT),
    "after a sponsor": ({"README.md": f"# Kit\n\nAcme is a maker of anvils.\n\n{KIT}"}, KIT),
    "up to an appeal": ({"README.md": f"# Kit\n\n{KIT} {APPEAL}"}, KIT),
    "tagline": ({"README.md": f"# Kit\n\n{APPEAL}\n\n> {TAGLINE}\n"}, TAGLINE),
    "centred": ({"README.md": f'# Kit\n\n<h3 align="center">{TAGLINE}</h3>'}, TAGLINE),
    "about": ({"README.md": f"# Kit\n\n## About\n\n{TAGLINE}"}, TAGLINE),
    "manifest": ({"README.md": APPEAL, "package.json": f'{{"description": "{KIT}"}}'}, KIT),
    "placeholder": (
        {"pyproject.toml": '[project]\ndescription = "Add your description here"'},
        None,
    ),
    "broken manifest": ({"Cargo.toml": "[package", "package.json": "[1]"}, None),
    "download": ({"README.md": "# Kit\n\nDownload the latest release and unpack it."}, None),
    "another section": ({"README.md": "# Kit\n\n## Building\n\nThe build takes a minute."}, None),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("described")
    index = Index(folder / "index.db")
    index.sync(
        *(write_tree(folder / name, files) for name, (files, _) in CASES.items()), only="files"
    )
    return index


@pytest.mark.parametrize("name", CASES)
def test_the_description(index, name):
    with index.connect() as db:
        found = description(db, *list_projects(db, name), index.location)
    assert (found and found.text) == CASES[name][1]
