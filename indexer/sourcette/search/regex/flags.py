"""ripgrep's flags, sorted by what they mean for an indexed search."""

from __future__ import annotations

from sourcette.core.errors import PatternError

Flag = tuple[str, str | None]
"""A long name without its dashes, and its value if it takes one."""

_SHORT = dict(
    pair.split("=")
    for pair in """
    A=after-context B=before-context C=context b=byte-offset s=case-sensitive c=count
    E=encoding f=file l=files-with-matches F=fixed-strings L=follow g=glob h=help .=hidden
    i=ignore-case v=invert-match n=line-number x=line-regexp M=max-columns m=max-count
    d=max-depth U=multiline I=no-filename N=no-line-number 0=null o=only-matching P=pcre2
    p=pretty q=quiet e=regexp r=replace z=search-zip S=smart-case a=text j=threads t=type
    T=type-not u=unrestricted V=version H=with-filename w=word-regexp
    """.split()  # noqa: SIM905
)


def flag_names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAKE_A_VALUE = flag_names("""
    after-context before-context color colors context context-separator dfa-size-limit encoding
    engine field-context-separator field-match-separator file generate glob hostname-bin
    hyperlink-format iglob ignore-file max-columns max-count max-depth maxdepth max-filesize
    path-separator pre pre-glob regex-size-limit regexp replace sort sortr threads type
    type-add type-clear type-not
""")

SELECTING = flag_names("""
    glob iglob glob-case-insensitive no-glob-case-insensitive type type-not type-add type-clear
    max-depth maxdepth max-filesize ignore-file one-file-system
""")
"""These choose among files. ripgrep ignores them for a named file, so they are applied first."""

_PLANNED = SELECTING | flag_names("""
    after-context before-context block-buffered byte-offset case-sensitive color colors column
    context context-separator count count-matches dfa-size-limit field-context-separator
    field-match-separator files-with-matches fixed-strings heading hidden hyperlink-format
    ignore-case json line-buffered line-number line-regexp max-columns max-columns-preview
    max-count mmap multiline multiline-dotall no-column no-config no-context-separator
    no-filename no-fixed-strings no-heading no-hidden no-json no-line-number no-messages no-mmap
    no-multiline no-trim null only-matching path-separator pretty quiet regex-size-limit replace
    smart-case threads trim vimgrep with-filename word-regexp
""")

_ANY_FILE = flag_names("""
    auto-hybrid-regex crlf engine files-without-match include-zero invert-match no-unicode
    passthru passthrough pcre2
""")


def is_planned(name: str) -> bool:
    """Tell whether, with this flag, a file still needs a match of the pattern to show."""
    return name in _PLANNED


def works_on_a_list(name: str) -> bool:
    """Tell whether this flag does the same on batches of named files as on one walk."""
    return name in _PLANNED or name in _ANY_FILE


def widens_the_walk(name: str) -> bool:
    return name in ("unrestricted", "follow", "no-require-git") or name.startswith("no-ignore")


def parse_flags(arguments: list[str], extra: frozenset[str]) -> tuple[list[Flag], list[str]]:
    """Split a command line into flags and the rest. `extra` names more that take a value."""
    flags: list[Flag] = []
    rest: list[str] = []
    queue = arguments[::-1]

    def add(name: str, attached: str | None, spelt: str) -> None:
        if attached is None and (name in _TAKE_A_VALUE or name in extra):
            if not queue:
                raise PatternError(f"{spelt} needs a value")
            attached = queue.pop()
        flags.append((name, attached))

    while queue:
        argument = queue.pop()
        if argument == "--":
            rest += queue[::-1]
            break
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            add(name, value if equals else None, argument)
        elif argument.startswith("-") and argument != "-":
            for at, letter in enumerate(argument[1:], 2):
                if letter not in _SHORT:
                    raise PatternError(
                        f"unknown flag -{letter} in {argument}; "
                        "put -e or -- before a pattern that starts with a dash"
                    )
                if _SHORT[letter] in _TAKE_A_VALUE and argument[at:]:
                    add(_SHORT[letter], argument[at:].removeprefix("="), argument)
                    break
                add(_SHORT[letter], None, "-" + letter)
        else:
            rest.append(argument)
    return flags, rest


def spell(flags: list[Flag] | tuple[Flag, ...]) -> list[str]:
    """Return flags as arguments. A value stands apart, since ripgrep 13 trims `=` after `=`."""
    arguments = []
    for name, value in flags:
        if value is None:
            arguments.append(f"--{name}")
        elif value.startswith("-") or name not in _TAKE_A_VALUE:
            arguments.append(f"--{name}={value}")
        else:
            arguments += [f"--{name}", value]
    return arguments
