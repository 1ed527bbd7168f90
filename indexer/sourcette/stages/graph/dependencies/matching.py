"""Pairing each import from outside with the declarations that supply it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sourcette.stages.graph.dependencies import doubts
from sourcette.stages.graph.dependencies.governing import Declaration, Governance
from sourcette.stages.graph.manifests.common.requirements import DEVELOPMENT, DIRECT
from sourcette.stages.graph.paths import folder_of, upwards

_SEVERAL = 5
"""A manifest with this many packages, none of them imported, is for some tool."""

Importers = Mapping[int, str]
"""The paths of some files, by id."""


class Unsupplied(NamedTuple):
    """An import that no governing manifest supplies. Without a doubt, it is undeclared."""

    file: int
    package: str
    manifest: str | None
    doubt: str | None
    has_types: bool
    """A declared package describes it, which is enough for code that does not run it."""


@dataclass
class _Offer:
    """What the manifests that govern one home declare."""

    manifests: tuple[str, ...]
    declarations: dict[str, list[Declaration]] = field(default_factory=dict)
    by_import_name: dict[str, list[str]] = field(default_factory=dict)


class _Group(NamedTuple):
    """The files of one home that import one name."""

    name: str
    offer: _Offer
    importers: Importers
    sees_development: bool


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
        self._plain_families: set[str] = set()
        """Those of the packages that are imported by the names that one would expect."""
        self._anywhere = self._new_offer(tuple(governance.declarations))

    def is_standard(self, name: str) -> bool:
        """Tell whether a name comes with the language, and no manifest asks for it besides."""
        return self._ecosystem.is_standard(name) and not self._providers(name, self._anywhere)

    def match(self, imports: Mapping[str, Importers]) -> None:
        """Go by names that are sure first, so that guesses are made only among what is left."""
        left = [group for group in self._groups(imports) if not self._match_by_name(group)]
        accounted = {each.name for each in self.declarations if each.importers}
        self._plain_families = set(map(self._ecosystem.family, accounted))
        unmatched = [group for group in left if not self._match_by_guess(group, accounted)]
        if self._ecosystem.has_findings:
            self._ecosystem.expect({group.name for group in unmatched})
            self.unsupplied = [each for group in unmatched for each in self._unsupplied(group)]
        borrowed = set[Declaration]()
        for name in dict.fromkeys(group.name for group in unmatched):
            packages = self._providers(name, self._anywhere)
            elsewhere = [each for one in packages for each in self._anywhere.declarations[one]]
            borrowed.update(elsewhere)
            self.suppliers[name] = self.suppliers[name] or elsewhere
        self._explain_declarations(borrowed)

    def _groups(self, imports: Mapping[str, Importers]) -> list[_Group]:
        groups: dict[tuple[str, str | None, bool], dict[int, str]] = defaultdict(dict)
        for name, importers in sorted(imports.items()):
            for file, path in importers.items():
                home = self._governance.nearest_home(folder_of(path))
                groups[name, home, self._ecosystem.sees_development(path)][file] = path
        return [
            _Group(name, self._offer(home), files, sees_development)
            for (name, home, sees_development), files in groups.items()
        ]

    def _match_by_name(self, group: _Group) -> bool:
        providers = self._providers(group.name, group.offer)
        self._credit(group, providers)
        is_supplied = any(
            not self._ecosystem.only_describes(each, group.name) for each in providers
        )
        return is_supplied or self._ecosystem.is_standard(group.name)

    def _match_by_guess(self, group: _Group, accounted: Collection[str]) -> bool:
        declared = [
            package
            for package, declarations in group.offer.declarations.items()
            if group.sees_development
            or any(each.requirement.scope != DEVELOPMENT for each in declarations)
        ]
        guesses = self._ecosystem.guess_providers(group.name, declared, accounted)
        self._credit(group, guesses)
        return bool(guesses)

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

    def _credit(self, group: _Group, packages: list[str]) -> None:
        found = [each for package in packages for each in group.offer.declarations[package]]
        direct = [each for each in found if each.requirement.scope in DIRECT]
        for each in direct or found:
            each.importers.update(group.importers)
            if each not in self.suppliers[group.name]:
                self.suppliers[group.name].append(each)

    def _unsupplied(self, group: _Group) -> Iterator[Unsupplied]:
        name, offer, importers, _ = group
        manifest = self._ecosystem.main_manifest(offer.manifests, self._governance.home)
        doubt = self._doubt_about_import(name, offer, manifest)
        has_types = bool(self._providers(name, offer))
        for file, path in importers.items():
            why = doubt or self._ecosystem.exempts(path)
            yield Unsupplied(file, name, manifest, why, has_types)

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
        has_known_source = not self._listed_names.isdisjoint(ecosystem.prefixes(name))
        idle = [] if has_known_source else self._idle(offer, manifest)
        return ecosystem.doubt_about_import(name, idle)

    @cached_property
    def _listed_names(self) -> set[str]:
        """The import names of all that any manifest asks for, or only sets the version of."""
        pinned = (
            name
            for each in self._governance.manifests.values()
            for name in each.get("versions", ())
        )
        return {*self._anywhere.by_import_name}.union(*map(self._ecosystem.import_names, pinned))

    def _idle(self, offer: _Offer, manifest: str) -> list[str]:
        """Return the packages on offer that may have import names that nobody would guess.

        What another module keeps for its own development, or what only a catalog has, is not
        within the code's reach.
        """
        governance = self._governance
        homes = upwards(governance.home[manifest])

        def is_within_reach(each: Declaration) -> bool:
            if each.requirement.scope == DEVELOPMENT:
                return governance.home[each.manifest] in homes
            return each.requirement.scope in DIRECT

        return [
            package
            for package, declarations in offer.declarations.items()
            if not any(each.importers for each in declarations)
            and self._ecosystem.family(package) not in self._plain_families
            and not self.is_own(package)
            and any(map(is_within_reach, declarations))
        ]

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
