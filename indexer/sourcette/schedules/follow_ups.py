"""What a job does after its refresh: reports, a digest and a check."""

import re
from dataclasses import dataclass

from sourcette.core.errors import SourcetteError
from sourcette.schedules.interval import DAY, HOUR


@dataclass(frozen=True)
class FollowUps:
    reports: tuple[str, ...] = ()
    """Names of reports, or paths of notebooks."""
    digest: bool = False
    url: str | None = None
    """Where the index is served, for the digest's links."""
    check: bool = False

    @property
    def label(self) -> str:
        """A word for the job's name, so that it can stand beside one that only refreshes."""
        wanted = {"digest": self.digest, "check": self.check, "reports": bool(self.reports)}
        return "-".join(word for word, is_wanted in wanted.items() if is_wanted)

    def digest_arguments(self, minutes: int) -> list[str]:
        """The digest covers the time since the run before, even if nothing was committed."""
        if minutes % HOUR:
            raise SourcetteError("a digest covers whole hours or days; use --every 1d or 1w")
        age = f"{minutes // HOUR}h" if minutes % DAY else f"{minutes // DAY}d"
        links = ["--url", self.url] if self.url else []
        return ["digest", "--since", age, "--by-clock", *links]


def report_file(report: str) -> str:
    """Return the name of the HTML file for a report or a notebook."""
    name = re.split(r"[/\\]", report)[-1].removesuffix(".ipynb")
    return re.sub(r"[^\w.-]", "_", name) + ".html"
