"""Project files, Directory.*.props and packages.config."""

from collections.abc import Collection
from typing import Any

from sourcette.stages.graph.manifests.formats import read_xml
from sourcette.stages.graph.paths import name_of

_STANDARD = ("System.", "Microsoft.CSharp.", "Microsoft.Win32.", "Microsoft.VisualBasic.")


def is_standard(name: str) -> bool:
    return f"{name}.".startswith(_STANDARD)


def providers(name: str, known: Collection[str]) -> list[str]:
    """A package's namespaces start with its name, or its name starts with theirs."""
    wanted = f"{name}.".lower()
    above = [each for each in known if wanted.startswith(f"{each}.".lower())]
    below = [each for each in known if each.lower().startswith(wanted)]
    return sorted(above, key=len)[-1:] or below


def read(path: str, text: str) -> dict[str, Any]:
    project = read_xml(text)
    listed = [*project.iter("PackageReference"), *project.iter("package")]
    declares = [name for each in listed if (name := each.get("Include") or each.get("id"))]
    if not path.lower().endswith(".csproj"):
        return {"declares": declares}
    own = project.findtext(".//PackageId") or project.findtext(".//AssemblyName") or "$"
    own = name_of(path).rpartition(".")[0] if "$" in own else own.strip()
    return {"publishes": [own], "declares": declares}
