"""Maven's pom.xml, Gradle's build files and its version catalogs. Names are `group:artifact`."""

import re
from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import Element

from sourcette.core.jsonc import without_comments
from sourcette.stages.graph.manifests.formats import at, read_toml, read_xml, strings, table

_STANDARD = re.compile(
    r"(?:java|jdk|sun|com\.sun|kotlin(?!\.test)|org\.w3c\.dom|org\.xml\.sax|javax\.(?:accessibility"
    r"|annotation\.processing|crypto|imageio|lang|management|naming|net|print|script|security|sound"
    r"|sql|swing|tools|xml))(?:\.|$)"
)
_COORDINATES = re.compile(r"""["']([\w.-]+):([A-Za-z][\w.-]*)(?::[^"'\s]*)?["']""")
_NAMED = re.compile(r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)""")
_PACKAGES = {
    "com.google.guava:guava": "com.google.common",
    "com.google.code.gson:gson": "com.google.gson",
    "com.google.code.findbugs:jsr305": "javax.annotation",
    "junit:junit": "org.junit",
    "org.projectlombok:lombok": "lombok",
    "commons-io:commons-io": "org.apache.commons.io",
    "com.squareup.okhttp3:okhttp": "okhttp3",
    "com.squareup.retrofit2:retrofit": "retrofit2",
    "org.jetbrains.kotlin:kotlin-test": "kotlin.test",
}


def is_standard(name: str) -> bool:
    return bool(_STANDARD.match(name))


def providers(name: str, known: Collection[str]) -> list[str]:
    """A jar's packages cannot be known without it, but they go by its group and artifact."""
    words, scores = name.split("."), {}
    for each in known:
        group, _, artifact = each.partition(":")
        group = group.removeprefix("org.jetbrains.") if "kotlinx" in group else group
        parent = group.rpartition(".")[0]
        named = len(set(re.split(r"[-.]", artifact)) & set(words[1:]))
        if each == name or f"{name}.".startswith(f"{_PACKAGES.get(each, group)}."):
            scores[each] = (2, named)
        elif artifact and named and "." in parent and name.startswith(f"{parent}."):
            scores[each] = (1, named)
    best = max(scores.values(), default=None)
    return [each for each, score in scores.items() if score == best]


def read(path: str, text: str) -> dict[str, Any]:
    if path.lower().endswith(".xml"):
        project = read_xml(text)
        group = project.findtext("groupId") or project.findtext("parent/groupId") or ""
        declared = project.findall("dependencies/dependency")
        declared += project.findall("profiles/profile/dependencies/dependency")
        return {
            "publishes": [_name(project, group)] if project.findtext("artifactId") else [],
            "declares": [_name(each, group) for each in declared],
        }
    if path.lower().endswith(".toml"):
        names = []
        for each in table(read_toml(text), "libraries").values():
            module = strings(each) or strings(each, "module")
            names.append(module[0] if module else f"{at(each, 'group')}:{at(each, 'name')}")
        return {"declares": [":".join(name.split(":")[:2]) for name in names]}
    code = without_comments(text)
    groups = re.findall(r"""(?m)^\s*group\s*=?\s*["']([\w.-]+)["']""", code)
    found = _COORDINATES.findall(code) + _NAMED.findall(code)
    return {"publishes": groups[:1], "declares": [":".join(pair) for pair in found]}


def _name(element: Element, own_group: str) -> str:
    group = (element.findtext("groupId") or own_group).replace("${project.groupId}", own_group)
    return f"{group.strip()}:{element.findtext('artifactId', '').strip()}"
