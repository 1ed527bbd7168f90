"""Compare the names that sourcette finds in Vue's templates with those that Vue's compiler does.

Usage: bench_templates.py CHECKOUT..., with `@vue/compiler-sfc` on NODE_PATH.

Recall is over the names that a component's script declares, or imports from the project.
Precision is over the certain references to plain names in templates, without directives and `ref`
attributes, which the compiler leaves to run time. Places are compared, and targets are not.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from sourcette import Index

ORACLE = Path(__file__).parent / "oracles/vue.cjs"
TEMPLATE = re.compile(r"^<template.*^</template>", re.S | re.M)


def is_plain_name_in_template(text, line, col):
    offset = sum(len(each) + 1 for each in text.split("\n")[: line - 1]) + col - 1
    template = TEMPLATE.search(text)
    is_inside = template and template.start() <= offset < template.end()
    is_other = text.endswith((".", ' ref="', '\tref="'), 0, offset) or text.startswith("v-", offset)
    return is_inside and (not is_other or text.endswith("...", 0, offset))


def score(checkout, index):
    index.sync(checkout, only=["files", "graph"])
    with index.connect() as db:
        paths = [path for (path,) in db.execute("SELECT path FROM files WHERE language = 'vue'")]
        places = db.execute("SELECT path, line, col FROM refs WHERE certain").fetchall()
    output = subprocess.check_output(["node", ORACLE, *paths], cwd=checkout, text=True)
    names = {tuple(row[:3]): row[4] for row in map(json.loads, output.splitlines())}
    texts = {path: (checkout / path).read_text("utf-8") for path, _, _ in names}
    found = {
        (path, line, col)
        for path, line, col in places
        if path in texts and is_plain_name_in_template(texts[path], line, col)
    }
    own = {place for place, is_own in names.items() if is_own}
    print(
        f"{checkout.name}: {len(texts)} of {len(paths)} files, {len(own)} names,"
        f" precision {len(found & names.keys()) / len(found):.3f},"
        f" recall {len(own & found) / len(own):.3f}"
    )
    for label, wrong in (("extra", found - names.keys()), ("missed", own - found)):
        for path, line, col in sorted(wrong)[:15]:
            written = texts[path].split("\n")[line - 1][col - 1 :][:50]
            print(f"  {label} {path}:{line}:{col} {written}")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            score(Path(each).resolve(), Index(Path(folder) / "index.db"))
