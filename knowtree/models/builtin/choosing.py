"""Choose what to ask of each sentence: the picker proposes, and the rules hold it to what is worth a card."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowtree.models.builtin.answers import tidied, will_do
from knowtree.models.builtin.blanks import AFTER_EXAMPLE, IN_LIST, normal
from knowtree.models.builtin.contexts import Form, Paragraph, anchors_in
from knowtree.models.builtin.phrases import phrases
from knowtree.models.builtin.picker import Picker, Span, Wh
from knowtree.models.builtin.points import Point
from knowtree.models.builtin.rules import ChunkReader
from knowtree.models.builtin.sorts import Phrase, Sort
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import commonness
from knowtree.models.reader import Reader
from knowtree.shared.text import BLANK, count_words
from knowtree.shared.types import Draft

LANGUAGES = ("en", "zh")
DOUBTFUL = 0.5
# How likely people must be to ask for a sentence's first card, its second, and so on.
WORTH_ASKING = (0.002, 0.014, 0.02, 0.026)
LONG = 14  # words. A sentence that names nobody and no date has one card, or from this length two
WORTH_ASKING_ELSEWHERE = (0.02, 0.25)  # the first only where the rules found a card too
REPEATS = 2  # of one answer in a chunk

_SURE = {Sort.FIGURE: Wh.AMOUNT, Sort.EXPLANATION: None}
_CONCEDES = re.compile(r"(?:\b(?:[Aa]lthough|[Ee]ven if|[Dd]espite)\b|即使|虽然|尽管)[^,，]*$")


@dataclass(frozen=True)
class Chooser:
    picker: Picker
    reader: Reader

    def choose(self, chunk: ChunkReader, drafts: Sequence[Draft]) -> tuple[list[Draft], list[Point]]:
        """Those of the rules' cards that stay as they are, and the points for all other cards."""
        by_sentence = {draft.cites[-1]: draft for draft in drafts}
        wanted: list[tuple[int, Form, Phrase | None]] = []
        for n, forms in self._forms(chunk):
            draft, ruled = by_sentence.get(n), [_blank_in(by_sentence.get(n), form) for form in forms]
            if any(ruled) or not draft:
                wanted += [
                    (n, form, phrase)
                    for form, phrase in zip(forms, ruled, strict=True)
                    if phrase or chunk.doubts[n] + form.statement.unsure < DOUBTFUL
                ]
        asked = Counter[str]()
        points = [
            point
            for (n, form, ruled), spans in zip(
                wanted, self.picker.spans([form.own for _, form, _ in wanted]), strict=True
            )
            for point in _points(n, form, ruled, spans, chunk, asked)
        ]
        replaced = {point.cites[-1] for point in points}
        return [draft for draft in drafts if draft.cites[-1] not in replaced], points

    def _forms(self, chunk: ChunkReader) -> Iterator[tuple[int, list[Form]]]:
        def read(question: str, text: str) -> str:
            span = self.reader.read(question, text)
            return text[span.start : span.end]

        paragraph, labels = Paragraph(read), Counter(map(_label, chunk.statements.values()))
        for n, whole in chunk.statements.items():
            if chunk.chunk.sentences[n].opens or n - 1 not in chunk.statements:
                paragraph = Paragraph(read)
            forms = paragraph.forms(whole)
            under_a_common_label = labels[_label(whole)] > 1 and _label(whole)
            if whole.language in LANGUAGES and not whole.leads_to_formula and not under_a_common_label:
                yield n, forms


def _label(statement: Statement) -> str:
    """One that recurs, such as "Remedy:", belongs to something that is named elsewhere."""
    found = re.match(r"[^,，。:：]{2,24}(?=: |：)", statement.prose)
    return found[0] if found else ""


def _blank_in(draft: Draft | None, form: Form) -> Phrase | None:
    """The rules' own blank, if their card is this statement."""
    if draft is None or BLANK not in draft.question or draft.node.statement != form.statement.text:
        return None
    start = draft.question.index(BLANK)
    end = start + len(draft.answer)
    sorts = [one.sort for one in phrases(form.statement) if (one.start, one.end) == (start, end)]
    return Phrase(start, end, max(sorts, key=lambda sort: sort.value, default=Sort.TERM))


def _points(
    n: int, form: Form, ruled: Phrase | None, spans: Sequence[Span], chunk: ChunkReader, asked: Counter[str]
) -> Iterator[Point]:
    """Each is the span that most of the remaining likelihood agrees with."""
    statement = form.statement
    spans = tidied(statement, spans, form.start)
    options = {
        (span.start, span.end): span
        for span in reversed(spans)
        if will_do(statement, span, chunk.title)
        and not _is_everywhere(statement.text[span.start : span.end], chunk)
        and asked[normal(statement.text[span.start : span.end])] < REPEATS
    }
    chosen: list[Span] = []
    # An introduced term is what its sentence is there for. So is a measure or a reason, if nobody is named.
    if ruled and (ruled.sort is Sort.INTRODUCED or (ruled.sort in _SURE and not anchors_in(statement))):
        kind = _SURE.get(ruled.sort) or next((span.kind for span in spans if _agree(span, ruled)), Wh.THING)
        chosen.append(Span(ruled.start, ruled.end, kind, 1))

    trust = 2.5 if chunk.addresses_the_reader else 1.3  # in the rules' own choice

    def worth(option: Span) -> float:
        agreeing = [span for span in spans if not any(_agree(span, one) for one in chosen)]
        share = sum(span.likelihood for span in agreeing if _agree(span, option))
        around = f"{statement.prose[: option.start]}\0{statement.prose[option.end :]}"
        one_of_many = IN_LIST.search(around) or AFTER_EXAMPLE.search(
            statement.prose, max(0, option.start - 50), option.start
        )
        conceded = _CONCEDES.search(statement.prose[: option.start])
        return (
            share
            * (0.5 if one_of_many or conceded else 1)
            * (trust if ruled and _agree(option, ruled) else 1)
        )

    says_no_more = chosen and count_words(statement.text) < LONG + 4
    for least in () if says_no_more else _thresholds(n, statement, ruled, chunk)[len(chosen) :]:
        free = [
            one for one in options.values() if all(one.end <= c.start or c.end <= one.start for c in chosen)
        ]
        best = max(free, key=lambda option: worth(option) + 2 * option.likelihood, default=None)
        if best is None or worth(best) < least or best.likelihood < least / 5:
            break
        chosen.append(best)
    asked.update(normal(statement.text[span.start : span.end]) for span in chosen)
    cites = tuple(range(n - form.back, n + 1))
    return (Point(statement, span.start, span.end, span.kind, cites, span.likelihood == 1) for span in chosen)


def _thresholds(n: int, statement: Statement, ruled: Phrase | None, chunk: ChunkReader) -> Sequence[float]:
    """The picker learned from an encyclopaedia. In a lecture or a manual, fewer sentences deserve a card."""
    if (
        chunk.doubts[n] + statement.unsure >= DOUBTFUL
        or chunk.addresses_the_reader
        or statement.words[0].tag == "V"
    ):
        return WORTH_ASKING_ELSEWHERE if ruled else WORTH_ASKING_ELSEWHERE[1:]
    return (
        WORTH_ASKING if anchors_in(statement) else WORTH_ASKING[: 1 + (count_words(statement.text) >= LONG)]
    )


def _is_everywhere(answer: str, chunk: ChunkReader) -> bool:
    """An everyday word that the chunk is about, as "loaf" is in a recipe, is guessed and not recalled."""
    return (
        not answer[0].isupper() and commonness(answer) > 3.2 and chunk.vocabulary.count(normal(answer)) >= 4
    )


def _agree(a: Span | Phrase, b: Span | Phrase) -> bool:
    """Half of their text is shared."""
    return 4 * (min(a.end, b.end) - max(a.start, b.start)) > (a.end - a.start) + (b.end - b.start)
