"""Run the extractor and the judge that the settings name, outside any job. Nothing is stored."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from knowtree.models.consultant import Consultant
from knowtree.models.lineup import Models
from knowtree.models.roles import Judge, T
from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared.errors import BadReply
from knowtree.shared.settings import Role, Settings
from knowtree.shared.types import Chunk, Draft, Outline

A = TypeVar("A")


class Replay:
    def __init__(self, settings: Settings) -> None:
        self.models = Models(settings)
        roles: tuple[Role, ...] = ("extract", "judge")
        self._consultants = {
            role: Consultant(settings, settings.model_for(role))
            for role in roles
            if not self.models.is_builtin(role)
        }

    def close(self) -> None:
        for consultant in self._consultants.values():
            consultant.close()

    def consultant(self, role: Role) -> Consultant:
        return self._consultants[role]

    @property
    def judge(self) -> Judge:
        return self.models.judge(self._consultants.get("judge", _never))

    def drafts(self, outline: Outline, chunk: Chunk) -> tuple[Draft, ...]:
        """None where the model gives no valid reply, as in a job that fails."""
        try:
            return (
                self.models.extractor(self._consultants.get("extract", _never)).extract(outline, chunk).drafts
            )
        except BadReply:
            return ()

    def each(self, do: Callable[[A], T], items: Iterable[A]) -> list[T]:
        """Side by side if a server does the work."""
        remote = next(iter(self._consultants.values()), None)
        return remote.each(do, items) if remote else list(map(do, items))


def _never(request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T:
    raise AssertionError("a built-in model sends no request")
