"""The Celery app, with a task and a queue for each stage.

A message says only "look for a job", so one that is lost or repeated costs nothing but time. A queue
needs only one: the worker that takes it and finds a job sends the next, until no worker or no job is left.
"""

import logging
from collections.abc import Sequence

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from knowtree.shared.errors import KnowtreeError, Unavailable, UsageError
from knowtree.shared.reports import Stage
from knowtree.shared.settings import Settings
from knowtree.store import backlog
from knowtree.workers.context import Context
from knowtree.workers.throttle import REDIS_TIMEOUTS

log = logging.getLogger(__name__)


def task_name(stage: Stage) -> str:
    return f"knowtree.{stage}"


def queue_name(stage: Stage, express: bool) -> str:
    return f"{stage}.express" if express else stage.value


def celery_app(redis_url: str) -> Celery:
    app = Celery("knowtree", broker=redis_url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,  # the sweep sends it again
        # Together these keep a busy worker from holding the message that an idle one is waiting for.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": 10,
            "socket_connect_timeout": 2,
            "max_retries": 0,
            # No message need come back. And an acknowledgement that found Redis down would keep its
            # slot for ever, so that a worker that was busy during a restart never took another job.
            "ack_emulation": False,
        },
    )
    return app


def ping(settings: Settings) -> None:
    try:
        with _redis(settings) as redis:
            redis.ping()
    except RedisError as error:
        raise Unavailable(f"Redis does not answer: {error}") from error


def _redis(settings: Settings) -> Redis:
    try:
        return Redis.from_url(
            settings.redis_url.get_secret_value() if settings.redis_url else "", **REDIS_TIMEOUTS
        )
    except ValueError:
        raise UsageError("KNOWTREE_REDIS_URL: give redis://:password@host:port/0") from None


class Queues:
    """The sending side. Safe to share between threads."""

    def __init__(self, context: Context) -> None:
        assert context.settings.redis_url is not None
        self._redis = _redis(context.settings)
        self._database = context.database
        self._app = celery_app(context.settings.redis_url.get_secret_value())
        self._failing = False

    def close(self) -> None:
        self._app.close()
        self._redis.close()

    def wake(self) -> None:
        """Call this after a commit. It never raises: the jobs are safe, and the sweep will call again."""
        try:
            with self._database.read() as transaction:
                lanes = backlog.lanes_due(transaction)
            self._send(lanes)
        except (RedisError, OperationalError, KnowtreeError) as error:
            if not self._failing:
                log.warning("workers cannot be woken", extra={"error": str(error)})
            self._failing = True
        else:
            self._failing = False

    def _send(self, lanes: Sequence[tuple[Stage, bool]]) -> None:
        lengths = self._redis.pipeline(transaction=False)
        for lane in lanes:
            lengths.llen(queue_name(*lane))
        # A message that is still queued will be taken after our commit, and so will find our jobs.
        for (stage, express), length in zip(lanes, lengths.execute(), strict=True):
            if not length:
                self._app.send_task(task_name(stage), queue=queue_name(stage, express))
