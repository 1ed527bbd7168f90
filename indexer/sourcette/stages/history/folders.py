"""A project's main folders: the few parts by which its ownership and its trends are told."""

from collections import Counter
from collections.abc import Collection, Mapping

_MOST_FOLDERS = 12
_SMALLEST_SHARE = 0.02
_LARGEST_SHARE = 0.5


def main_folders(lines: Mapping[str, int]) -> list[str]:
    """Return the main folders, the largest first, given the lines of each source file.

    They are the top folders, except that one with most of the code, such as `src`, gives way to
    those inside it, if they hold most of its lines. None lies in another.
    """
    sizes, children = Counter[str](), dict[str, set[str]]()
    for path, count in lines.items():
        parent, names = ".", path.split("/")[:-1]
        for depth in range(len(names)):
            folder = "/".join(names[: depth + 1])
            sizes[folder] += count
            children.setdefault(parent, set()).add(folder)
            parent = folder
    total = sum(lines.values())
    chosen, waiting = [], list(children.get(".", ()))
    while waiting:
        folder = waiting.pop()
        inner = [
            each for each in children.get(folder, ()) if sizes[each] >= _SMALLEST_SHARE * total
        ]
        inside = sum(sizes[each] for each in inner)
        if sizes[folder] > _LARGEST_SHARE * total and inside > 0.8 * sizes[folder]:
            waiting += inner
        elif sizes[folder] >= _SMALLEST_SHARE * total:
            chosen.append(folder)
    return sorted(chosen, key=lambda folder: (-sizes[folder], folder))[:_MOST_FOLDERS]


def folder_of(path: str, folders: Collection[str]) -> str | None:
    """Return the one of `folders` that holds a file, if any does."""
    return next((folder for folder in folders if path.startswith(folder + "/")), None)
