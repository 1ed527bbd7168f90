"""Usage: python dart.py ROOT   (needs `dart` on the PATH)

Prints what Dart's analysis server binds each name to; README.md has the format. If ROOT has had
no `pub get`, this writes a `.dart_tool/package_config.json` there with the project's own packages.
"""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

KINDS = {
    "type": "CLASS CLASS_TYPE_ALIAS ENUM MIXIN EXTENSION EXTENSION_TYPE TYPE_ALIAS CONSTRUCTOR",
    "function": "FUNCTION",
    "method": "METHOD GETTER SETTER",
    "variable": "TOP_LEVEL_VARIABLE ENUM_CONSTANT",
    "field": "FIELD",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
NAME = re.compile(r"[A-Za-z_$][\w$]*")


@cache
def utf16(path):
    """The server counts offsets in UTF-16."""
    return Path(path).read_bytes().decode().encode("utf-16-le")


def text(path, start, length):
    return utf16(path)[2 * start : 2 * (start + length)].decode("utf-16-le", "replace")


def configure_packages(root):
    config, packages = root / ".dart_tool" / "package_config.json", {}
    for manifest in root.rglob("pubspec.yaml"):
        if name := re.search(r"^name: *(\w+)", manifest.read_text(), re.M):
            packages[name[1]] = {"rootUri": manifest.parent.as_uri(), "packageUri": "lib/"}
    if not config.exists():
        listed = [{"name": name, **places} for name, places in packages.items()]
        config.parent.mkdir(exist_ok=True)
        config.write_text(json.dumps({"configVersion": 2, "packages": listed}))


def ask(server, method, **params):
    print(
        json.dumps({"id": "1", "method": method, "params": params}), file=server.stdin, flush=True
    )
    answers = map(json.loads, server.stdout)
    return next(each for each in answers if each.get("id") == "1").get("result")


def rows(root, path, navigation):
    for region in navigation["regions"]:
        name, before = (
            text(path, region["offset"], region["length"]),
            text(path, 0, region["offset"]),
        )
        target = navigation["targets"][region["targets"][0]]
        home = navigation["files"][target["fileIndex"]]
        is_declaration = (home, target["offset"]) == (str(path), region["offset"])
        in_comment = before.rpartition("\n")[2].lstrip().startswith(("///", "*"))
        if is_declaration or in_comment or not NAME.fullmatch(name):
            continue
        kind, targets = "external", []
        if Path(home).is_relative_to(root):
            kind = KIND_OF.get(target["kind"], "local")
            meant = text(home, target["offset"], target["length"])
            targets = [[str(Path(home).relative_to(root)), target["startLine"], meant]]
            if meant != name:  # `this`, `super`, or the class before a constructor's name.
                kind = "other"
        place = {"path": str(path.relative_to(root)), "line": before.count("\n") + 1, "name": name}
        yield place | {"kind": kind, "targets": targets}


if __name__ == "__main__":
    top = Path(sys.argv[1]).resolve()
    configure_packages(top)
    command = ["dart", "--suppress-analytics", "language-server", "--protocol=analyzer"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as dart:
        ask(dart, "analysis.setAnalysisRoots", included=[str(top)], excluded=[])
        for file in sorted(top.rglob("*.dart")):
            size = len(utf16(file)) // 2
            found = ask(dart, "analysis.getNavigation", file=str(file), offset=0, length=size)
            for row in rows(top, file, found) if found else ():
                print(json.dumps(row))
        ask(dart, "server.shutdown")
