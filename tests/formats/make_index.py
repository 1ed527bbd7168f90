"""Write `vN.db.gz` and `vN.json` for today's format.

    PYTHONPATH=tests python tests/formats/make_index.py

Run it once, for the release that introduces the format. Earlier formats' files never change.
"""

import gzip
import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from repositories import Repository
from sourcette import Index
from sourcette.store.connection import FORMAT_VERSION
from sourcette.store.schema import catalog
from trees import SAMPLE

HERE = Path(__file__).parent


def shop_with_history(root):
    repo = Repository(shutil.copytree(SAMPLE, root, ignore=shutil.ignore_patterns("__pycache__")))
    repo.commit(author="first-author", subject="Open the shop")
    for author, subject in (
        ("second-author", "Fix the rounding of money"),
        ("first-author", "Note what the package holds"),
        ("second-author", "Note which currencies are taken"),
    ):
        paths = "shop/money.py", "shop/__init__.py"
        files = {path: (root / path).read_text() + f"\n# {subject}.\n" for path in paths}
        repo.commit(files, author, subject, days=60)
    return root


def main():
    with tempfile.TemporaryDirectory() as work:
        os.environ.update(XDG_CONFIG_HOME=work, XDG_STATE_HOME=work)
        os.environ["SOURCETTE_EMBEDDING_MODEL"] = "char-ngrams"  # Reading it then needs no model.
        index, copy = Index(Path(work, "index.db")), Path(work, "copy.db")
        index.sync(shop_with_history(Path(work, "shop")), store_source=True)
        index.explain()
        with closing(sqlite3.connect(index.location, isolation_level=None)) as db:
            db.execute("UPDATE projects SET root = replace(root, ?, '/example')", (work,))
            db.execute(
                "UPDATE _entries SET digest = CAST(replace(digest, ?1, '/example') AS BLOB)"
                " WHERE instr(digest, ?1)",
                (work.encode(),),
            )
            db.execute("VACUUM INTO ?", (str(copy),))
            counts = {
                name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
                for name in sorted(catalog.own_tables() | catalog.own_views())
            }
        content = copy.read_bytes()
        assert work.encode() not in content
    (HERE / f"v{FORMAT_VERSION}.db.gz").write_bytes(gzip.compress(content, mtime=0))
    (HERE / f"v{FORMAT_VERSION}.json").write_text(json.dumps(counts, indent=1) + "\n")


if __name__ == "__main__":
    main()
