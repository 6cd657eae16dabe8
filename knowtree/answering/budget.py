"""What one question may spend, and has spent."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from threading import Thread
from typing import TypeVar, TypeVarTuple

from knowtree.prompts.request import Request
from knowtree.shared.settings import Settings
from knowtree.shared.text import count_tokens

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MIN_REPLY_TOKENS = 200


class Capped(Exception):
    """The argument says which cap was reached."""


@dataclass
class Budget:
    settings: Settings
    tokens: int = 0
    cost: float = 0
    deadline: float = 0
    """Of the stage that is running."""

    def start_stage(self) -> None:
        self.deadline = time.monotonic() + self.settings.ask_timeout

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise self._timed_out()
        return left

    def in_time(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Work that overruns the stage's time is left behind, so it must only return a value."""
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(work(*arguments))
            except Exception as error:
                result.set_exception(error)

        Thread(target=run, daemon=True).start()
        try:
            return result.result(self.seconds_left())
        except TimeoutError:
            raise self._timed_out() from None

    def _timed_out(self) -> Capped:
        return Capped(f"it took longer than {self.settings.ask_timeout:g} s (KNOWTREE_ASK_TIMEOUT)")

    def fitted(self, request: Request) -> Request:
        """With a reply no longer than what is left allows."""
        settings, prompt = self.settings, count_tokens(request.text)
        room = settings.ask_tokens - self.tokens - prompt
        if room < MIN_REPLY_TOKENS:
            raise Capped(f"it would pass the cap of {settings.ask_tokens:,} tokens (KNOWTREE_ASK_TOKENS)")
        if settings.ask_cost is not None:
            spare = settings.ask_cost - self.cost - settings.cost("answer", prompt, 0)
            if spare < settings.cost("answer", 0, MIN_REPLY_TOKENS):
                raise Capped(f"it would pass the cost cap of {settings.ask_cost:g} (KNOWTREE_ASK_COST)")
            if price := settings.cost("answer", 0, 1):
                room = min(room, int(spare / price))
        return replace(request, max_tokens=min(request.max_tokens, room))

    def spend(self, prompt_tokens: int, output_tokens: int) -> None:
        self.tokens += prompt_tokens + output_tokens
        self.cost += self.settings.cost("answer", prompt_tokens, output_tokens)
