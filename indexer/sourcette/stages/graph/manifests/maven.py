"""pom.xml. `parent` is the name of the POM that it inherits from, or ""."""

from typing import Any
from xml.etree.ElementTree import Element

from sourcette.stages.graph.manifests.common.formats import read_xml
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    PEER,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
)

_SCOPES = {"test": DEVELOPMENT, "provided": PEER}


def read(text: str) -> dict[str, Any]:
    project = read_xml(text)
    group = _text(project, "groupId") or _text(project, "parent/groupId")
    declared = project.findall("dependencies/dependency")
    declared += project.findall("profiles/profile/dependencies/dependency")
    own = [_name(project, group)] if _text(project, "artifactId") else []
    parent = "".join(_name(each, group) for each in project.findall("parent"))
    properties = {each.tag: (each.text or "").strip() for each in project.findall("properties/*")}
    properties["project.parent.version"] = _text(project, "parent/version")
    properties["project.version"] = _text(project, "version") or _text(project, "parent/version")
    return declaring(own, [_requirement(text, each, group) for each in declared]) | {
        "versions": {
            _name(each, group): _text(each, "version")
            for each in project.findall("dependencyManagement/dependencies/dependency")
        },
        "properties": properties,
        "parent": parent,
        "siblings": [parent] if parent else [],
    }


def _requirement(text: str, dependency: Element, own_group: str) -> Requirement:
    written = _text(dependency, "scope")
    scope = _SCOPES.get(written, OPTIONAL if _text(dependency, "optional") == "true" else RUNTIME)
    artifact = f"<artifactId>{_text(dependency, 'artifactId')}</artifactId>"
    return Requirement(
        _name(dependency, own_group),
        _text(dependency, "version"),
        scope,
        line_of(text, artifact, "</dependencyManagement>"),
        "needed only at run time" if written == "runtime" else "",
    )


def _name(element: Element, own_group: str) -> str:
    group = _text(element, "groupId") or own_group
    for variable in ("${project.groupId}", "${project.parent.groupId}"):
        group = group.replace(variable, own_group)
    return f"{group}:{_text(element, 'artifactId')}"


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
