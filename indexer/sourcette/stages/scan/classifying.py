"""A file's language, MIME type and roles, from all that is known of it."""

from collections.abc import Mapping
from typing import NamedTuple

from sourcette.core.kinds.languages import LANGUAGES, extension_of, language_of
from sourcette.core.kinds.role_clues import role_by_content
from sourcette.core.kinds.roles import file_roles
from sourcette.stages.scan.declarations import Declarations
from sourcette.stages.scan.language_clues import language_by_content
from sourcette.stages.scan.mime_types import mime_type


class Classification(NamedTuple):
    """Columns of `files`."""

    language: str | None
    mime_type: str | None
    role: str
    is_test: bool
    is_generated: bool
    is_vendored: bool


def classify_path(path: str, declarations: Declarations | None = None) -> Classification:
    """Classify a file whose content is not known, or not yet."""
    usual = language_of(path.rpartition("/")[2])
    declared = declarations.roles(path) if declarations else {}
    return _classification(path, usual.name if usual else None, None, declared)


def classify_text(
    path: str, text: bytes, declarations: Declarations, by_path: Classification | None = None
) -> Classification:
    """`by_path`, if known, is what `classify_path` said of the path alone. It mostly stands."""
    language = declarations.language(path) or language_by_content(path.rpartition("/")[2], text)
    by_content = role_by_content(language, text)
    declared = declarations.roles(path)
    if by_path and by_path.language == language and not by_content and not declared:
        return by_path
    return _classification(path, language, by_content, declared)


def classify_binary(path: str, declarations: Declarations) -> Classification:
    """A binary file is in no language, whatever its name: a `.ts` video is not TypeScript."""
    return _classification(path, None, None, declarations.roles(path))


def _classification(
    path: str, language: str | None, by_content: str | None, declared: Mapping[str, bool]
) -> Classification:
    extension = extension_of(path.rpartition("/")[2])
    mime = mime_type(extension, LANGUAGES[language] if language else None)
    return Classification(language, mime, *file_roles(path, language, by_content, declared))
