"""The built-in extractor: rules, and unless it is in its fast mode, trained models on top of them."""

from dataclasses import dataclass

from knowtree.models.builtin.choosing import Chooser
from knowtree.models.builtin.naming import name_topics
from knowtree.models.builtin.questions import Asker
from knowtree.models.builtin.rules import ChunkReader
from knowtree.shared.types import Chunk, Extraction, Outline


@dataclass(frozen=True)
class BuiltinExtractor:
    trained: tuple[Chooser, Asker] | None = None

    def extract(self, outline: Outline, chunk: Chunk) -> Extraction:
        reader = ChunkReader(outline.title, chunk)
        drafts = list(reader.drafts())
        if self.trained:
            chooser, asker = self.trained
            kept, points = chooser.choose(reader, drafts)
            drafts = sorted([*kept, *asker.cards(points, reader)], key=lambda draft: draft.cites[-1])
        return Extraction(tuple(name_topics(drafts, chunk, outline.title, reader.language)))
