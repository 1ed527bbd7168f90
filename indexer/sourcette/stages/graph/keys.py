"""Names for the things that resolving a file can depend on, and their hashes.

What a file has read is kept as 32-bit hashes; a collision only costs a needless resolution.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache

from xxhash import xxh3_64_intdigest

MASK = 0xFFFF_FFFF


def hashed(key: str) -> int:
    """Return a hash that fits SQLite's integers."""
    return xxh3_64_intdigest(key.encode("utf-8", "replace")) >> 1


@lru_cache(100_000)  # Most keys are read by many files.
def short_hash(key: str) -> int:
    return hashed(key) & MASK


def digest_of(data: bytes) -> int:
    return xxh3_64_intdigest(data) >> 1


def packed(keys: Iterable[str], earlier: bytes = b"") -> bytes:
    hashes = {*map(short_hash, keys), *unpacked(earlier)}
    return struct.pack(f"<{len(hashes)}I", *sorted(hashes))


def unpacked(blob: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(blob) // 4}I", blob)


def interface_key(file: int) -> str:
    return f"file {file}"


def body_key(file: int) -> str:
    return f"body {file}"


def group_key(digest: int) -> str:
    return f"group {digest}"


def targets_key(ids: Iterable[int]) -> str:
    return f"targets {sorted(ids)}"


def path_key(path: str) -> str:
    """Only the last part counts, so a search along many folders costs one key."""
    return "name " + path.rpartition("/")[2]


def listing_key(folder: str) -> str:
    return f"folder {folder}"


def manifest_key(path: str) -> str:
    return f"manifest {path}"


def manifests_key(name: str) -> str:
    return f"manifests {name}"


def export_key(ecosystem: str, name: str) -> str:
    return f"{ecosystem}:{name}"


# What all languages export, beside their own names. These are given to `export_key`.


def member_name(name: str) -> str:
    """Each method and field, for possible references."""
    return f"member {name}"


def top_name(name: str) -> str:
    """Each definition that is no member, to tell an unresolved name from a built-in one."""
    return f"top {name}"


def outside_method(type_name: str, name: str) -> str:
    return f"method {type_name} {name}"


def outside_methods(type_name: str) -> str:
    return f"methods {type_name}"


def extension_name(name: str) -> str:
    return f"extension {name}"


def required_method(name: str) -> str:
    """Each method of an interface that types implement without saying so."""
    return f"required {name}"


def embedded_interface(name: str) -> str:
    """Each such interface that embeds one of this name, and may have no method of its own."""
    return f"embeds {name}"


def called_name(name: str) -> str:
    """Each file that passes arguments to something of this name."""
    return f"calls {name}"
