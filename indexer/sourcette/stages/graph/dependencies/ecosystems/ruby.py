"""RubyGems and Bundler: `require "a_b"` or `require "a/b"` loads the gem `a_b`, `ab` or `a-b`."""

import re
from collections.abc import Collection, Iterable, Sequence

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem, Manifest, Patterns
from sourcette.stages.graph.manifests.common.requirements import RUNTIME, Requirement

_AUTO_REQUIRED = "Bundler loads the gems of a Gemfile without a `require`"
_NET_CLIENT = re.compile(r"net/(?:https?|protocol|ftp|imap|pop|smtp|telnet)\b")


class Rules(Ecosystem):
    has_findings = True
    separator = "/"
    extensions = (".rb",)
    guard = r"^begin\b|\brescue\b|\b(?:if|unless) .*(?:defined\?|RUBY_|ENV\[|Gem\b|const_defined)"

    def normal(self, name: str) -> str:
        return re.sub(r"[-_]", "", name.lower())

    def is_standard(self, name: str) -> bool:
        """Ruby comes with a few clients under `net`. Any gem may add another."""
        return super().is_standard(name) and bool(
            _NET_CLIENT.match(name) or not name.startswith("net/")
        )

    def derived_names(self, package: str) -> Iterable[str]:
        return [
            package,
            package.replace("-", "/"),
            re.sub(r"^ruby-?|[-_](?:ruby|rb)$", "", package),
        ]

    def guess_providers(
        self, name: str, declared: Collection[str], accounted: Collection[str]
    ) -> list[str]:
        """The gem `a-b` is required as `a/b`, and also brings the gem `a` that it extends."""
        extending = [
            package for package in declared if package.startswith((f"{name}-", f"{name}_"))
        ]
        return extending or super().guess_providers(name, declared, accounted)

    def resembles(self, name: str, package: str) -> bool:
        """It does if it is a part of the gem's name, or has only words of it."""
        parts = set(re.split(r"[-_/]", name))
        has_its_words = len(parts) > 1 and parts <= set(re.split(r"[-_]", package))
        return has_its_words or (len(name) >= 4 and self.normal(name) in self.normal(package))

    def excuses(self, name: str, lines: Sequence[str], line: int) -> str | None:
        is_inline = any("bundler/inline" in each for each in lines[:line])
        return doubts.SELF_CONTAINED if is_inline else super().excuses(name, lines, line)

    def doubt_about_declaration(
        self,
        requirement: Requirement,
        path: str,
        imported: Collection[str],
        around: Sequence[Manifest],
    ) -> str | None:
        is_plain = requirement.name in self._known["plain"].split()
        if requirement.scope == RUNTIME and not is_plain and not path.endswith(".gemspec"):
            return _AUTO_REQUIRED
        return super().doubt_about_declaration(requirement, path, imported, around)

    def spellings(self, package: str) -> list[str]:
        return sorted({package.lower(), package.lower().replace("-", "/"), self.normal(package)})

    def mention_patterns(self, package: str) -> Patterns:
        """Another gem may have required it, and then its constant is all that shows."""
        patterns = super().mention_patterns(package)
        constant = r"(?:::)?".join(map(re.escape, re.split(r"[-_]", package.lower())))
        used = rf"\b{constant}(?:::|\.\w|\()|\b(?:include|extend) (?:::)?{constant}\b"
        needles = [*patterns.needles, re.split(r"[-_]", package.lower())[0]]
        return Patterns(needles, rf"{patterns.in_code}|{used}", patterns.in_settings)
