"""The files that the pages can show as more than text, by their extension."""

from posixpath import splitext

IMAGE_TYPES = {
    ".avif": "image/avif", ".bmp": "image/bmp", ".gif": "image/gif", ".ico": "image/x-icon",
    ".jpeg": "image/jpeg", ".jpg": "image/jpeg", ".png": "image/png", ".svg": "image/svg+xml",
    ".webp": "image/webp",
}  # fmt: skip
_PREVIEWS = {
    **dict.fromkeys(IMAGE_TYPES, "image"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    ".ipynb": "notebook",
}


def extension(path: str) -> str:
    return splitext(path)[1].lower()


def preview_kind(path: str) -> str | None:
    """Return `image`, `markdown`, `notebook`, or None for a file that is shown as its source."""
    return _PREVIEWS.get(extension(path))
