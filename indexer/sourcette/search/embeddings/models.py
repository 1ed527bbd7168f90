"""Which embedding model the settings name, where its files are, and the one download.

A model is an ONNX file with a `tokenizer.json` at the top of its repository or folder. It is kept
in the Hugging Face cache, which `HF_HOME` moves; `HF_HUB_OFFLINE=1` spares the attempt to fetch it.
A query never downloads. While there is no model, hashed character n-grams give similar files.
"""

from __future__ import annotations

import os
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sourcette.core.errors import SourcetteError
from sourcette.core.libraries import MissingLibrary, load_library
from sourcette.core.record import Record
from sourcette.core.settings import Settings

if TYPE_CHECKING:
    from sourcette.store.run import Run

FALLBACK = "char-ngrams"
"""What `embeddings.model` says of vectors that need no model."""

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_USUAL_FILES = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
_TOKENIZER = "tokenizer.json"
_CONNECT_SECONDS = 5
_RETRY_SECONDS = 600

_failures: dict[str, tuple[float, str]] = {}
"""When and why a download last failed, so that a run over many projects waits only once."""


class ModelUnavailable(SourcetteError):
    """The model is not on this machine and cannot be fetched, or does not load."""


class ModelFiles(Record):
    network: str
    tokenizer: str


class Model(Record):
    """A repository on the Hugging Face hub, or a local folder."""

    source: str
    file: str
    revision: str

    @classmethod
    def chosen(cls, settings: Settings) -> Model:
        return cls(settings.embedding_model, settings.embedding_file, settings.embedding_revision)

    @property
    def _folder(self) -> str | None:
        # Only what is written as a path: a project's folder must not pass for a hub's name.
        written = self.source.startswith(("~", ".")) or os.path.isabs(self.source)
        return os.path.abspath(os.path.expanduser(self.source)) if written else None

    @property
    def _revision(self) -> str:
        default = self.source == Settings.embedding_model
        return self.revision or (_DEFAULT_REVISION if default else "main")

    @property
    def _candidates(self) -> tuple[str, ...]:
        if self.source == Settings.embedding_model:
            return (self.file or _USUAL_FILES[0],)
        return (self.file,) if self.file else _USUAL_FILES

    @property
    def name(self) -> str:
        """What `embeddings.model` says. It differs whenever the vectors would."""
        if self._folder and (files := self.at_hand()):
            status = os.stat(files.network)
            digest = _digest(files.network, status.st_size, status.st_mtime_ns)
            return f"{os.path.basename(self._folder)}@{digest}"
        default = self.source == Settings.embedding_model
        file = "" if default and self.file == _USUAL_FILES[0] else self.file
        revision = "" if default and self.revision == _DEFAULT_REVISION else self.revision
        return self.source + (revision and f"@{revision}") + (file and f":{file}")

    def at_hand(self) -> ModelFiles | None:
        """Return the model's files if they are on this machine. Never uses the network."""
        tokenizer = self._local(_TOKENIZER)
        network = next(filter(None, map(self._local, self._candidates)), None)
        return ModelFiles(network, tokenizer) if network and tokenizer else None

    def _local(self, file: str) -> str | None:
        path = os.path.join(self._folder or self._cached_folder(), file)
        return path if os.path.isfile(path) else None

    def _cached_folder(self) -> str:
        """Follow the documented layout of the hub's cache: its client is slow to import."""
        from huggingface_hub.constants import HF_HUB_CACHE

        folder = os.path.join(HF_HUB_CACHE, "--".join(["models", *self.source.split("/")]))
        try:
            with open(os.path.join(folder, "refs", self._revision), encoding="ascii") as branch:
                commit = branch.read().strip()
        except (OSError, ValueError):
            commit = self._revision
        return os.path.join(folder, "snapshots", commit)

    def fetch(self, run: Run) -> ModelFiles:
        """Return the model's files, downloading them if need be."""
        try:
            load_library("onnxruntime")  # Without it, a download would be in vain.
        except MissingLibrary as error:
            raise ModelUnavailable(str(error)) from None
        if files := self.at_hand():
            return files
        if self._folder:
            wanted = self.file or "model.onnx"
            raise ModelUnavailable(f"{self._folder} must hold {_TOKENIZER} and {wanted}")
        failed_at, cause = _failures.get(self.name, (None, ""))
        if failed_at is None or time.monotonic() - failed_at > _RETRY_SECONDS:
            from huggingface_hub import constants

            # Otherwise the client also tells the hub about the programs that it runs under.
            quiet, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
            try:
                return self._download(run)
            except Exception as error:  # noqa: BLE001
                # The hub's client passes on those of its HTTP library, which it has replaced twice.
                cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
                _failures[self.name] = time.monotonic(), cause
            finally:
                constants.HF_HUB_DISABLE_TELEMETRY = quiet
        raise ModelUnavailable(f"cannot download {self.name} ({cause})")

    def _download(self, run: Run) -> ModelFiles:
        import huggingface_hub as hub
        from huggingface_hub.errors import EntryNotFoundError

        # A download retries for half a minute; asking for the size first fails at once.
        for file in self._candidates:
            url = hub.hf_hub_url(self.source, file, revision=self._revision)
            try:
                size = hub.get_hf_file_metadata(url, timeout=_CONNECT_SECONDS).size
            except EntryNotFoundError:
                continue
            run.reporter.notice(f"downloading {self.name} ({(size or 0) / 1e6:.0f} MB), once")
            network, tokenizer = (
                hub.hf_hub_download(self.source, name, revision=self._revision, tqdm_class=bar)
                for name, bar in ((file, _progress_bar(run)), (_TOKENIZER, _progress_bar(None)))
            )
            return ModelFiles(network, tokenizer)
        raise ModelUnavailable(f"it has no {self._candidates[0]}; name one with embedding_file")


def _progress_bar(run: Run | None) -> Any:
    """Return a class for the hub's client that reports through the run, and draws nothing."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if run:
                run.progress("model (kB)", self.n // 1000, self.total and self.total // 1000)

    return Bar


@lru_cache(maxsize=8)
def _digest(path: str, size: int, mtime_ns: int) -> str:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
