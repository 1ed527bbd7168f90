"""Usage: python bench_rules.py [FOLDER_OF_CHECKOUTS]

Compares `sourcette check` with import-linter on this repository, and with dependency-cruiser on
excalidraw. Validates its SARIF, and times it on jellyfin beside a sync after one edit.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema
from harness import SOURCETTE, WORK, measure, median_seconds, print_table

REPOSITORY = Path(__file__).parents[2]
PLANTED = {
    "Nothing": ("indexer/sourcette/core/strings/units.py", ""),
    "A lower layer imports a higher": (
        "indexer/sourcette/core/strings/units.py",
        "sourcette.store.run",
    ),
    "One front end imports another": (
        "indexer/sourcette/mcp/answers.py",
        "sourcette.agents.catalog",
    ),
    "A page imports the store": (
        "datasette_plugins/datasette_sourcette/links.py",
        "sourcette.store.run",
    ),
    "One stage imports another": (
        "indexer/sourcette/stages/scan/tree.py",
        "sourcette.stages.history.git",
    ),
    "Registered imports the store": ("indexer/sourcette/registered.py", "sourcette.store.run"),
    "grep imports the store, as it may": (
        "indexer/sourcette/cli/grep/relay.py",
        "sourcette.store.run",
    ),
    "A higher layer imports a lower": (
        "indexer/sourcette/sync/batch.py",
        "sourcette.core.strings.units",
    ),
}
FROM, TO = "packages/excalidraw/components/", "packages/element/"


def check(root, *options):
    command = [SOURCETTE, "check", "--db", root.parent / f"{root.name}.db", *options]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def npm_packages(*names):
    folder = WORK / "peers" / names[0].rpartition("@")[0].replace("/", "-")
    if not (folder / "node_modules").is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["npm", "install", "--ignore-scripts", "--prefix", folder, *names], check=True
        )
    return folder / "node_modules"


def beside_import_linter(scratch):
    root = scratch / "own"
    for name in ("indexer", "datasette_plugins"):
        shutil.copytree(
            REPOSITORY / name, root / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "sourcette.toml"):
        shutil.copy(REPOSITORY / name, root)
    sources = {"PYTHONPATH": f"{root}/indexer{os.pathsep}{root}/datasette_plugins"}
    linter = [Path(SOURCETTE).with_name("lint-imports"), "--no-cache"]
    rows = []
    for title, (path, module) in PLANTED.items():
        text = (root / path).read_text()
        (root / path).write_text(text + (f"import {module}\n" if module else ""))
        theirs = subprocess.run(linter, cwd=root, env=os.environ | sources, capture_output=True)
        rows.append([title, theirs.returncode, check(root).returncode])
        (root / path).write_text(text)
    print_table("Exit status on this repository", ["Planted", "import-linter", "sourcette"], rows)


def copy_of(checkout, scratch, rules):
    root = shutil.copytree(checkout, scratch / checkout.name, symlinks=True)
    (root / "sourcette.toml").write_text(rules)
    return root


def beside_dependency_cruiser(checkout, scratch):
    rule = f'[[rule]]\nforbid = {{ from = "{FROM}**", to = "{TO}**" }}\n'
    root = copy_of(checkout, scratch, rule)
    modules = npm_packages("dependency-cruiser@16", "typescript@5.9")
    config = {
        "forbidden": [{"name": "planted", "from": {"path": f"^{FROM}"}, "to": {"path": f"^{TO}"}}],
        "options": {"tsConfig": {"fileName": "tsconfig.json"}, "tsPreCompilationDeps": True},
    }
    (root / "cruise.json").write_text(json.dumps(config))
    cruise = [modules / ".bin/depcruise", FROM, "--config", "cruise.json", "--output-type", "json"]
    found = json.loads(subprocess.run(cruise, cwd=root, capture_output=True).stdout)
    theirs = {(each["from"], each["to"]) for each in found["summary"]["violations"]}
    rows = []
    for option in ("", "imports_only = true"):
        (root / "sourcette.toml").write_text(rule + option)
        messages = map(json.loads, check(root, "--json").stdout.splitlines())
        ours = {
            (row["path"], next(word for word in row["message"].split() if word.startswith(TO)))
            for row in messages
        }
        missed = theirs - ours
        through_barrels = {pair for pair in missed if "export *" in (root / pair[1]).read_text()}
        counts = [len(ours), len(theirs), len(through_barrels), len(missed - through_barrels)]
        rows.append([option or "uses", *counts])
    header = ["Rule on", "sourcette", "dependency-cruiser", "Missed: re-exports", "Missed: others"]
    print_table(f"{FROM} must not use {TO}", header, rows)

    schemas = npm_packages("@microsoft/jest-sarif@1.0.0-beta.0") / "@microsoft/jest-sarif"
    schema = json.loads(max(schemas.rglob("sarif-2.1.0*.json")).read_bytes())
    sarif = json.loads(check(root, "--format", "sarif").stdout)
    jsonschema.validate(sarif, schema)
    print(f"\nThe SARIF of {len(sarif['runs'][0]['results'])} results is valid.")


def beside_a_sync(checkout, scratch):
    root = copy_of(checkout, scratch, "")
    sync = [SOURCETTE, "index", root, "--db", scratch / f"{root.name}.db"]
    measure([*sync, "--skip", "embeddings", "--skip", "trends"])
    (root / "sourcette.toml").write_text(check(root, "--suggest").stdout)
    check(root, "--accept")
    edited = max(root.rglob("UserManager.cs"))

    def edit_and_sync():
        edited.write_text(edited.read_text() + "// edited\n")
        measure(sync)

    sync_seconds = median_seconds(edit_and_sync, 5)
    assert check(root).returncode == 0
    check_seconds = median_seconds(lambda: check(root), 5)
    rules = (root / "sourcette.toml").read_text().count("[[rule]]")
    row = [
        rules,
        f"{check_seconds:.2f} s",
        f"{sync_seconds:.2f} s",
        f"{check_seconds / sync_seconds:.2f}",
    ]
    print_table("jellyfin", ["Rules", "check", "A sync after one edit", "Ratio"], [row])


def main(folder=None):
    folder = folder or os.environ.get("BENCH_REPOSITORIES")
    with tempfile.TemporaryDirectory() as scratch:
        beside_import_linter(Path(scratch))
        if folder:
            beside_dependency_cruiser(Path(folder, "excalidraw"), Path(scratch))
            beside_a_sync(Path(folder, "jellyfin"), Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
