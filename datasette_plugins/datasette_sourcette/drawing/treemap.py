"""Two levels of a folder as nested boxes, by size, churn or community."""

from sqlite3 import Connection

from sourcette.drawing.palette import nth_color
from sourcette.drawing.treemap import lay_out
from sourcette.queries import browsing, subsystems
from sourcette.queries.asking import Project, sql_limit
from sourcette.queries.rows import Row

_WIDTH, _HEIGHT, _HEADING = 1200, 440, 22
_SMALLEST_AREA = 260
"""Smaller entries share one box."""


def treemap(db: Connection, project: Project, directory: str, by: str) -> list[Row]:
    """Return the boxes for `directory`. Places are percentages of the enclosing box."""
    totals = browsing.folder_totals(db, project)
    colors = subsystems.colors(db, project) if by == "community" else {}

    def boxes(folder: str, width: float, height: float) -> list[Row]:
        entries = []
        for entry in browsing.folder_entries(db, project, folder, "name", sql_limit(None)):
            if entry["kind"] == "directory":
                entry["community"] = totals.community.get(entry["path"])
                entry["commits"] = totals.commits[entry["path"]]
            entries.append(
                {key: entry[key] for key in ("name", "path", "kind", "community")}
                | {"value": entry["commits" if by == "churn" else "size"] or 0}
                | {"color": colors.get(entry["community"])}
            )
        return _placed(entries, folder, width, height)

    outer = boxes(directory, _WIDTH, _HEIGHT)
    for position, box in enumerate(outer):
        width, height = box["width"] * _WIDTH / 100, box["height"] * _HEIGHT / 100 - _HEADING
        roomy = box["kind"] == "directory" and width > 60 and height > 24
        box["children"] = boxes(box["path"], width, height) if roomy else []
        if by != "community" and box["kind"] != "rest":
            for part in (box, *box["children"]):
                part["color"] = nth_color(position)
    return outer


def _placed(entries: list[Row], folder: str, width: float, height: float) -> list[Row]:
    boxes = []
    for tile in lay_out(entries, lambda e: e["value"], width, height, smallest_area=_SMALLEST_AREA):
        rest = {"name": f"{len(tile.items):,} more", "path": folder, "kind": "rest"}
        box = tile.items[0] if len(tile.items) == 1 else rest | {"community": None, "color": None}
        boxes.append(
            box
            | {
                "value": tile.value,
                "left": round(100 * tile.left / width, 3),
                "top": round(100 * tile.top / height, 3),
                "width": round(100 * tile.width / width, 3),
                "height": round(100 * tile.height / height, 3),
            }
        )
    return boxes
