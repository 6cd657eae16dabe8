"""The built-in judge. The embedding says where to look, and the words decide.

Where English words neither match nor rule a match out, an entailment model has the last say.
A trained network finds translations, and says which of the other pairs are related.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import ne

from knowtree.knowledge.guards import (
    across_languages,
    english_first,
    has_negation,
    has_negative_prefix,
    is_yes_or_no,
    overrule,
)
from knowtree.knowledge.quantities import quantities
from knowtree.knowledge.terms import terms
from knowtree.models.builtin.contrasts import opposed, sounds_like
from knowtree.models.builtin.exchanges import has_exchange
from knowtree.models.builtin.likeness import Match, match, same_order
from knowtree.models.builtin.pairing import Odds, Pairing
from knowtree.models.builtin.wording import wording
from knowtree.models.embedder import Embedder
from knowtree.shared.languages import detect
from knowtree.shared.text import count_words, has_han
from knowtree.shared.types import Candidate, Kind, Node, Relation

# Cosines
WORTH_A_LOOK = 0.6
PARAPHRASE = 0.8
CLOSE_PARAPHRASE = 0.88
ALIKE = 0.72
WORTH_JUDGING = 0.5
SAME_TOPIC = 0.7
# Probabilities, by the trained network
TRANSLATION = 0.12
SAME_ANSWER = 0.55
RELATED = {False: 0.33, True: 0.6}  # by whether both are Chinese, whose shared words mislead it more
# How sure the entailment model must be, by how well the words match
ENTAILED = {Match.CLOSE: 0.2, Match.LOOSE: 0.85}

_YES_OR_NO_QUESTION = re.compile(
    r"^(?:is|are|was|were|do|does|did|can|may|must|should|will|has|have) |吗|[是能]否", re.I
)
_PLACES = {"in", "on", "under", "behind", "near", "to", "from"}
_ASKS_FOR = {
    "time": r"\bwhen\b(?!.*,)|\b(?:what|which) (?:year|date|day|time)|何时|什么时候|哪一?[年天]",
    "place": r"\bwhere\b|哪里|哪儿|何处",
    "person": r"^\W*who|\bwhom\b|谁",
    "reason": r"\bwhy\b|为什么|为何|原因",
}


@dataclass(frozen=True)
class BuiltinJudge:
    """Within this class `same` means the same but for numbers, units and negation, which the guards check."""

    embedder: Embedder
    entailed: Callable[[str, str], float]
    pairing: Pairing

    def judge(self, candidates: Sequence[Candidate]) -> list[Relation]:
        cards = [one for one in candidates if one.a.kind is Kind.CARD and one.similarity >= WORTH_JUDGING]
        odds = dict(zip(cards, self.pairing.odds(cards), strict=True))
        return [overrule(one.a, one.b, self._relate(one, odds.get(one, Odds(0, 0, 0)))) for one in candidates]

    def _relate(self, candidate: Candidate, odds: Odds) -> Relation:
        a, b = sorted((candidate.a, candidate.b), key=lambda node: node.key)  # one verdict for both orders
        if a.kind is Kind.TOPIC:
            alike = candidate.similarity >= SAME_TOPIC
            same = alike and match(wording(a.question), wording(b.question), self.embedder) is Match.FULL
            return Relation.SAME if same else Relation.NONE
        cloze, found = a.is_cloze or b.is_cloze, None
        if candidate.similarity >= WORTH_A_LOOK or a.question.casefold() == b.question.casefold():
            found = self._compare_clozes(a, b, candidate.similarity) if cloze else self._compare(a, b)
        if found is Relation.SAME and overrule(a, b, found) is found and _ask_for_different_words(a, b):
            return Relation.RELATED
        # Only the rules' stricter match may raise a conflict.
        if (
            across_languages(a, b)
            and not cloze
            and found is not Relation.CONFLICT
            and self._is_translation(a, b, odds)
        ):
            return Relation.SAME
        least = RELATED[has_han(a.question) and has_han(b.question)]
        return found or (Relation.RELATED if odds.related >= least else Relation.NONE)

    def _is_translation(self, a: Node, b: Node, odds: Odds) -> bool:
        """The network is blind to an opposite, a changed formula, and one name in the place of a like one."""
        if odds.translation < TRANSLATION or odds.answer < SAME_ANSWER:
            return False
        if overrule(a, b, Relation.SAME) is not Relation.SAME:
            return False
        english, chinese = english_first(a, b)
        questions = wording(english.question), wording(chinese.question)
        answers = wording(english.answer), wording(chinese.answer)
        return not (
            any(opposed(x.text, y.text) or x.formulas != y.formulas for x, y in (questions, answers))
            or (has_negative_prefix(english.question) and not has_negation(chinese.question))
            or has_exchange(*questions, self.embedder)
        )

    def _compare_clozes(self, a: Node, b: Node, similarity: float) -> Relation | None:
        """Whether they are one statement, wherever the blanks are."""
        ours, theirs = wording(a.statement), wording(b.statement)
        if similarity >= CLOSE_PARAPHRASE or ours.content.keys() == theirs.content.keys():
            found = match(ours, theirs, self.embedder)
            reworded = (
                found is Match.CLOSE
                and _english(a, b)
                and self.entailed(a.statement, b.statement) >= ENTAILED[Match.LOOSE]
            )
            if found is Match.FULL or reworded:
                return Relation.SAME
        one_question = a.is_cloze and b.is_cloze and wording(a.question).words == wording(b.question).words
        return self._compare(a, b) if one_question else None

    def _compare(self, a: Node, b: Node) -> Relation | None:
        kinds = [
            {kind for kind, cue in _ASKS_FOR.items() if re.search(cue, card.question, re.I)}
            for card in (a, b)
        ]
        if (all(kinds) and not kinds[0] & kinds[1]) or not self._ask_the_same(a, b):
            return None
        # Unless the answers agree they cannot vouch for the questions, which must then match more closely.
        questions = wording(a.question), wording(b.question)
        asked = match(*questions, self.embedder)
        if not self._answers_agree(a, b):
            sure = asked is Match.FULL and kinds[0] == kinds[1] and same_order(*questions)
            return Relation.CONFLICT if sure and _answers_exclude(a, b) else Relation.RELATED
        if overrule(a, b, Relation.SAME) is Relation.CONFLICT and asked is not Match.FULL:
            dimensions = [{quantity.dimension for quantity in quantities(card.answer)} for card in (a, b)]
            sure = (
                dimensions[0] == dimensions[1] and self.embedder.cosine(a.question, b.question) >= PARAPHRASE
            )
            own, other = (set(x.content) - set(y.content) for x, y in (questions, questions[::-1]))
            differ = across_languages(a, b) or (own and other and len(own | other) > 3)
            return Relation.SAME if sure and not differ else Relation.RELATED
        return Relation.SAME

    def _ask_the_same(self, a: Node, b: Node) -> bool:
        found = match(
            wording(a.question), wording(b.question), self.embedder, (wording(a.answer), wording(b.answer))
        )
        if found in (Match.NO, Match.FULL):
            return found is Match.FULL
        similarity = self.embedder.cosine(a.question, b.question)
        if _english(a, b):
            ours, theirs = wording(a.question).words, wording(b.question).words
            # The model takes "designed" for "built", so one word in another's place must be its synonym.
            one_word_apart = len(ours) == len(theirs) and sum(map(ne, ours, theirs)) == 1
            alike = similarity >= ALIKE and not one_word_apart
            return (
                alike and self.entailed(a.statement, replace(b, answer=a.answer).statement) >= ENTAILED[found]
            )
        return found is Match.CLOSE and similarity >= PARAPHRASE

    def _answers_agree(self, a: Node, b: Node) -> bool:
        if (
            is_yes_or_no(a.answer) and is_yes_or_no(b.answer) and count_words(f"{a.answer} {b.answer}") <= 8
        ) or sounds_like(a.answer, b.answer):
            return True
        ours, theirs = wording(a.answer), wording(b.answer)
        figures = [bool(quantities(card.answer)) for card in (a, b)]
        if not (ours.content or theirs.content or ours.formulas or any(figures)):
            return ours.words == theirs.words and (bool(ours.words) or a.answer == b.answer)
        if (
            not any(figures)
            and ours.words[1:] == theirs.words[1:]
            and len({*ours.words[:1], *theirs.words[:1]} & _PLACES) == 2
        ):
            return False
        if figures[0] != figures[1] and not (ours.content and theirs.content):
            return False
        if ours.content and theirs.content and ours.chinese != theirs.chinese and not any(figures):
            # Two cities of one country lie close, so a translation must lie closer.
            vetoed = ours.formulas != theirs.formulas or opposed(ours.text, theirs.text)
            bare = (re.sub(r"^(?:the|an?|in) ", "", card.answer, flags=re.I) for card in (a, b))
            return not vetoed and self.embedder.cosine(*bare) >= CLOSE_PARAPHRASE
        found = match(ours, theirs, self.embedder, (wording(a.question), wording(b.question)))
        short = max(len(ours.content), len(theirs.content)) <= 5
        if found in (Match.NO, Match.FULL) or (found is Match.CLOSE and all(figures) and short):
            return found is not Match.NO
        if _english(a, b):
            return self.entailed(a.statement, replace(a, answer=b.answer).statement) >= ENTAILED[Match.LOOSE]
        phrases = short and min(len(ours.content), len(theirs.content)) > 1
        return (
            found is Match.CLOSE and phrases and self.embedder.cosine(a.answer, b.answer) >= CLOSE_PARAPHRASE
        )


def _english(a: Node, b: Node) -> bool:
    return all(detect(card.statement) == "en" and not has_han(card.statement) for card in (a, b))


def _answers_exclude(a: Node, b: Node) -> bool:
    """Opposites, or two different names, figures or formulas where one is asked for."""
    ours, theirs = wording(a.answer), wording(b.answer)
    short = max(count_words(a.answer), count_words(b.answer)) <= 6
    if _YES_OR_NO_QUESTION.search(a.question) or (short and quantities(a.answer) and quantities(b.answer)):
        return overrule(a, b, Relation.SAME) is Relation.CONFLICT or opposed(ours.text, theirs.text)
    if opposed(ours.text, theirs.text):
        return short or len(ours.content.keys() ^ theirs.content.keys()) <= 2
    if not short or ours.chinese != theirs.chinese or a.answer in b.answer or b.answer in a.answer:
        return False
    if ours.formulas and theirs.formulas:
        return not (ours.content or theirs.content) and a.question == b.question
    return bool(ours.names - set(theirs.words) and theirs.names - set(ours.words))


def _ask_for_different_words(a: Node, b: Node) -> bool:
    """Each gives the other's answer away. A term and its definition are one point, whichever is asked for."""
    ours, theirs, asked, also_asked = (
        terms(text) | _figures(text) for text in (a.answer, b.answer, a.question, b.question)
    )
    crosswise = ours - theirs and theirs - ours and ours & also_asked and theirs & asked
    return bool(crosswise) and len((asked | also_asked) - ours - theirs) >= 3


def _figures(text: str) -> set[str]:
    return {quantity.written for quantity in quantities(text)}
