"""MIME types: from our own table, then Python's, then the `mime` package's for rare ones."""

import mimetypes
import warnings
from functools import cache

from sourcette.core.kinds.languages import Language


def mime_type(extension: str, language: Language | None) -> str | None:
    return language.mime_type if language else _by_extension(extension.lower())


@cache
def _standard_types() -> dict[str, str]:
    # A private table, because the module's own is mixed with this machine's mime.types.
    loose, strict = mimetypes.MimeTypes().types_map
    return loose | strict


@cache
def _by_extension(extension: str) -> str | None:
    if not extension:
        return None
    if extension in _standard_types():
        return _standard_types()[extension]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It dates from 2016.
        from mime import Types

    found = Types.of("file" + extension)
    return min(str(kind.content_type) for kind in found) if found else None
