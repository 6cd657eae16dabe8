"""Ask a chat model outside any job: as a teacher, as a reviewer, or to try an extraction again."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Self, TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from knowtree.models.chat import ChatClient
from knowtree.models.roles import RETRY_TEMPERATURE, T
from knowtree.prompts import replies
from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared.errors import BadReply, ModelError, TooLong, UsageError
from knowtree.shared.settings import Settings
from knowtree.shared.text import digest

A = TypeVar("A")

ATTEMPTS = 5
SAMPLE_TEMPERATURE = 0.8


class Consultant:
    """An `Ask` that threads may share. With a folder, a repeated run pays for no reply twice."""

    def __init__(self, settings: Settings, model: str, cache: Path | None = None) -> None:
        self.model = model
        self.calls = self.prompt_tokens = self.output_tokens = 0
        self._settings, self._cache = settings, cache
        self._client, self._lock = ChatClient(settings), Lock()

    @classmethod
    def at(
        cls, settings: Settings, model: str, url: str | None, key: str | None, cache: Path | None = None
    ) -> Self:
        """A server that is named apart gets only its own key, never KNOWTREE_MODEL_KEY."""
        if url:
            settings = Settings.load(**dict(settings) | {"model_url": url, "model_key": key or ""})
        if settings.model_url is None:
            raise UsageError(f"say where {model} is served: give its URL, or set KNOWTREE_MODEL_URL")
        return cls(settings, model, cache)

    def close(self) -> None:
        self._client.close()

    def __call__(
        self, request: Request, shape: type[Shape], accept: Callable[[Shape], T], sample: int = 0
    ) -> T:
        """Each `sample` after the first is another draw. Only a reply that was accepted is kept."""
        key = digest(self.model, self._settings.model_revision, request.text, request.schema, sample)
        if self._cache:
            with suppress(FileNotFoundError, BadReply):
                return accept(replies.read((self._cache / key).read_text("utf-8", "replace"), shape)[0])

        def attempt() -> T:
            again = retrying.statistics["attempt_number"] > 1
            temperature = SAMPLE_TEMPERATURE if sample else RETRY_TEMPERATURE * again
            text = self._complete(request, temperature)
            result = accept(replies.read(text, shape)[0])
            if self._cache:
                self._cache.mkdir(parents=True, exist_ok=True)
                (self._cache / key).write_text(text, "utf-8", "replace")
            return result

        retrying = Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, ModelError) and not isinstance(e, TooLong)),
            stop=stop_after_attempt(ATTEMPTS),
            wait=self._pause,
            reraise=True,
        )
        return retrying(attempt)

    def each(self, do: Callable[[A], T], items: Iterable[A]) -> list[T]:
        """In order, with as many calls at once as KNOWTREE_MODEL_CONCURRENCY allows."""
        pool = ThreadPoolExecutor(self._settings.model_concurrency)
        try:
            return list(pool.map(do, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _complete(self, request: Request, temperature: float) -> str:
        reply = self._client.complete(self.model, request, temperature)
        with self._lock:
            self.calls += 1
            self.prompt_tokens += reply.prompt_tokens
            self.output_tokens += reply.output_tokens
        if reply.cut_off:
            raise TooLong("the prompt or the reply did not fit the model's context")
        return reply.text

    def _pause(self, state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "wait", None)
        return float(asked or self._settings.retry_delay * 2 ** (state.attempt_number - 1))
