"""The models that the settings ask for. Nothing is imported or loaded until a job needs it."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from knowtree.models.builtin import weights
from knowtree.models.builtin.entailment import Entailment
from knowtree.models.embedder import Embedder
from knowtree.models.reader import Reader
from knowtree.models.reranker import Reranker
from knowtree.models.roles import Ask, Extractor, Judge
from knowtree.shared.reports import Stage
from knowtree.shared.settings import BUILTIN, Role, Settings
from knowtree.shared.text import digest
from knowtree.shared.types import Chunk, Outline, Sentence

if TYPE_CHECKING:
    from knowtree.models.chat import ChatClient

BUILTIN_REVISION = (
    "3"  # raise it when built-in rules or weights change, so that stored extractions are not reused
)
_FAST = "-blanks"
_SAMPLE = "The relief valve of the boiler opens at 4 bar."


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

    def identity(self, role: Role, document: str | None = None) -> str:
        """Changes whenever the role's replies might."""
        return self._identity(role, self._settings.model_for(role, document))

    def identities(self, role: Role) -> list[str]:
        return [self._identity(role, name) for name in self._settings.models_for(role)]

    def extractor_identity(self, relations: Sequence[str], document: str | None = None) -> str:
        """A chat model is told a knowledge base's own relation types, so they are part of it."""
        return " ".join(
            [self.identity("extract", document), *(() if self.is_builtin("extract") else relations)]
        )

    def improves_on(self, extractor: str) -> bool:
        """Whether adding a file again replaces that one's cards. Built-in ones replace only blanks."""
        writes_questions = self._settings.builtin_cards == "questions"
        return not self.is_builtin("extract") or (writes_questions and extractor.endswith(_FAST))

    def extractor(self, ask: Ask) -> Extractor:
        if self.is_builtin("extract"):
            return self.builtin_extractor
        from knowtree.models.chat_extractor import ChatExtractor

        return ChatExtractor(ask)

    def judge(self, ask: Ask) -> Judge:
        if self.is_builtin("judge"):
            return self.builtin_judge
        from knowtree.models.chat_judge import ChatJudge

        return ChatJudge(ask, batched=self._settings.judging == "batched")

    def warm_up(self, stages: Collection[Stage]) -> None:
        """Load what these stages will need, so that no tenant's job waits for it."""
        judges = Stage.JUDGE in stages and self.is_builtin("judge")
        if judges or Stage.EMBED in stages:
            self.embedder.embed([_SAMPLE])
        if judges:
            self._entailment.mutual(_SAMPLE, _SAMPLE)
        if Stage.EXTRACT in stages and self.is_builtin("extract"):
            self.builtin_extractor.extract(Outline("Valves"), Chunk((Sentence(_SAMPLE),)))

    def client(self) -> "ChatClient":
        with self._lock:
            return self._client

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    def _identity(self, role: Role, name: str) -> str:
        revision = self._builtin_revision(role) if name == BUILTIN else self._settings.model_revision
        return "@".join(filter(None, (name, revision)))

    def _builtin_revision(self, role: Role) -> str:
        if role == "extract" and self._settings.builtin_cards == "blanks":
            return BUILTIN_REVISION + _FAST
        parts = map(self._weights, ("picker", "writer") if role == "extract" else ("judge",))
        own = [
            (folder / "record.json").read_text("utf-8")
            for folder in parts
            if folder.parent != weights.SHIPPED
        ]
        return f"{BUILTIN_REVISION}-{digest(own)[:8]}" if own else BUILTIN_REVISION

    def _weights(self, part: str) -> Path:
        return weights.folder(part, self._settings.builtin_weights)

    @cached_property
    def _encoder(self) -> Embedder:
        name = self._settings.encoder or weights.ENCODER
        return self.embedder if self.embedder.is_copy_of(name) else Embedder(name)

    @cached_property
    def builtin_extractor(self) -> Extractor:
        from knowtree.models.builtin.choosing import Chooser
        from knowtree.models.builtin.extractor import BuiltinExtractor
        from knowtree.models.builtin.picker import Picker
        from knowtree.models.builtin.questions import Asker
        from knowtree.models.builtin.writer import Writer

        if self._settings.builtin_cards == "blanks":
            return BuiltinExtractor()
        chooser = Chooser(Picker(self._encoder, self._weights("picker")), self.reader)
        return BuiltinExtractor(
            (chooser, Asker(Writer(self._settings.writer, self._weights("writer")), self.reader))
        )

    @cached_property
    def builtin_judge(self) -> Judge:
        from knowtree.models.builtin.judge import BuiltinJudge
        from knowtree.models.builtin.pairing import Pairing

        return BuiltinJudge(
            self.embedder, self._entailment.mutual, Pairing(self._encoder, self._weights("judge"))
        )

    @cached_property
    def _client(self) -> "ChatClient":
        from knowtree.models.chat import ChatClient

        return ChatClient(self._settings)
