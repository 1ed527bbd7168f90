"""The builds of Java, Kotlin and Scala: see `maven`, `gradle` and `sbt`.

A package's name is `group:artifact`.
"""

import re
from typing import Any

from sourcette.stages.graph.manifests import gradle, maven, sbt

_STANDARD = re.compile(
    r"(?:java|jdk|sun|android|dalvik|kotlin(?!\.test)|org\.w3c\.dom|org\.xml\.sax|org\.ietf\.jgss"
    r"|scala(?!\.xml|\.scalajs|\.scalanative)"
    r"|com\.sun\.(?:java|jdi|management|net|nio|org|security|source|tools)"
    r"|javax\.(?:accessibility|annotation\.processing|crypto|imageio|lang|management|naming|net"
    r"|print|rmi|script|security|smartcardio|sound|sql|swing|tools|transaction\.xa"
    r"|xml(?!\.bind|\.ws|\.soap)))(?:\.|$)"
)


def is_standard(name: str) -> bool:
    return bool(_STANDARD.match(name))


def read(path: str, text: str) -> dict[str, Any] | None:
    extension = path.lower().rpartition(".")[2]
    if extension == "xml":
        return maven.read(text)
    if extension in ("sbt", "scala"):
        return sbt.read(path, text)
    return gradle.read_catalog(path, text) if extension == "toml" else gradle.read(path, text)
