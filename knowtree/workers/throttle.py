"""Rate limits and back-pressure. A fleet shares them through Redis; a laptop keeps them in memory."""

import math
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from knowtree.shared.errors import Unavailable
from knowtree.shared.settings import Settings

REDIS_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
_PAUSE = "model-pause"


class Throttle:
    """Safe to share between threads. Its methods raise `Unavailable` while Redis is down."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = Lock()
        self._storage: Any = None

    def take(self, name: str, per_minute: int | None) -> float:
        """Count one event and return 0, or if the last minute is full, the seconds until there is room."""
        if per_minute is None:
            return 0
        with self._opened() as storage:
            from limits import RateLimitItemPerMinute
            from limits.strategies import MovingWindowRateLimiter

            limiter, limit = MovingWindowRateLimiter(storage), RateLimitItemPerMinute(per_minute)
            if limiter.hit(limit, name):
                return 0
            return max(0.01, limiter.get_window_stats(limit, name).reset_time - time.time())

    def pause_model(self, seconds: float) -> None:
        """Hold back every worker's calls."""
        with self._opened() as storage:
            storage.incr(_PAUSE, math.ceil(seconds))

    def wait_for_model(self) -> None:
        while self._is_paused() or self.take("model", self._settings.model_calls_per_minute):
            time.sleep(random.uniform(0.1, 0.4))  # so that the waiting calls do not all return at once

    def _is_paused(self) -> bool:
        with self._opened() as storage:
            return bool(storage.get(_PAUSE))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self._lock:  # around the import too: two threads that import it at once both fail
            from limits.errors import StorageError
            from limits.storage import storage_from_string

            if self._storage is None:
                url = self._settings.redis_url
                address = url.get_secret_value() if url else "memory://"
                self._storage = storage_from_string(address, wrap_exceptions=True, **REDIS_TIMEOUTS)
        try:
            yield self._storage
        except StorageError as error:
            raise Unavailable("Redis does not answer") from error
