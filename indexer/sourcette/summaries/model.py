"""Asking a model of the `llm` library, and waiting out its rate limits.

To try it with no hosted service, serve a GGUF file with `llama-server -m FILE --port 8080 -c 8192`,
and name it in `extra-openai-models.yaml`, beside the file that `llm logs path` prints:

    - model_id: local
      model_name: local
      api_base: http://127.0.0.1:8080/v1
"""

import re
import time

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.summaries.comments import shortened
from sourcette.summaries.prompts import SYSTEM

MAX_SUMMARY = 500
_WAITS = (1, 2, 4, 8, 16, 32, 60)
"""Seconds before each retry, unless the service says how long."""
_LONGEST_WAIT = 300
_BUSY_STATUSES = (429, 502, 503, 529)
_BUSY_WORDS = re.compile(
    r"rate.?limit|too many requests|\b429\b|overloaded|resource.?(?:has been )?exhausted", re.I
)


class NoAnswer(SourcetteError):
    """The model failed on one prompt; it may answer another."""


class Model:
    def __init__(self, name: str, reporter: Reporter) -> None:
        try:
            import llm
        except ImportError:
            raise SourcetteError(
                "--model needs the llm library; install it beside sourcette with `pip install llm`"
            ) from None
        try:
            self._model = llm.get_model(name)
        except llm.UnknownModelError:
            raise SourcetteError(
                f"llm has no model {name!r}; `llm models` lists those that it has"
            ) from None
        except Exception as error:  # noqa: BLE001 (plugins and the user's model files load here)
            raise SourcetteError(f"llm cannot load its models: {error!r}") from None
        self.id: str = self._model.model_id
        self._fatal = llm.NeedsKeyException
        self._reporter = reporter

    def summarise(self, prompt: str) -> str:
        waits = iter(_WAITS)
        while True:
            try:
                answer = self._ask(prompt)
            except self._fatal as error:
                raise SourcetteError(f"{self.id}: {error}") from None
            except Exception as error:  # noqa: BLE001 (each plugin raises its own client's errors)
                cause = shortened(str(error) or type(error).__name__, 300)
                if not _is_busy(error):
                    raise NoAnswer(cause) from None
                if (wait := next(waits, None)) is None:
                    raise SourcetteError(
                        f"{self.id} is still limiting requests ({cause}); run again later to resume"
                    ) from None
                self._reporter.notice(f"{self.id} is limiting requests; waiting and trying again")
                time.sleep(_asked_wait(error) or wait)
            else:
                if not answer:
                    raise NoAnswer("the answer was empty")
                return answer

    def _ask(self, prompt: str) -> str:
        # Streamed and abandoned, since each model has another name for its limit on length.
        answer = ""
        for chunk in self._model.prompt(prompt, system=SYSTEM, stream=self._model.can_stream):
            answer += chunk
            if len(_visible(answer)) > MAX_SUMMARY or len(answer) > 100 * MAX_SUMMARY:
                break
        return shortened(_visible(answer), MAX_SUMMARY).encode(errors="replace").decode()


def _visible(answer: str) -> str:
    """Drop the reasoning that some local models write first."""
    return answer.partition("</think>")[2] if answer.lstrip().startswith("<think>") else answer


def _is_busy(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    status = status or getattr(getattr(error, "response", None), "status_code", None)
    return status in _BUSY_STATUSES if status else bool(_BUSY_WORDS.search(repr(error)))


def _asked_wait(error: Exception) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    seconds = str(headers.get("retry-after"))
    return min(float(seconds), _LONGEST_WAIT) if re.fullmatch(r"\d+\.?\d*", seconds) else None
