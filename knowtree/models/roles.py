"""The two roles that either a chat model or a built-in one can play."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared.types import Candidate, Chunk, Extraction, Outline, Relation

T = TypeVar("T")

RETRY_TEMPERATURE = 0.4  # at zero, a second attempt would repeat the first one's mistake


class Extractor(Protocol):
    def extract(self, outline: Outline, chunk: Chunk) -> Extraction: ...


class Judge(Protocol):
    def judge(self, candidates: Sequence[Candidate]) -> list[Relation]:
        """A relation per candidate. The guards have seen every one."""
        ...


class Ask(Protocol):
    """Send a request, and give its reply to `accept`, which raises `BadReply` if it will not do."""

    def __call__(self, request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T: ...
