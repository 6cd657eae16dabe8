"""How an error crosses HTTP, and other facts that the server and its client share."""

import re
from dataclasses import dataclass

from knowtree.shared import errors
from knowtree.shared.answers import Answer, Step
from knowtree.shared.errors import KnowtreeError, OverLimit

MAX_IDS = 100  # of documents, in one query string

STATUSES: dict[type[KnowtreeError], int] = {
    errors.BadKey: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.TooLarge: 413,
    errors.BadDocument: 415,
    errors.UsageError: 422,
    errors.RateLimited: 429,
    errors.QuotaSpent: 429,
    errors.Unavailable: 503,
    KnowtreeError: 500,
}


@dataclass(frozen=True)
class Problem:
    error: str
    """For programs, such as `quota_spent`."""
    detail: str
    """For people."""


@dataclass(frozen=True)
class Event:
    """Of a streamed answer. It holds one of the three."""

    step: Step | None = None
    answer: Answer | None = None
    problem: Problem | None = None


def encode(error: KnowtreeError) -> tuple[int, Problem]:
    kind = next(kind for kind in type(error).__mro__ if kind in STATUSES)
    return STATUSES[kind], Problem(_name(kind), str(error))


def decode(problem: Problem, wait: float) -> KnowtreeError:
    kind = next((kind for kind in STATUSES if _name(kind) == problem.error), KnowtreeError)
    return kind(problem.detail, wait) if issubclass(kind, OverLimit) else kind(problem.detail)


def _name(kind: type) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
