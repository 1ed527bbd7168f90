"""How nearly a question spells a path. Whoever types one, even badly, wants that very file."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from sourcette.search.ranked.lexical import Scores
from sourcette.search.ranked.question import Question

_LEAST_LIKENESS = 0.75
_PATHS_COMPARED = 24


def path_likeness(question: Question, paths: Sequence[str]) -> Scores:
    """Return how nearly, from 0 to 1, a question written like a path spells the end of each."""
    likeness = np.zeros(len(paths))
    if not question.is_path:
        return likeness
    typed = question.path
    endings = ["/".join(path.lower().split("/")[-1 - typed.count("/") :]) for path in paths]
    if "." not in typed.rpartition("/")[2]:
        endings = [ending.rpartition(".")[0] or ending for ending in endings]
    matcher = SequenceMatcher(None, "", typed[-300:], autojunk=False)
    bounds = {}
    for ending in set(endings):
        matcher.set_seq1(ending)
        bounds[ending] = matcher.quick_ratio()
    ratios = {}
    for ending in sorted(bounds, key=lambda ending: (-bounds[ending], ending))[:_PATHS_COMPARED]:
        matcher.set_seq1(ending)
        # Swapped letters lower the ratio but not its bound, and are the likeliest slip.
        ratios[ending] = (matcher.ratio() + bounds[ending]) / 2
    likeness += [ratios.get(ending, 0) for ending in endings]
    return np.square(np.maximum(likeness - _LEAST_LIKENESS, 0) / (1 - _LEAST_LIKENESS))
