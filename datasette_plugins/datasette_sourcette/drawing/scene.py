"""The nodes and edges of one level of the graph page."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from datasette_sourcette.page_request import PageRequest
from sourcette.drawing.palette import PACKAGE
from sourcette.drawing.viewer import short_labels
from sourcette.queries.rows import Row

_MOST_PACKAGES = 30


@dataclass
class Scene:
    """What `drawing/viewer/viewer.js` draws, with the addresses that each node leads to."""

    level: str
    """What the nodes are: projects, communities, files, definitions, or a chain."""
    project: str | None
    within: list[str] = field(default_factory=list)
    """The communities that hold the nodes, outermost first."""
    nodes: dict[str, Row] = field(default_factory=dict)
    edges: list[Row] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What was left out to keep the picture legible."""

    def node(
        self,
        kind: str,
        name: str,
        at: tuple[float, float],
        *,
        degree: int,
        color: str | None,
        label: str | None = None,
        url: str | None = None,
        page: str | None = None,
        files: int | None = None,
    ) -> str:
        """Add a node and return its key. `url` is the level below it, and `page` its own page."""
        key = f"{kind}:{name}"
        self.nodes.setdefault(key, {
            "key": key, "kind": kind, "name": name, "label": label or name,
            "x": round(at[0] or 0, 3), "y": round(at[1] or 0, 3),
            "degree": degree, "files": files, "color": color, "url": url, "page": page,
        })  # fmt: skip
        return key

    def add_file(self, request: PageRequest, file: Row, at: tuple[float, float]) -> str:
        project, path = str(self.project), file["path"]
        return self.node(
            "file",
            path,
            at,
            degree=file["degree"],
            color=file["color"],
            url=level_url(request, project, path=path),
            page=request.links.file(project, path),
        )

    def label_files(self) -> None:
        """Give each file as much of its path as tells it from the others."""
        files = {node["name"]: node for node in self.nodes.values() if node["kind"] == "file"}
        for path, label in short_labels(files).items():
            files[path]["label"] = label

    def edge(
        self,
        source: str,
        target: str,
        kind: str = "imports",
        weight: int = 1,
        minor: bool = False,
        page: str | None = None,
    ) -> None:
        """Add an edge. A minor one is drawn only while one of its ends is chosen.

        `page` shows what lies behind it.
        """
        if source != target and source in self.nodes and target in self.nodes:
            self.edges.append(
                {
                    "source": source,
                    "target": target,
                    "kind": kind,
                    "weight": weight,
                    "minor": minor,
                    "page": page,
                }
            )

    def add_packages(self, uses: Iterable[tuple[str, str, int]]) -> None:
        """Ring the scene with packages, given (node's key, package, imports), each by its users."""
        uses = [use for use in uses if use[0] in self.nodes]
        totals: Counter[str] = Counter()
        pull: dict[str, complex] = {}
        places = {key: complex(node["x"], node["y"]) for key, node in self.nodes.items()}
        centre = sum(places.values()) / max(len(places), 1)
        for key, package, count in uses:
            totals[package] += count
            pull[package] = pull.get(package, 0) + count * (places[key] - centre)
        shown = sorted(totals, key=lambda name: (-totals[name], name))[:_MOST_PACKAGES]
        shown.sort(key=lambda name: math.atan2(pull[name].imag, pull[name].real))
        radius = 1.25 * (max((abs(at - centre) for at in places.values()), default=0) or 1)
        for name, (x, y) in zip(shown, arc(len(shown), radius, -180, 180), strict=True):
            at = (centre.real + x, centre.imag + y)
            self.node("package", name, at, degree=totals[name], color=PACKAGE)
        for key, package, count in uses:
            self.edge(key, f"package:{package}", weight=count)
        self.left_out(len(shown), len(totals), "most used packages")

    def left_out(self, shown: int, total: int, what: str) -> None:
        if shown < total:
            self.notices.append(f"Showing the {shown:,} {what}, of {total:,}.")


def level_url(request: PageRequest, project: str, **level: str) -> str:
    external = 1 if request.flag("external") else None
    return request.links.page("graph", project=project, **level, external=external)


def arc(count: int, radius: float, start: float, end: float) -> Sequence[tuple[float, float]]:
    """Return `count` points spread between two angles, in degrees."""
    angles = [math.radians(start + (end - start) * (n + 0.5) / count) for n in range(count)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
