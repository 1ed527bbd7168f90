import pytest

from sourcette.core.strings.search_terms import split_terms

FILES = ["src/cart.py", "src/[id].ts", "src/old tests/cart.go", "lib/src/tax.py", "notes"]


@pytest.mark.parametrize(
    ("query", "text", "terms"),
    [
        (" a  b ", " a  b ", ""),
        ("a path:src b -lang:go", "a b", "path:src -lang:go"),
        ("path::Path path: str xpath:a", "path::Path path: str xpath:a", ""),
        ('project:"my shop"', "", 'project:"my shop"'),
    ],
)
def test_terms_are_told_from_the_text(query, text, terms):
    assert split_terms(query) == (text, terms)


def test_terms_choose_files_whether_or_not_they_are_indexed_yet(indexed, tmp_path):
    index = indexed(dict.fromkeys(FILES, "word\n"), only=["files"])
    (tmp_path / "project/new.py").write_text("word\n")
    for terms, expected in {
        "path:CART": ["src/cart.py", "src/old tests/cart.go"],
        'path:^src/ -path:"old tests"': ["src/[id].ts", "src/cart.py"],
        "path:[id]": ["src/[id].ts"],
        "path:src/*.py": ["lib/src/tax.py", "src/cart.py"],
        r"path:\.go$": ["src/old tests/cart.go"],
        "lang:go lang:ts": ["src/[id].ts", "src/old tests/cart.go"],
        "-lang:go -lang:ts -path:src project:project": ["new.py", "notes"],
        "-project:project": [],
    }.items():
        assert index.grep("word", terms=terms)["path"].to_list() == expected, terms
