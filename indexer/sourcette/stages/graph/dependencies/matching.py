"""Pairing each import from outside with the declarations that supply it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.governing import Declaration, Governance
from sourcette.stages.graph.manifests.common.requirements import DIRECT
from sourcette.stages.graph.paths import folder_of

_SEVERAL = 5

Importers = Mapping[int, str]
"""The paths of some files, by id."""


class Unsupplied(NamedTuple):
    """An import that no governing manifest supplies. Without a doubt, it is undeclared."""

    file: int
    package: str
    manifest: str | None
    doubt: str | None


@dataclass
class _Offer:
    """What the manifests that govern one home declare."""

    manifests: tuple[str, ...]
    declarations: dict[str, list[Declaration]] = field(default_factory=dict)
    by_import_name: dict[str, list[str]] = field(default_factory=dict)


class Matching:
    def __init__(self, governance: Governance, own_names: Collection[str]) -> None:
        """`own_names` are those that the project publishes."""
        self._governance, self._ecosystem = governance, governance.ecosystem
        self._own = {self._ecosystem.normal(name) for name in own_names}
        self._offers: dict[str | None, _Offer] = {}
        self.declarations = [each for some in governance.declarations.values() for each in some]
        self.suppliers: dict[str, list[Declaration]] = defaultdict(list)
        """By imported name. Failing the manifests that govern, any in the project count here."""
        self.unsupplied: list[Unsupplied] = []
        self._anywhere = self._new_offer(tuple(governance.declarations))

    def is_standard(self, name: str) -> bool:
        """Tell whether a name comes with the language, and no manifest asks for it besides."""
        return self._ecosystem.is_standard(name) and not self._providers(name, self._anywhere)

    def match(self, imports: Mapping[str, Importers]) -> None:
        """Go by names that are sure first, so that guesses are made only among what is left."""
        groups: dict[tuple[str, str | None], dict[int, str]] = defaultdict(dict)
        for name, importers in sorted(imports.items()):
            for file, path in importers.items():
                groups[name, self._governance.nearest_home(folder_of(path))][file] = path
        left = []
        for (name, home), importers in groups.items():
            offer = self._offer(home)
            if providers := self._providers(name, offer):
                self._credit(name, providers, offer, importers)
            elif not self._ecosystem.is_standard(name):
                left.append((name, offer, importers))
        accounted = {each.name for each in self.declarations if each.importers}
        unmatched = []
        for name, offer, importers in left:
            if guesses := self._ecosystem.guess_providers(name, offer.declarations, accounted):
                self._credit(name, guesses, offer, importers)
            else:
                unmatched.append((name, offer, importers))
        if self._ecosystem.has_findings:
            self._ecosystem.expect({name for name, _, _ in unmatched})
            for name, offer, importers in unmatched:
                self.unsupplied += self._unsupplied(name, offer, importers)
        borrowed = set[Declaration]()
        for name in dict.fromkeys(name for name, _, _ in unmatched):
            packages = self._providers(name, self._anywhere)
            elsewhere = [each for one in packages for each in self._anywhere.declarations[one]]
            borrowed.update(elsewhere)
            self.suppliers[name] = self.suppliers[name] or elsewhere
        self._explain_declarations(borrowed)

    def status_without_supplier(self, name: str) -> str:
        return "stdlib" if self._ecosystem.is_standard(name) else "undeclared"

    def never_imported(self) -> dict[str, list[Declaration]]:
        """Return by name the outside packages that are asked for directly, and imported nowhere."""
        supplying = {each.name for some in self.suppliers.values() for each in some}
        found = {
            name: [each for each in declarations if each.requirement.scope in DIRECT]
            for name, declarations in self._anywhere.declarations.items()
            if name not in supplying and not self.is_own(name)
        }
        return {name: declarations for name, declarations in found.items() if declarations}

    def is_own(self, name: str) -> bool:
        return self._ecosystem.normal(name) in self._own

    def _offer(self, home: str | None) -> _Offer:
        if not self._ecosystem.has_findings:
            return self._anywhere
        if home not in self._offers:
            manifests = () if home is None else self._governance.governing(home)
            self._offers[home] = self._new_offer(manifests)
        return self._offers[home]

    def _new_offer(self, manifests: tuple[str, ...]) -> _Offer:
        offer = _Offer(manifests)
        for path in manifests:
            for each in self._governance.declarations[path]:
                offer.declarations.setdefault(each.name, []).append(each)
        for package in offer.declarations:
            for import_name in self._ecosystem.import_names(package):
                offer.by_import_name.setdefault(import_name, []).append(package)
        return offer

    def _providers(self, name: str, offer: _Offer) -> list[str]:
        for prefix in self._ecosystem.prefixes(name):
            if packages := offer.by_import_name.get(prefix):
                return self._ecosystem.choose(name, packages)
        return []

    def _credit(self, name: str, packages: list[str], offer: _Offer, files: Importers) -> None:
        found = [each for package in packages for each in offer.declarations[package]]
        direct = [each for each in found if each.requirement.scope in DIRECT]
        for each in direct or found:
            each.importers.update(files)
            if each not in self.suppliers[name]:
                self.suppliers[name].append(each)

    def _unsupplied(self, name: str, offer: _Offer, files: Importers) -> Iterator[Unsupplied]:
        manifest = self._ecosystem.main_manifest(offer.manifests, self._governance.home)
        doubt = self._doubt_about_import(name, offer, manifest)
        for file, path in files.items():
            yield Unsupplied(file, name, manifest, doubt or self._ecosystem.exempts(path))

    def _doubt_about_import(self, name: str, offer: _Offer, manifest: str | None) -> str | None:
        ecosystem, governance = self._ecosystem, self._governance
        if ecosystem.is_hosted(name):
            return doubts.HOSTED
        if manifest is None:
            return doubts.NO_MANIFEST
        is_local = ecosystem.may_be_local(name, governance.home[manifest], governance.manifests)
        if is_local or not self._own.isdisjoint(ecosystem.prefixes(name)):
            return doubts.LOCAL
        for path in offer.manifests:
            if why := governance.manifests[path].get("incomplete"):
                return f"{path} may declare more: {why}"
        idle = [
            package
            for package, declarations in offer.declarations.items()
            if not any(each.importers for each in declarations) and not self.is_own(package)
        ]
        return ecosystem.doubt_about_import(name, idle)

    def _explain_declarations(self, borrowed: Collection[Declaration]) -> None:
        imported = {each.name for each in self.declarations if each.importers}
        for each in self.declarations:
            each.usage, each.reason = self._usage(each, imported)
            if each.usage == "unused" and each in borrowed and self._ecosystem.inherits:
                each.usage, each.reason = "implied", "imported by a part that does not declare it"

    def _usage(self, declaration: Declaration, imported: Collection[str]) -> tuple[str, str | None]:
        ecosystem, governance = self._ecosystem, self._governance
        requirement, path = declaration.requirement, declaration.manifest
        if declaration.importers:
            return "imported", None
        if self.is_own(requirement.name):
            return "implied", "part of this project"
        if requirement.scope not in DIRECT:
            return "implied", None
        around = governance.around(path)
        declared = self._offer(governance.home[path]).declarations
        if how := requirement.loaded or ecosystem.how_loaded(requirement.name, declared, around):
            return "implied", how
        if doubt := ecosystem.doubt_about_declaration(requirement, path, imported, around):
            return "unchecked", doubt
        others = governance.declarations[path]
        if len(others) >= _SEVERAL and not any(each.importers for each in others):
            return "unchecked", doubts.NOT_FOR_THIS_CODE
        spellings = ecosystem.spellings(requirement.name)
        for manifest in around:
            words = (ecosystem.prefixes(word) for word in manifest.get("named", ()))
            if any(ecosystem.normal(name) in each for each in words for name in spellings):
                return "named", "in a manifest's scripts or settings"
        return "unused", None
