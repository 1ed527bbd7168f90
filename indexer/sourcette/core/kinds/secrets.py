"""Which file names hold secrets, whose content is never stored or shown.

The `secrets` setting is a list of globs, and of exceptions that start with `!`. A process may
not see the settings of the one that built an index: an agent's server or a scheduled job often
has another environment. So each project remembers its globs, and keeps them until told otherwise.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEFAULT_SECRETS = (
    *(".env", ".env.*", "*.env", ".netrc", ".pgpass", ".pypirc", ".npmrc", ".htpasswd"),
    *(".git-credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk"),
    *("id_ed25519_sk", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore"),
    *("!.env*example*", "!.env*sample*", "!.env*template*", "!.env*.dist"),
    *("!example.env", "!sample.env"),
)


def secrets_in_force(
    users: tuple[str, ...] | None, projects: tuple[str, ...], remembered: tuple[str, ...] | None
) -> tuple[str, ...]:
    """Combine the user's list, that of the project's own file, and the one that was last used.

    None is no list. The user's replaces the defaults, unless it has only exceptions. A remembered
    glob stays until a list has that same glob as an exception. A remembered exception stays only
    as one of the defaults, so that a doubt is settled on the side of secrecy.
    """
    given = (users or ()) + projects
    only_amends = users is None or (users and all(entry.startswith("!") for entry in users))
    replaces_defaults = not only_amends
    if remembered is None:
        remembered = () if replaces_defaults else DEFAULT_SECRETS

    def stays(entry: str) -> bool:
        if entry.startswith("!"):
            return entry in DEFAULT_SECRETS and not replaces_defaults and entry[1:] not in given
        return f"!{entry}" not in given

    kept = [entry for entry in remembered if entry in given or stays(entry)]
    return tuple(dict.fromkeys([*kept, *given]))


def secret_test(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test of a file's base name against the `secrets` setting."""
    import fnmatch
    import re

    def any_of(globs: list[str]) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)

    secret = any_of([glob for glob in patterns if not glob.startswith("!")])
    exception = any_of([glob[1:] for glob in patterns if glob.startswith("!")])
    return lambda name: bool(secret.match(name)) and not exception.match(name)
