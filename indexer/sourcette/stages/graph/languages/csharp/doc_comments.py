"""C#'s doc comments are XML. Readers get them as prose."""

import html
import re

_REWRITES = (
    (r'<(?:type)?param name="([^"]*)"\s*>\s*', r"\1: "),
    (r'<exception cref="([^"]*)"\s*>\s*', r"Throws \1: "),
    (r"<returns>\s*", "Returns: "),
    (r'<(?:see|seealso|paramref|typeparamref) \w+="(?:\w:)?([^"]*)"\s*/>', r"\1"),
    (
        r"</?(?:summary|remarks|(?:type)?param|exception|returns|see(?:also)?|c|code|para|value"
        r"|example|inheritdoc|list|item|term|description|br)\b[^<>]*>",
        "",
    ),
)


def as_prose(comment: str | None) -> str | None:
    """Take out the tags, keeping what they name.

    >>> as_prose('<param name="id">The <see cref="User"/>.</param>')
    'id: The User.'
    """
    text = comment or ""
    for tag, replacement in _REWRITES if "<" in text else ():
        text = re.sub(tag, replacement, text)
    return html.unescape(text).strip() or None
