"""What the graph says about each file's worth to a newcomer. `reading_order` adds the rest."""

from collections.abc import Mapping

import numpy as np

from sourcette.core.kinds.entry_points import MIGRATION, SCRIPT, entry_kind
from sourcette.core.strings.words import words
from sourcette.stages.analysis.centrality import pagerank
from sourcette.stages.analysis.network import File, Network
from sourcette.stages.analysis.starts import choose_starts
from sourcette.store.run import Run

_SUPPORTING_WORDS = frozenset({
    "util", "utils", "utilities", "helper", "helpers", "error", "errors", "exception", "exceptions",
    "const", "constants", "icon", "icons", "i18n", "log", "logger", "compat", "extensions",
    "font", "fonts",
})  # fmt: skip
"""In the name or the folder of what much uses, but what tells little about the project."""
_STOCK_COMPONENTS = "/components/ui/"
_SUPPORTING_WORTH = 0.15


def store_reading_candidates(run: Run, network: Network, declared: Mapping[int, str]) -> None:
    """A file matters if much leans on it, and more if it also ties other files together.

    `declared` is what `declared_starts` gives. Migrations, scripts, templates and stock
    components are no candidates, and their uses do not add to a file's worth.
    """
    own_code = network.own_code()
    code = own_code.where(_is_for_reading)
    code = code if code.files else own_code
    count = len(code.files)
    standing = pagerank(count, code.uses.sources, code.uses.targets) * count
    importance = (0.1 + np.sqrt(code.fan_in)) * (standing * (1 + code.fan_out)) ** 0.25
    importance *= [_SUPPORTING_WORTH if _is_supporting(file) else 1 for file in code.files]
    starts = choose_starts(network, code, declared)
    ranks = {file: rank for rank, file in enumerate(starts, 1)}
    users = dict(zip(own_code.files, own_code.fan_in.tolist(), strict=True))
    run.clear("_reading_candidates")
    run.db.executemany(
        "INSERT INTO _reading_candidates VALUES (?, ?, ?, ?, ?)",
        [
            (file.id, round(worth, 6), users[file], ranks.get(file.id), starts.get(file.id))
            for file, worth in zip(code.files, importance.tolist(), strict=True)
            if file.is_source
        ],
    )


def _is_for_reading(file: File) -> bool:
    is_stock = _STOCK_COMPONENTS in f"/{file.path}"
    return not (is_stock or file.is_markup or entry_kind(file.path) in (MIGRATION, SCRIPT))


def _is_supporting(file: File) -> bool:
    named = words(f"{file.directory.rpartition('/')[2]} {file.name}")
    return not _SUPPORTING_WORDS.isdisjoint(named)
