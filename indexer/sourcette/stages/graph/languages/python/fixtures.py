"""pytest's fixtures: a test's parameter holds what the fixture of that name returns or yields."""

import re
from collections.abc import Sequence

from sourcette.stages.graph.paths import name_of

FIXTURE = "fixture "
"""Before a name that is to be looked up among fixtures. Each is an alias under such a name."""

_DECORATOR = re.compile(r"@(?:pytest(?:_asyncio)?\.)?fixture\b")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)["']""")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")


def fixture_name(function: str, decorators: Sequence[str]) -> str | None:
    """Return the name under which tests ask for a function, if it is a fixture."""
    for each in filter(_DECORATOR.match, decorators):
        renamed = _RENAMED.search(each)
        return renamed[1] if renamed else function
    return None


def takes_fixtures(path: str, function: str, decorators: Sequence[str]) -> bool:
    is_test = function.startswith("test") and bool(_TEST_FILE.fullmatch(name_of(path)))
    return is_test or fixture_name(function, decorators) is not None


def is_given_otherwise(parameter: str, function: str, decorators: Sequence[str]) -> bool:
    """`parametrize` fills parameters too, and a fixture may wrap its namesake."""
    word = re.compile(rf"\b{re.escape(parameter)}\b")
    return parameter == fixture_name(function, decorators) or any(
        "parametrize" in each and word.search(each) for each in decorators
    )
