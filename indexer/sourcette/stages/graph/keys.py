"""Names for the things that resolving a file can depend on, and their hashes."""

from collections.abc import Iterable

from xxhash import xxh3_64_intdigest


def hashed(key: str) -> int:
    """Return a hash that fits SQLite's integers."""
    return xxh3_64_intdigest(key.encode("utf-8", "replace")) >> 1


def interface_key(file: int) -> str:
    return f"file {file}"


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
