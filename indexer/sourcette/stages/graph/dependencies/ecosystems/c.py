"""C and C++ have no package manager that a header must be declared to, so nothing is found."""

from sourcette.stages.graph.dependencies.ecosystems.base import Ecosystem


class Rules(Ecosystem):
    separator = "/"

    def normal(self, name: str) -> str:
        return name.lower().removesuffix(".h")

    def choose(self, name: str, packages: list[str]) -> list[str]:
        # CMake's `Threads` is not the standard's threads.h.
        return [] if self.is_standard(name) else packages
