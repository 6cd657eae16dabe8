"""The models that the settings ask for. Nothing is imported or loaded until a job needs it."""

from collections.abc import Collection, Sequence
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

from knowtree.models.builtin.entailment import Entailment
from knowtree.models.embedder import Embedder
from knowtree.models.reader import Reader
from knowtree.models.reranker import Reranker
from knowtree.models.roles import Ask, Extractor, Judge
from knowtree.shared.reports import Stage
from knowtree.shared.settings import BUILTIN, Role, Settings

if TYPE_CHECKING:
    from knowtree.models.chat import ChatClient

BUILTIN_REVISION = "2"  # raise it when the built-in rules change, so that stored extractions are not reused
_SAMPLE = "The valve is red."


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.embedder = Embedder(settings.embedder)
        self._entailment = Entailment(settings.entailment_model)
        self.reranker = Reranker(settings.reranker)
        self.reader = Reader(settings.reader)
        self._lock = Lock()

    def is_builtin(self, role: Role) -> bool:
        return self._settings.model_for(role) == BUILTIN

    def identity(self, role: Role) -> str:
        """Changes whenever the role's replies might."""
        revision = BUILTIN_REVISION if self.is_builtin(role) else self._settings.model_revision
        return "@".join(filter(None, (self._settings.model_for(role), revision)))

    def extractor_identity(self, relations: Sequence[str]) -> str:
        """A chat model is told a knowledge base's own relation types, so they are part of it."""
        return " ".join([self.identity("extract"), *(() if self.is_builtin("extract") else relations)])

    def extractor(self, ask: Ask) -> Extractor:
        if self.is_builtin("extract"):
            from knowtree.models.builtin.extractor import BuiltinExtractor

            return BuiltinExtractor()
        from knowtree.models.chat_extractor import ChatExtractor

        return ChatExtractor(ask)

    def judge(self, ask: Ask) -> Judge:
        if self.is_builtin("judge"):
            from knowtree.models.builtin.judge import BuiltinJudge

            return BuiltinJudge(self.embedder, self._entailment.mutual)
        from knowtree.models.chat_judge import ChatJudge

        return ChatJudge(ask, batched=self._settings.judging == "batched")

    def warm_up(self, stages: Collection[Stage]) -> None:
        """Load what these stages will need, so that no tenant's job waits for it."""
        judges = Stage.JUDGE in stages and self.is_builtin("judge")
        if judges or Stage.EMBED in stages:
            self.embedder.embed([_SAMPLE])
        if judges:
            self._entailment.mutual(_SAMPLE, _SAMPLE)

    def client(self) -> "ChatClient":
        with self._lock:
            return self._client

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> "ChatClient":
        from knowtree.models.chat import ChatClient

        return ChatClient(self._settings)
