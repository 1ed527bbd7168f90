"""Usage: python rust.py ROOT   (ROOT holds Cargo.toml)

Prints what rust-analyzer binds each name to; README.md has the format. It needs `cargo`, `rustc`,
`rust-analyzer` and the standard library's source. Other crates are not downloaded and no build
script is run, so names that depend on them are left out.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

# Field numbers of scip.proto.
DOCUMENTS = 2
PATH, OCCURRENCES, SYMBOLS = 1, 2, 3
RANGE, SYMBOL, ROLES = 1, 2, 3
NAME, KIND = 1, 5
IS_DEFINITION = 1
ENUM_MEMBER, FIELD = 12, 15
PATH_WORDS = ("self", "Self", "super", "crate")


def output(*command, cwd=None):
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def standard_crates(library):
    needs = {"core": [], "alloc": ["core"], "std": ["core", "alloc"]}
    return [
        {
            "display_name": name,
            "root_module": f"{library}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": list(needs).index(each), "name": each} for each in others],
        }
        for name, others in needs.items()
    ]


def workspace_crates(root):
    """Describe each target with all its features, and with its dependencies in the workspace."""
    metadata = output("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", cwd=root)
    packages = json.loads(metadata)["packages"]
    targets = [(package, target) for package in packages for target in package["targets"]]
    libraries = {
        package["name"]: {"crate": number, "name": target["name"].replace("-", "_")}
        for number, (package, target) in enumerate(targets)
        if {"lib", "rlib", "proc-macro"} & set(target["kind"])
    }
    for number, (package, target) in enumerate(targets):
        names = [package["name"], *(each["name"] for each in package["dependencies"])]
        needed = [libraries[name] for name in dict.fromkeys(names) if name in libraries]
        yield {
            "display_name": target["name"].replace("-", "_"),
            "root_module": target["src_path"],
            "edition": target["edition"],
            "deps": [each for each in needed if each["crate"] != number],
            "cfg": ["test", *(f'feature="{name}"' for name in package["features"])],
        }


def scip_index(root):
    """Run rust-analyzer on a description of the workspace, which spares it the registry."""
    sysroot = output("rustc", "--print", "sysroot")
    library = f"{sysroot}/lib/rustlib/src/rust/library"
    project = {
        "sysroot": sysroot,
        "sysroot_src": library,
        "sysroot_project": {"crates": standard_crates(library)},
        "crates": list(workspace_crates(root)),
    }
    (root / "rust-project.json").write_text(json.dumps(project))
    output("rust-analyzer", "scip", ".", cwd=root)
    return (root / "index.scip").read_bytes()


def numbers(data, at=0):
    """Yield each variable-length integer from an offset on, with the offset after it."""
    value = shift = 0
    for end in range(at, len(data)):
        value |= (data[end] & 0x7F) << shift
        shift += 7
        if data[end] < 0x80:
            yield value, end + 1
            value = shift = 0


def message(data):
    """Return the fields of a protocol buffer by number. SCIP has only integers and strings."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = next(numbers(data, at))
        value, at = next(numbers(data, at))
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def occurrences(root, document):
    """Yield the line, the name, the symbol, and whether that is being defined."""
    lines = (root / document[PATH][0].decode()).read_bytes().split(b"\n")
    for each in map(message, document[OCCURRENCES]):
        row, start, *rest = (value for value, _ in numbers(each[RANGE][0]))
        name = lines[row][start : rest[0]].decode(errors="replace") if len(rest) == 1 else ""
        if name.isidentifier():
            yield row + 1, name, each[SYMBOL][0].decode(), sum(each[ROLES]) & IS_DEFINITION


def kind_of(symbol, declared_as):
    if symbol.startswith("local "):
        return "local"
    if declared_as == FIELD:
        return "field"
    if symbol.endswith("/"):  # A module, which is a file or a mere scope to us.
        return "other"
    if symbol.endswith("()."):
        return "method" if re.search(r"[#\]][^/]+$", symbol) else "function"
    if symbol.endswith("!"):
        return "function"
    return "type" if symbol.endswith("#") and declared_as != ENUM_MEMBER else "variable"


def report(root):
    documents = [message(each) for each in message(scip_index(root))[DOCUMENTS]]
    definitions, kinds, uses = defaultdict(list), {}, []
    for document in documents:
        path = document[PATH][0].decode()
        for each in map(message, document[SYMBOLS]):
            kinds[each[NAME][0].decode()] = sum(each[KIND])
        for line, name, symbol, defines in occurrences(root, document):
            symbol += f" {path}" if symbol.startswith("local ") else ""
            if defines:
                definitions[symbol].append([path, line, name])
            elif name not in PATH_WORDS:
                uses.append((path, line, name, symbol))
    for path, line, name, symbol in dict.fromkeys(uses):
        # Items in different functions, tests or examples can share a symbol.
        targets = definitions[symbol]
        targets = [each for each in targets if each[0] == path] or targets
        if targets or symbol.endswith("/"):
            kind = kind_of(symbol, kinds.get(symbol))
        else:  # What a macro has defined is in the project, but has no place.
            kind = "external" if "rust-lang/rust" in symbol or symbol not in kinds else "other"
        row = {"path": path, "line": line, "name": name, "kind": kind, "targets": targets}
        print(json.dumps(row))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:  # The run leaves files in the workspace.
        unwanted = shutil.ignore_patterns(".git")
        report(shutil.copytree(sys.argv[1], Path(folder, "copy"), symlinks=True, ignore=unwanted))
