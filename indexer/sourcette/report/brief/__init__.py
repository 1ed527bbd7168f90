"""One page for a technical lead: what this is, its risks, who knows it, and where it is heading.

The risks are found in `risks.py`. The rest is told in the words of the reports that go into it,
so that a figure is the same in both.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

import polars as pl
from markupsafe import Markup

from sourcette.core.errors import SourcetteError
from sourcette.report.architecture import findings
from sourcette.report.base import Report
from sourcette.report.brief.risks import Risk, RiskFinder
from sourcette.report.display.prose import Shown, plain, say, strong
from sourcette.report.evolution import Evolution
from sourcette.report.overview import Overview
from sourcette.report.people import People

_RISKS_TOLD = 5
_Part = TypeVar("_Part", bound=Report)


class Brief(Report):
    """The opening says what the code is. `section` gives the other parts."""

    @cached_property
    def risks(self) -> pl.DataFrame:
        """The five largest: project, risk, reach, evidence.

        `reach` is the share of the source, or of the last year's commits, that the risk touches.
        """
        rows = [(r.project, r.title, r.reach, plain(r.evidence)) for r in self._risks]
        schema = {"project": str, "risk": str, "reach": float, "evidence": str}
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def parts(self) -> pl.DataFrame:
        """The subsystems, with whom to ask: project, community, lines, central_file, ask, color."""
        asked = self._people.communities.select("project", "community", "ask")
        return self.subsystems.join(
            asked, on=["project", "community"], how="left", maintain_order="left"
        ).select("project", "community", "lines", "central_file", "ask", "color")

    @cached_property
    def trends(self) -> pl.DataFrame:
        """Three measures through time, to draw: project, time, measure, value."""
        overall = self._evolution.overall
        drawn = "^(Lines of source code|Tests' share|Functions of complexity)"
        return overall.filter(pl.col("measure").str.contains(drawn))

    def section(self, name: str) -> Shown:
        """Show `architecture`, `risks`, `people` or `direction`, as a list of sentences."""
        sections = {
            "architecture": self._architecture_sentences,
            "risks": self._risk_sentences,
            "people": self._people._sentences,
            "direction": self._evolution._sentences,
        }
        if name not in sections:
            raise SourcetteError(f"the brief has no section {name!r}; choose from {list(sections)}")
        sentences = [] if self.lacks("files") else list(sections[name]())
        return _listed(sentences, "ol" if name == "risks" and self._risks else "ul")

    def _part(self, kind: type[_Part]) -> _Part:
        return kind(self.index, project=self.project)

    def _notices(self) -> list[str]:
        of_history = [*self._people._collector.notices, *self._evolution._collector.notices]
        return list(dict.fromkeys([*super()._notices(), *of_history]))

    @cached_property
    def _people(self) -> People:
        return self._part(People)

    @cached_property
    def _evolution(self) -> Evolution:
        return self._part(Evolution)

    @cached_property
    def _risks(self) -> list[Risk]:
        parts = self, self._people, self._evolution
        finders = [RiskFinder(*parts, name) for name in self._scope.names]
        found = [risk for finder in finders for risk in finder.risks()]
        return sorted(found, key=lambda risk: (-risk.reach, risk.project))[:_RISKS_TOLD]

    def _sentences(self) -> Iterator[Markup]:
        yield from self._part(Overview)._what_it_is()

    def _architecture_sentences(self) -> Iterator[Markup]:
        if lack := self.lacks("imports", "communities"):
            yield say("{}", lack)
            return
        yield findings.cohesion(self.subsystems, self._file_uses)
        yield from findings.dependencies(self._scope, self._subsystem_links)

    def _risk_sentences(self) -> Iterator[Markup]:
        for risk in self._risks:
            title = self._scope.with_project(strong(risk.title), {"project": risk.project})
            yield say("{}. {}", title, risk.evidence)
        if not self._risks:
            yield say("None of the risks that sourcette looks for was found to be large.")


def _listed(sentences: Iterable[Markup], tag: str) -> Shown:
    sentences = list(sentences)
    items = Markup().join(say("<li>{}</li>", sentence) for sentence in sentences)
    html = say('<{} class="findings">{}</{}>', tag, items, tag) if items else Markup()
    return Shown(html, "\n".join(map(plain, sentences)))
