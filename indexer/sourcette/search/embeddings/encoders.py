"""Turning paths, definitions and questions into unit vectors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from sourcette.core.strings.words import words
from sourcette.search.embeddings.models import Model, ModelFiles, ModelUnavailable
from sourcette.search.embeddings.vectors import unit

Vectors = NDArray[np.float32]
Encoder = Callable[[Sequence[str]], Vectors]
"""Threads may share one."""

_MAX_TOKENS = 128
_FALLBACK_DIMENSIONS = 384
_loading = Lock()


def _as_words(text: str) -> str:
    """Punctuation would be a third of a path's tokens, and says nothing."""
    return " ".join(words(text)) or text


def ngram_vectors(texts: Sequence[str]) -> Vectors:
    """Hash character n-grams. Nothing is fitted, so a vector depends on its text alone."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), n_features=_FALLBACK_DIMENSIONS, dtype=np.float32
    )
    return unit(hasher.transform(map(_as_words, texts)).toarray())


class Network:
    """A sentence model in ONNX, pooled by the mean unless it pools for itself."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are short: cores are better spent one on each.
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            files.network, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        outputs = [given.name for given in self._session.get_outputs()]
        self._output = ["sentence_embedding"] if "sentence_embedding" in outputs else outputs[:1]
        self._tokenizer = Tokenizer.from_file(files.tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        # One text at a time. A quantized model scales its numbers by the whole batch, so in a
        # batch a vector would depend on its neighbours, and a soft sync differ from a rebuild.
        return unit(np.array([self._vector(text) for text in texts]))

    def knows(self, word: str) -> bool:
        """Tell whether the model can spell a word. To it, all those that it cannot are the same."""
        unknown = getattr(self._tokenizer.model, "unk_token", None)
        return unknown not in self._tokenizer.encode(word).tokens

    def _vector(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(_as_words(text)).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: known.get(name, np.zeros_like(ids)) for name in self._inputs}
        states: Vectors = self._session.run(self._output, feed)[0][0]
        return states.mean(axis=0) if states.ndim == 2 else states


@lru_cache(maxsize=2)
def _load(files: ModelFiles) -> Network:
    try:
        network = Network(files)
        network(["a trial"])
    except Exception as error:  # noqa: BLE001 - both libraries raise Exception itself.
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(f"{files.network} does not load as a text model ({cause})") from None
    return network


def load_network(files: ModelFiles) -> Network:
    with _loading:
        return _load(files)


def network_at_hand(name: str, model: Model) -> Network | None:
    """Return the network that made stored vectors, if it is the user's own `model`.

    `name` comes from an index, perhaps someone else's, so it never chooses what is loaded.
    """
    files = model.at_hand() if name == model.name else None
    try:
        return load_network(files) if files else None
    except ModelUnavailable:
        return None
