"""Turning the bytes of files and file names into text."""

_UTF8_BOM = b"\xef\xbb\xbf"
UTF16_BOMS = (b"\xff\xfe", b"\xfe\xff")

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
_CONTROLS_IN_PROSE = {code: text for code, text in _CONTROLS.items() if chr(code) not in "\n\t"}
# These reorder the rest of a line, so that a name or a path reads as another.
_CONTROLS |= {code: f"\\u{code:04x}" for code in (*range(0x202A, 0x202F), *range(0x2066, 0x206A))}


def without_bom(data: bytes) -> bytes:
    """Return the bytes that ripgrep searches: UTF-16 becomes UTF-8, and a BOM is dropped."""
    if data.startswith(UTF16_BOMS):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(_UTF8_BOM)


def decode(data: bytes) -> str:
    """Return a file's text, whichever BOM it was saved with."""
    return without_bom(data).decode("utf-8", "replace")


def path_text(raw: bytes) -> str:
    """Return a path as the public tables spell it: bytes that are not UTF-8 become `\\xNN`."""
    return raw.decode("utf-8", "backslashreplace")


def printable(text: str, *, prose: bool = False) -> str:
    """Escape what a terminal would act on. `prose` keeps line breaks and tabs."""
    if text.isprintable():
        return text
    escaped = text.translate(_CONTROLS_IN_PROSE if prose else _CONTROLS)
    return escaped.encode("utf-8", "backslashreplace").decode()
