"""A point becomes a question if that passes its checks. A wrong card is worse than a plain blank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from knowtree.knowledge.terms import terms
from knowtree.models.builtin import in_place
from knowtree.models.builtin.faithful import is_faithful
from knowtree.models.builtin.points import Point
from knowtree.models.builtin.rules import ChunkReader
from knowtree.models.builtin.writer import Writer, prompt
from knowtree.models.reader import Reader
from knowtree.shared.text import VERBATIM, WORD
from knowtree.shared.types import Draft

SURE = 3.0  # log-odds of the reader's answer, against none and against any other
TAUGHT = {"en": 0.6, "zh": 0.7}  # of a statement's terms, which its cards must show between them


@dataclass(frozen=True)
class Asker:
    writer: Writer
    reader: Reader

    def cards(self, points: Sequence[Point], chunk: ChunkReader) -> Iterator[Draft]:
        # The writer cannot copy a formula or code.
        english = [
            p for p in points if p.statement.language == "en" and not VERBATIM.search(p.statement.text)
        ]
        prompts = [prompt(chunk.title[:60], point.statement.text, point.answer) for point in english]
        written = dict(zip(english, self.writer.questions(prompts), strict=True))
        for _, group in groupby(points, lambda point: (point.cites, point.statement.text)):
            asked = {point: self._question(point, written.get(point)) for point in group}
            for point, question in _without_surplus(asked).items():
                yield Draft("", question or point.blank, point.answer, point.cites)

    def _question(self, point: Point, written: str | None) -> str | None:
        if written and is_faithful(written, point) and self._answers_back(written, point):
            return written
        question = in_place.question(point)
        if question and point.statement.language == "en" and not self._answers_back(question, point):
            return None
        return question

    def _answers_back(self, question: str, point: Point) -> bool:
        text = point.statement.text
        span = self.reader.read(question, text)
        found, wanted = (
            set(WORD.findall(one.lower())) - {"a", "an", "the"}
            for one in (text[span.start : span.end], point.answer)
        )
        return min(span.margin, span.lead) >= SURE and 3 * len(found & wanted) >= len(found) + len(wanted) > 0


def _without_surplus(asked: dict[Point, str | None]) -> dict[Point, str | None]:
    """The likeliest point is first. A blank repeats its whole statement, so it comes only if needed."""
    best, questions = next(iter(asked)), {point: question for point, question in asked.items() if question}
    stated = terms(best.statement.text)
    shown = terms(" ".join(f"{question} {point.answer}" for point, question in questions.items()))
    if (
        len(stated & shown) >= TAUGHT[best.statement.language] * len(stated)
        and (best in questions or not best.is_essential)
        and questions
    ):
        return dict(questions)
    blank = next((point for point in asked if point not in questions), best)
    return {
        point: None if point == blank else asked[point]
        for point in asked
        if point == blank or point in questions
    }
