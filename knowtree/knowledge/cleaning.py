"""A chat model's cards are kept only where the sentences that they cite bear them out."""

import re
from collections.abc import Sequence

from knowtree.knowledge.guards import is_yes_or_no
from knowtree.knowledge.quantities import quantities, unmatched
from knowtree.knowledge.terms import terms
from knowtree.prompts.extraction import CardReply, ExtractionReply
from knowtree.shared.errors import BadReply
from knowtree.shared.languages import detect
from knowtree.shared.text import BLANK, MATH, WORD, clean, count_words, has_han, shorten, unwrap
from knowtree.shared.types import Chunk, Draft, Extraction, Problem, Sentence

MAX_CITES = 8
MAX_CHARACTERS = 2000
LIST_NUMBER = re.compile(r"(?:^|(?<=[\s;；:：。]))[(（]?\d[.)）、](?!\d)")


class _Rejected(Exception):
    """A card is dropped. The argument is the kind of problem."""


def clean_reply(reply: ExtractionReply, chunk: Chunk, title: str) -> Extraction:
    """Raises `BadReply` if most of the reply's cards fail, so that it is asked for again."""
    drafts: list[Draft] = []
    problems: list[Problem] = []
    offered = sum(len(topic.cards) for topic in reply.topics)
    for topic in reply.topics:
        name = unwrap(clean(topic.name))
        if topic.cards and not (WORD.search(name) and count_words(name) <= 16 and len(name) <= 120):
            problems.append(Problem("no valid topic", shorten(name, 80)))
            name = chunk.name(title)
        for card in topic.cards:
            try:
                draft = _checked(card, name, chunk, title)
            except _Rejected as rejected:
                problems.append(Problem(str(rejected), shorten(clean(f"{card.q} → {card.a}"), 200)))
                continue
            if set(draft.cites) != {number - 1 for number in card.s}:
                problems.append(Problem("citation corrected", shorten(draft.question, 200)))
            drafts.append(draft)
    if offered - len(drafts) > offered / 2:
        raise BadReply(
            f"{offered - len(drafts)} of its {offered} cards failed their checks ({problems[-1].kind})"
        )
    return Extraction(tuple(drafts), tuple(problems))


def _checked(card: CardReply, topic: str, chunk: Chunk, title: str) -> Draft:
    question, answer = clean(card.q).strip(), clean(card.a).strip()
    a_heading = count_words(question) <= 3 and not re.search(f"[?？.。:：]|{BLANK}", question)
    if a_heading or not question or not answer:
        raise _Rejected("no question or answer")
    if len(question) + len(answer) > MAX_CHARACTERS:
        raise _Rejected("card too long")
    cited = _indexes(card.s, chunk)[:MAX_CITES]
    if not cited:
        raise _Rejected("no quote")
    # Models often cite the sentence beside the right one, or only one of two.
    beside = [n for index in cited for n in _indexes((index, index + 2), chunk) if n not in cited]
    choices = [cited, *([n] for n in beside), *(sorted([*cited, n]) for n in beside)]
    cites = next(
        (c for c in choices if supports([chunk.sentences[n] for n in c], question, answer, title)), None
    )
    if cites is None:
        raise _Rejected("unsupported quote")
    # A question may take its subject from anywhere in the chunk, but may not bring measures of its own.
    measures = tuple(
        quantity for quantity in quantities(question) if quantity.dimension and re.search(r"\d", question)
    )
    if measures and unmatched(measures, tuple(q for text in _texts(chunk, title) for q in quantities(text))):
        raise _Rejected("unsupported quote")
    quote = " ".join(chunk.sentences[n].text for n in cites)
    if (detect(question) == "zh" and not has_han(quote)) or (detect(quote) == "zh" and not has_han(question)):
        raise _Rejected("wrong language")
    return Draft(topic, question, answer, tuple(cites), tuple(_indexes(card.needs, chunk)[:MAX_CITES]))


def _texts(chunk: Chunk, title: str) -> set[str]:
    return {title, *(text for s in chunk.sentences for text in (s.text, *s.headings, *s.columns))}


def _indexes(numbers: Sequence[int], chunk: Chunk) -> list[int]:
    return sorted(
        {n - 1 for n in numbers if 0 < n <= len(chunk.sentences) and chunk.sentences[n - 1].citable}
    )


def supports(sentences: Sequence[Sentence], question: str, answer: str, title: str) -> bool:
    """Every number in the answer is in the quote or its headings, and the card is about the quote."""
    quote = " ".join(sentence.text for sentence in sentences)
    around = " ".join([title, *sentences[0].headings, *sentences[0].columns])
    stated = quantities(quote) + quantities(around)
    for missing in unmatched(quantities(LIST_NUMBER.sub(" ", answer)), stated):
        # A count in words ("two steps") may sum the quote up; a figure or a measure may not.
        if missing.dimension is not None or re.search(r"\d", answer) or count_words(answer) <= 3:
            return False
    said, asked, wording = terms(quote), terms(question), terms(answer)
    on_the_subject = len(asked & said) >= max(1, len(asked) / 3)
    if is_yes_or_no(answer) and count_words(answer) <= 4:
        return on_the_subject
    if answer.casefold() in quote.casefold() or len(wording & said) >= max(1, len(wording) / 4):
        return True
    # The answer is a figure or a formula, or names what only the headings name.
    return on_the_subject and bool(quantities(answer) or MATH.search(answer) or wording & terms(around))
