"""A laptop's server runs its jobs itself, in a thread beside the requests."""

import logging
from threading import Event, Thread

from knowtree.shared.errors import KnowtreeError
from knowtree.workers.context import Context
from knowtree.workers.local import LocalRunner

POLL_SECONDS = 2  # for jobs that another process left, and for a model server that was down

log = logging.getLogger(__name__)


class Background:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._woken, self._closed = Event(), Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._closed.set()
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed.is_set():
            self._woken.clear()
            try:
                LocalRunner(self._context, kb_id=None).drain(until=self._closed)
            except KnowtreeError as error:
                log.warning("jobs are waiting", extra={"error": str(error)})
            self._woken.wait(POLL_SECONDS)
