"""Examples from a stronger model. Its replies are repaired and reviewed before anything learns from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from knowtree.evaluation.candidates import Pool, Setup
from knowtree.evaluation.reviewers import Reviewer
from knowtree.knowledge.cleaning import clean_reply
from knowtree.knowledge.mentions import mentions
from knowtree.knowledge.triples import clean_triples
from knowtree.models.chat_judge import ChatJudge
from knowtree.models.consultant import Consultant
from knowtree.models.embedder import Embedder
from knowtree.prompts import extraction, reviewing
from knowtree.prompts.extraction import ExtractionReply, TopicReply
from knowtree.shared.errors import BadReply
from knowtree.shared.languages import detect
from knowtree.shared.text import has_han
from knowtree.shared.types import Candidate, Node
from knowtree.training.examples import ExtractExample, JudgeExample

MUST_PASS = 0.7  # of a reply's cards. What is left of a worse one would teach the student to skip things


@dataclass
class Teacher:
    ask: Consultant
    reviewer: Reviewer
    samples: int = 1
    counts: Counter[str] = field(default_factory=Counter)
    _lock: Lock = field(default_factory=Lock)

    def extractions(self, chunks: Sequence[ExtractExample]) -> list[ExtractExample]:
        """Of each chunk's samples, the one with most cards that pass. A chunk with none is left out."""

        def best(chunk: ExtractExample) -> ExtractExample | None:
            samples = filter(None, (self._sample(chunk, n) for n in range(self.samples)))
            return max(samples, key=lambda sample: len(sample.drafts), default=None)

        return list(filter(None, self.ask.each(best, chunks)))

    def verdicts(self, examples: Sequence[ExtractExample], embedder: Embedder) -> list[JudgeExample]:
        """On every candidate that serving would find among these cards and topics, so at their own ratio."""
        documents: dict[str, list[ExtractExample]] = {}
        for example in examples:
            documents.setdefault(example.document, []).append(example)
        pool = Pool(
            [[mentions(one.chunk, one.drafts) for one in own] for own in documents.values()], embedder
        )
        names, judge = list(documents), ChatJudge(self.ask, batched=False)

        def judged(found: tuple[int, Candidate]) -> JudgeExample | None:
            n, pair = found
            try:
                return JudgeExample(document=names[n], a=pair.a, b=pair.b, relation=judge.judge([pair])[0])
            except BadReply:
                self._count("pairs with no valid reply")
                return None

        return list(filter(None, self.ask.each(judged, pool.candidates(Setup()))))

    def _sample(self, example: ExtractExample, sample: int) -> ExtractExample | None:
        outline, chunk = example.outline, example.chunk
        try:
            reply = self.ask(example.request, extraction.ExtractionReply, lambda reply: reply, sample)
            reply = self._in_own_language(reply, example)
            drafts = clean_reply(reply, chunk, outline.title).drafts
            grades = self.reviewer.grades(outline, chunk, drafts)
        except BadReply:
            self._count("replies rejected")
            return None
        kept = tuple(
            d for d, grade in zip(drafts, grades, strict=True) if grade.supported and grade.standalone
        )
        offered = sum(len(topic.cards) for topic in reply.topics)
        if len(kept) < MUST_PASS * offered:
            self._count("replies rejected")
            return None
        self._count("cards rejected", offered - len(kept))
        triples = tuple(clean_triples(reply, chunk, outline)[0])
        return example.model_copy(update={"drafts": kept, "triples": triples})

    def _in_own_language(self, reply: ExtractionReply, example: ExtractExample) -> ExtractionReply:
        """Teachers drift into the language of their instructions."""
        language = detect(" ".join(sentence.text for sentence in example.chunk.sentences if sentence.citable))
        cards = [(topic.name, card) for topic in reply.topics for card in topic.cards]
        if language == "zh":
            drifted = not all(has_han(card.q) for _, card in cards)
        else:
            asked = " ".join(card.q for _, card in cards)
            drifted = any(detect(card.q) == "zh" for _, card in cards) or detect(asked) not in (language, "")
        if not (cards and language and drifted):
            return reply

        def whole(translation: reviewing.TranslationReply) -> list[reviewing.Translated]:
            if len(translation.translated) != len(cards):
                raise BadReply("the translation has another number of cards")
            return translation.translated

        listed = [(name, Node(card.q, card.a)) for name, card in cards]
        request = reviewing.translation_request(example.request.content, listed)
        topics = [
            TopicReply(name=new.topic, cards=[card.model_copy(update={"q": new.q, "a": new.a})])
            for (_, card), new in zip(
                cards, self.ask(request, reviewing.TranslationReply, whole), strict=True
            )
        ]
        self._count("replies translated")
        return reply.model_copy(update={"topics": topics})

    def _count(self, what: str, times: int = 1) -> None:
        with self._lock:
            self.counts[what] += times
