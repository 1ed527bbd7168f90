"""Project files, Directory.*.props and packages.config.

`siblings` are the names of the projects that this one refers to. `usings` are its global usings:
each is a name, an alias or "", and whether it is static. `namespace` is its `RootNamespace`.
"""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from sourcette.stages.graph.manifests.common.formats import read_xml
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    INDIRECT,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
)
from sourcette.stages.graph.paths import name_of

_STANDARD = ("System.", "Microsoft.CSharp.", "Microsoft.Win32.", "Microsoft.VisualBasic.")
_WEB_SDK = re.compile(r"Microsoft\.NET\.Sdk\.(?:Web|Razor|Worker|BlazorWebAssembly)", re.I)


def is_standard(name: str) -> bool:
    return f"{name}.".startswith(_STANDARD)


def read(path: str, text: str) -> dict[str, Any]:
    project = read_xml(text)
    properties = {
        each.tag: (each.text or "").strip()
        for group in project.iter("PropertyGroup")
        for each in group
    }
    is_project = path.lower().endswith("proj")
    own = properties.get("PackageId") or properties.get("AssemblyName") or "$"
    own = _stem(path) if "$" in own else own
    manifest = declaring([own] if is_project else [], _requirements(project, text, properties))
    if not is_project and not manifest["requirements"]:
        del manifest["requirements"]
    if any("Paket" in each.get("Project", "") for each in project.iter("Import")):
        manifest["incomplete"] = "its packages are managed by Paket"
    return manifest | {
        "versions": {
            name: _setting(each, "Version")
            for each in project.iter("PackageVersion")
            if (name := each.get("Include") or each.get("Update"))
        },
        "properties": {name: value for name, value in properties.items() if value[:1].isdigit()},
        "namespace": properties.get("RootNamespace", ""),
        "siblings": [_stem(each.get("Include", "")) for each in project.iter("ProjectReference")],
        "usings": [
            (name, _setting(each, "Alias"), _setting(each, "Static").lower() == "true")
            for each in project.iter("Using")
            if (name := each.get("Include"))
        ],
    }


def _requirements(project: Element, text: str, properties: dict[str, str]) -> Iterator[Requirement]:
    is_test = properties.get("IsTestProject", "").lower() == "true" or any(
        each.get("Include", "").lower() == "microsoft.net.test.sdk" for each in project.iter()
    )
    for each in project.iter():
        written = each.get("Include") or each.get("id") or ""
        if each.tag in ("PackageReference", "GlobalPackageReference", "package"):
            is_tool = (
                each.tag == "GlobalPackageReference"
                or _setting(each, "PrivateAssets").lower() == "all"
                or each.get("developmentDependency") == "true"
            )
            version = _setting(each, "VersionOverride") or _setting(each, "Version")
            scope = DEVELOPMENT if is_test or is_tool else RUNTIME
            for name in map(str.strip, written.split(";")):
                line = line_of(text, f'"{written}"') or line_of(text, name)
                yield Requirement(name, version or each.get("version", ""), scope, line)
        elif each.tag in ("FrameworkReference", "Reference"):
            name = written.partition(",")[0].strip()
            if not is_standard(name):
                yield Requirement(name, "", INDIRECT, line_of(text, name))
    if _WEB_SDK.match(project.get("Sdk", "")):
        yield Requirement("Microsoft.AspNetCore.App", "", INDIRECT, line_of(text, "Sdk"))


def _setting(item: Element, name: str) -> str:
    """An item's settings are attributes or children."""
    return (item.get(name) or item.findtext(name) or "").strip()


def _stem(path: str) -> str:
    return name_of(path.replace("\\", "/")).rpartition(".")[0]
