"""Setting and removing one member of a JSON file, leaving every other character as it is.

`core.strings.jsonc` finds where things are; this module only splices text. `keys` lead from
the outermost object to the member, and the text must already have been read without an error.
"""

import json
import re
from collections.abc import Sequence

from sourcette.core.strings.jsonc import Member, ObjectLayout, object_layout, without_comments

_FIRST_INDENT = re.compile(r'\n([ \t]+)"')
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)")
"""Space, and perhaps a comment, up to a line break."""


def set_member(text: str, keys: Sequence[str], value: object) -> str:
    """Return `text` with `value` at `keys`. Missing objects are added."""
    if not without_comments(text).strip():
        if text and not text.endswith("\n"):
            text += "\n"
        text += "{}\n"
    # Go in as far as there are objects. The keys that are left over become part of the value.
    holder, depth = object_layout(text), 1
    member = holder.member(keys[0])
    while depth < len(keys) and member and text[member.value_start] == "{":
        holder = object_layout(text, member.value_start)
        member = holder.member(keys[depth])
        depth += 1
    for key in reversed(keys[depth:]):
        value = {key: value}

    first_indent = _FIRST_INDENT.search(text)
    indent = first_indent[1] if first_indent else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    margin = newline + indent * depth
    written = json.dumps(value, indent=indent).replace("\n", margin)
    if member:
        return text[: member.value_start] + written + text[member.end :]
    new_member = f"{margin}{json.dumps(keys[depth - 1])}: {written}"
    return _insert_first(text, holder, new_member, closing_margin=margin.removesuffix(indent))


def _insert_first(text: str, holder: ObjectLayout, new_member: str, closing_margin: str) -> str:
    """Put a member at the top of an object, so that no line of the user's needs a comma."""
    rest_of_line = _REST_OF_LINE.match(text, holder.opening + 1)
    position = rest_of_line.end() if rest_of_line else holder.opening + 1
    if holder.members:
        new_member += ","
    elif "\n" not in text[position : holder.closing]:
        new_member += closing_margin
    return text[:position] + new_member + text[position:]


def remove_member(text: str, keys: Sequence[str]) -> str:
    """Return `text` without the member at `keys`, nor an object that this leaves empty."""
    start = 0
    for key in keys:
        holder = object_layout(text, start)
        member = holder.member(key)
        if member is None:
            return text
        start = member.value_start
    assert member is not None
    the_rest = text[holder.opening + 1 : member.start] + text[member.end : holder.closing]
    if the_rest.strip(", \t\r\n"):
        return _cut_out(text, holder, member)
    if len(keys) > 1:
        return remove_member(text, keys[:-1])
    return text[: holder.opening + 1] + text[holder.closing :]


def _cut_out(text: str, holder: ObjectLayout, member: Member) -> str:
    """Remove a member, the space before it and one comma, but no comment."""
    if member.comma is None:
        after = text[member.end :]
    else:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    before = text[: member.start].rstrip()
    follows_comment = without_comments(before).endswith(" ")
    if follows_comment and not re.match(r"[ \t]*\r?\n", after):
        before = text[: member.start]  # Keep the line break, or the comment would swallow `after`.
    if member.comma is None and len(holder.members) > 1:
        comma = holder.members[-2].comma
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    return before + after
