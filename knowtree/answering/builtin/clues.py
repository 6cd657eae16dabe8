"""Score each sentence of the evidence by itself, and tell how closely two are linked."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

from knowtree.answering.builtin.needs import Needs, codes_in, holds, is_content, spellings
from knowtree.answering.questions import Wants
from knowtree.knowledge.keywords import normal, tokens
from knowtree.models.builtin.names import names_in
from knowtree.shared.answers import Evidence
from knowtree.shared.text import count_words, shorten

RERANKED = 28  # sentences; the others are too far from the question
WIDE = 12  # columns
UNRANKED = -9.0

_LEANS_ON = re.compile(r"(?:The|This|These|It|They|He|She)\b|[该其它此]")  # then it is about the last subject

Rerank = Callable[[Sequence[str]], Sequence[float]]


@dataclass(eq=False)
class Clue:
    evidence: Evidence
    says: frozenset[str]
    """The question's concepts that the sentence has."""
    near: frozenset[str]
    """And those that it, its heading or its lead-in has."""
    names: frozenset[tuple[str, ...]]
    meets: bool
    """It has the kind of thing that is asked for."""
    relevance: float = UNRANKED
    score: float = 0


class Clues:
    def __init__(self, needs: Needs, evidence: Sequence[Evidence], rerank: Rerank) -> None:
        self.needs = needs
        places = {one.place: one for one in evidence}
        self._contexts = {one: _context(one, places) for one in evidence}
        self.all = [self._clue(one) for one in evidence]
        self._by_place = {clue.evidence.place: clue for clue in self.all}
        self._led: dict[tuple[str, int], list[Clue]] = {}
        for clue in sorted(self.all, key=lambda clue: clue.evidence.place):
            if clue.evidence.lead is not None:
                self._led.setdefault((clue.evidence.place[0], clue.evidence.lead), []).append(clue)
        holders = Counter(concept for clue in self.all for concept in clue.says)
        present = {concept for clue in self.all for concept in clue.near}
        rarities = {
            concept: log(1 + len(evidence) / (holders[concept] or len(evidence))) for concept in present
        }
        self.weights = {concept: rarity / sum(rarities.values()) for concept, rarity in rarities.items()}
        """Of the concepts that some sentence has. They add up to one."""
        for before, clue in pairwise(self.all):
            if (
                before.evidence.place[1] + 1 == clue.evidence.place[1]
                and _LEANS_ON.match(clue.evidence.text)
                and not clue.evidence.sentence.opens
            ):
                clue.names |= {tokens(name) for name in names_in(before.evidence.text)[:1]}
        self._holders = Counter(name for clue in self.all for name in clue.names)

        likeliest = sorted(self.all, key=self._prior, reverse=True)[:RERANKED]
        for clue, relevance in zip(likeliest, rerank([self._shown(clue) for clue in likeliest]), strict=True):
            clue.relevance = relevance
        for clue in self.all:
            clue.score = 0.7 * clue.relevance + self._prior(clue)
        self.all.sort(key=lambda clue: -clue.score)

    def weight(self, concepts: frozenset[str]) -> float:
        return sum(self.weights[concept] for concept in concepts)

    def beside(self, clue: Clue, offset: int) -> Clue | None:
        """The sentence so far after it, under the same heading."""
        chunk, number = clue.evidence.place
        other = self._by_place.get((chunk, number + offset))
        return (
            other if other and other.evidence.sentence.headings == clue.evidence.sentence.headings else None
        )

    def led_by(self, clue: Clue) -> list[Clue]:
        """The list that it opens, or the reply to it, in order."""
        return self._led.get(clue.evidence.place, [])

    def link(self, a: Clue, b: Clue) -> float:
        """Up to 1, by the rarest name that both have and the question has not."""
        asked = set(tokens(self.needs.question))
        shared = [name for name in a.names & b.names if not asked.issuperset(name)]
        strength = max(((2 / self._holders[name]) ** 0.5 for name in shared), default=0)
        # In another document the name may be a namesake's.
        return float(strength) * (1 if a.evidence.citation.document == b.evidence.citation.document else 0.8)

    def _clue(self, one: Evidence) -> Clue:
        own, around = spellings(one.text), spellings(f"{one.heading} {self._contexts[one]}")
        says = frozenset(concept for concept in self.needs.concepts if holds(own, concept))
        near = says | {concept for concept in self.needs.concepts if holds(around, concept)}
        names = {tokens(name) for name in names_in(one.text)} | _phrases(one.text)
        if one.place[1] == 0 or re.match(r"(?:He|She)\b", one.text):
            names.add(tokens(re.sub(r" ?\(.*", "", one.title)))
        return Clue(one, says, near, frozenset(names), self.needs.is_met_by(one.text))

    def _prior(self, clue: Clue) -> float:
        one, wanted = clue.evidence, self.needs.codes
        named = codes_in(one.text) or codes_in(self._contexts[one])
        is_a_scrap = one.sentence.kind == "residue" or (
            count_words(one.text) < 4 and one.lead is None and not self.led_by(clue)
        )
        fit = 2 * self.weight(clue.says) + 4 * self.weight(clue.near) + 2.5 * one.chance
        # ESP32-POE is not ESP32-POE-ISO, though the reranker hardly tells them apart.
        exact = 1.5 * (bool(wanted & named) - _is_variant(wanted, named)) if wanted else 0
        kind = 2 if self.needs.dimensions or self.needs.wants not in (Wants.AMOUNT, Wants.PERSON) else 0.7
        lists = self.needs.gathers and len(self.led_by(clue)) > 1
        return fit + exact + kind * clue.meets + 2.5 * lists - 2 * is_a_scrap

    def _shown(self, clue: Clue) -> str:
        one = clue.evidence
        text = one.text
        if len(one.sentence.columns) > WIDE:  # the reranker would read only its first cells
            first, *others = text.split("; ")
            asked = (cell for cell in others if any(holds(spellings(cell), concept) for concept in clue.says))
            text = "; ".join([first, *sorted(asked, key=len)])
        led = [other.evidence.text for other in self.led_by(clue)[:4]]
        return f"{self._contexts[one] or one.title}: {text} {shorten('; '.join(led), 200)}".strip()


def _context(one: Evidence, places: dict[tuple[str, int], Evidence]) -> str:
    lead = None if one.lead is None else places.get((one.place[0], one.lead))
    return " ".join([*one.sentence.headings[-1:], *([lead.text[-120:]] if lead else [])])


def _is_variant(wanted: frozenset[str], named: frozenset[str]) -> bool:
    return wanted.isdisjoint(named) and any(a[:2] == b[:2] for a in wanted for b in named)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Two content words in a row may name a thing, though no tagger takes them for nouns."""
    pairs = re.findall(r"\b(?=([A-Za-z]{3,})[ -]([A-Za-z]{3,})\b)", text)
    return {tuple(map(normal, pair)) for pair in pairs if all(map(is_content, pair))}
