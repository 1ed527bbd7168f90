"""The overview's map: folders and files as nested boxes, as deep as there is room for names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from sourcette.drawing.palette import GREY, heat, nth_color, safe_color, tint
from sourcette.drawing.treemap import Tile, lay_out
from sourcette.queries.asking import Project
from sourcette.queries.graph import subsystems
from sourcette.queries.rows import Row
from sourcette.queries.tree import project_map
from sourcette.queries.tree.project_map import Entry

WIDE, NARROW = (1300, 480), (340, 560)
"""Pixels, on a desk and on a phone. charts.css stretches the map to the window."""
_HEADING = 20
_SMALLEST_AREA = 420
"""Smaller entries share one box."""
_LEAST_OPEN = (64, 44)
"""The least room below its heading in which a folder shows what it holds."""
_DEEPEST = 6
_MOST_IN_LEGEND = 12
_STRENGTH = 0.55
"""Of a colour, so that dark text can be read on it."""


@dataclass(frozen=True)
class Coloring:
    """What the boxes are coloured by."""

    values: Mapping[str, Any]
    """By path: a name or a number."""
    colors: Mapping[str, str]
    """By name. It is empty for numbers."""
    highest: float
    legend: list[Row]

    def color(self, path: str) -> str:
        value = self.values.get(path)
        if isinstance(value, int | float):
            return _heat(value, self.highest)
        return tint(self.colors.get(str(value), GREY), _STRENGTH if value else _STRENGTH / 2)


def _heat(value: float, highest: float) -> str:
    """A few files have most of any count, so the scale is one of square roots."""
    return tint(heat(math.sqrt(value / highest)), 0.8)


def coloring(db: Connection, project: Project, measure: str, trait: str | None) -> Coloring:
    if trait is None:
        return Coloring({}, {}, 0, [])
    values = project_map.traits(db, project, measure, trait)
    if trait in ("complexity", "change"):
        highest = max(values.values(), default=0) or 1
        steps = sorted({round(highest * share) for share in (0, 0.06, 0.25, 0.55, 1)})
        legend = [{"label": f"{step:,}", "color": _heat(step, highest)} for step in steps]
        return Coloring(values, {}, highest, legend if values else [])
    named = project_map.commonest(db, project, measure, trait)[:_MOST_IN_LEGEND]
    if trait == "community":
        colors = {name: safe_color(color) for name, color in subsystems.colors(db, project).items()}
    else:
        colors = {name: nth_color(position) for position, name in enumerate(named)}
    legend = [{"label": name, "color": tint(colors.get(name, GREY), _STRENGTH)} for name in named]
    return Coloring(values, colors, 0, legend)


def boxes(
    contents: Mapping[str, list[Entry]],
    colors: Coloring,
    folder: str,
    size: tuple[float, float],
    depth: int = 1,
) -> list[Row]:
    """Return the boxes in `folder`. Places are percentages of the enclosing box."""
    width, height = size
    entries = contents.get(folder, [])
    found = []
    for tile in lay_out(entries, lambda e: e.amount, width, height, smallest_area=_SMALLEST_AREA):
        box = _box(contents, colors, folder, tile)
        room = tile.width, tile.height - _HEADING
        has_room = room[0] >= _LEAST_OPEN[0] and room[1] >= _LEAST_OPEN[1] and depth < _DEEPEST
        is_open = box["kind"] == "directory" and has_room
        found.append(
            box
            | {
                "left": round(100 * tile.left / width, 3),
                "top": round(100 * tile.top / height, 3),
                "width": round(100 * tile.width / width, 3),
                "height": round(100 * tile.height / height, 3),
                "children": boxes(contents, colors, box["path"], room, depth + 1)
                if is_open
                else [],
            }
        )
    return found


def _box(
    contents: Mapping[str, list[Entry]], colors: Coloring, folder: str, tile: Tile[Entry]
) -> Row:
    entry, *others = tile.items
    if others:
        name, path, kind = f"{len(tile.items):,} more", folder, "rest"
    else:
        # A folder that holds only one folder shares its box, as in `src/main/java`.
        while (
            entry.is_folder and len(contents[entry.path]) == 1 and contents[entry.path][0].is_folder
        ):
            [entry] = contents[entry.path]
        path, kind = entry.path, "directory" if entry.is_folder else "file"
        name = path.removeprefix(f"{folder}/")
    return {
        "name": name,
        "path": path,
        "kind": kind,
        "value": tile.value,
        "trait": None if others else colors.values.get(path),
        "color": tint(GREY, _STRENGTH / 2) if others else colors.color(path),
    }
