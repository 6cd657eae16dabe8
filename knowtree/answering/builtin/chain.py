"""From the best sentence, grow the shortest chain that holds what the question needs.

Its weights and thresholds were set on benchmarks/questions, and suit the default reranker's log-odds.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count, takewhile

from knowtree.answering import questions
from knowtree.answering.builtin.clues import Clue, Clues
from knowtree.answering.builtin.needs import holds, spellings
from knowtree.answering.questions import Wants

MAX_CITATIONS = 5
SURE = 5.0  # a relevance from which one sentence is likely to be the whole answer
CERTAIN = 8.0
LIKELY = 0.35  # that a passage is needed
LINKED = 0.45

_LEANS_BACK = re.compile(
    r"\W*(?:(?:This|These|That|It|They|Such|He|She|Otherwise|Therefore|Thus|So)\b|[这此该它其]|因此|否则)"
)
_POSES = re.compile(r"(?:Q|Question|Problem|Symptom|问题?|故障现象) ?[:：]|.*[?？]\W*$")


class Chain:
    def __init__(self, clues: Clues) -> None:
        self._clues, self._question = clues, clues.needs.question
        lists = (one for one in clues.all[:3] if clues.needs.gathers and len(clues.led_by(one)) > 1)
        self.anchor = next((one for one in lists if one.score > clues.all[0].score - 2), clues.all[0])
        self.links = [self.anchor]
        fits = self.anchor.meets or clues.needs.wants is not Wants.AMOUNT
        covers = clues.weight(self.anchor.near) > (0.95 if clues.needs.hops else 0.7)
        # The reranker thinks less of rows than of prose, so one that has every word and no rival will do.
        stands_out = self.anchor.says.issuperset(clues.needs.concepts) and all(
            other.score < self.anchor.score - 6 for other in clues.all[1:2]
        )
        is_row = self.anchor.evidence.sentence.kind == "row"
        self.is_sure = (self.anchor.relevance >= SURE or (is_row and stands_out)) and fits and covers
        self._wants_all = clues.needs.gathers or clues.needs.wants is Wants.STEPS
        self._add(self._replies(self.anchor))
        if clues.needs.gathers:
            self._add(self._siblings())
        if clues.needs.hops or not self.is_sure:
            self._visit_likely_passages()
        self._complete()
        self.core = list(self.links)
        """Those that the question calls for. The rest are there in case."""
        for clue in list(self.links):
            self._add(self._replies(clue))
            self._add(self._context(clue))
        if len(self.core) > 1 and self._is_closed():
            return
        if not self.is_sure and questions.nests(self._question):
            self._follow()
        for clue in self._rivals():
            self._add([clue, *self._replies(clue)])

    @property
    def lacking(self) -> frozenset[str]:
        """The concepts that some sentence has, but none of the chain's."""
        return frozenset(self._clues.weights).difference(*(clue.near for clue in self.links))

    def _add(self, clues: Iterable[Clue]) -> None:
        self.links = list(dict.fromkeys([*self.links, *clues]))[:MAX_CITATIONS]

    def _is_closed(self) -> bool:
        """Each sentence is linked to another, and between them they have nearly every word that is asked."""
        clues, core = self._clues, self.core
        is_linked = all(any(clues.link(a, b) >= LINKED for b in core if b is not a) for a in core)
        is_met = clues.needs.wants not in (Wants.PLACE, Wants.AMOUNT) or any(clue.meets for clue in core[1:])
        said = frozenset().union(*(clue.says for clue in core))
        return (
            is_linked and is_met and clues.weight(said) > 0.7 and len(said) >= len(clues.needs.concepts) - 2
        )

    def _visit_likely_passages(self) -> None:
        """Search has weighed whole passages, and how they lead to each other."""
        clues = self._clues
        likely = sorted(
            (one for one in clues.all if one.evidence.chance >= LIKELY), key=lambda one: -one.evidence.chance
        )
        for passage in dict.fromkeys(clue.evidence.passage for clue in likely):
            if all(held.evidence.passage != passage for held in self.links):
                own = [clue for clue in likely if clue.evidence.passage == passage]
                self._add(
                    [max(own, key=lambda clue: clue.score + 5 * clues.weight(self.lacking & clue.says))]
                )

    def _complete(self) -> None:
        while len(self.links) < MAX_CITATIONS and (
            route := max(self._routes(), key=self._worth, default=None)
        ):
            if self._worth(route) < 0.1:
                return
            self._add(route[1])

    def _routes(self) -> Iterator[tuple[float, list[Clue]]]:
        """Ways to one more sentence, straight or through another, each with how firm it is."""
        clues = self._clues
        others = [clue for clue in clues.all if clue not in self.links]
        firsts = {clue: max(clues.link(clue, held) for held in self.links) for clue in others}
        for first, strength in firsts.items():
            # A comparison's two sides share no name, so there relevance must do.
            alone = (
                0.7 if questions.compares(self._question) else 0.25 * (first.score > self.anchor.score - 5)
            )
            beside = any(clues.beside(held, step) is first for held in self.links for step in (-1, 1))
            yield max(strength, alone, 0.5 * beside), [first]
            if strength >= LINKED and len(self.links) + 2 <= MAX_CITATIONS:
                seconds = ((clues.link(first, second), second) for second in others if second is not first)
                yield from (
                    (0.8 * strength * link, [first, second]) for link, second in seconds if link >= LINKED
                )

    def _worth(self, route: tuple[float, list[Clue]]) -> float:
        strength, clues = route
        unsaid = frozenset(self._clues.weights).difference(*(clue.says for clue in self.links))
        gain = self._clues.weight(self.lacking & clues[-1].near) + 0.3 * self._clues.weight(
            unsaid & clues[-1].says
        )
        gain += 0.5 * (clues[-1].meets and not self.is_sure and not any(clue.meets for clue in self.links))
        return strength * gain * (1 + 0.03 * (clues[-1].score - self.anchor.score))

    def _follow(self) -> None:
        """A question in other words than the document's leaves only the names to go by."""
        while len(self.links) < MAX_CITATIONS - 1:
            strengths = {
                clue: max(self._clues.link(clue, held) for held in self.links)
                for clue in self._clues.all
                if clue not in self.links
            }
            linked = [clue for clue, strength in strengths.items() if strength >= LINKED]
            if not linked:
                return
            self._add([max(linked, key=lambda clue: clue.score + 4 * strengths[clue])])

    def _replies(self, clue: Clue) -> list[Clue]:
        """What a lead-in or a question is followed by. If that is too much, the start of each item."""
        clues, room = self._clues, MAX_CITATIONS - len(self.links)
        ends = [clue, *takewhile(lambda one: not one.evidence.sentence.opens, self._after(clue))]
        if _POSES.match(ends[-1].evidence.text) or _POSES.match(clue.evidence.text):
            after = takewhile(lambda one: not _POSES.match(one.evidence.text), self._after(ends[-1]))
            return list(after)[:room]
        led = sorted(clues.led_by(clue), key=lambda one: not one.evidence.sentence.opens)
        if len(led) > 3 and not self._wants_all:
            led = [max(led, key=lambda one: one.score)]
        return sorted(led[:room], key=lambda one: one.evidence.place)

    def _siblings(self) -> list[Clue]:
        """The other rows of its table or items of its list that match as well, or the sections beside it."""
        one, form = self.anchor.evidence, _form(self.anchor)
        alike = [
            clue
            for clue in self._clues.all
            if clue.near >= self.anchor.near and clue.evidence.place[0] == one.place[0]
        ]
        parent = one.sentence.headings[:-1]
        if one.sentence.kind in ("row", "item"):
            alike = [clue for clue in alike if _form(clue) == form]
        elif parent and any(holds(spellings(parent[-1]), concept) for concept in self._clues.needs.concepts):
            sections = {clue.evidence.sentence.headings: clue for clue in reversed(alike)}
            alike = [clue for headings, clue in sections.items() if headings[:-1] == parent]
        else:
            return []
        return sorted(alike[:MAX_CITATIONS], key=lambda clue: clue.evidence.place)

    def _context(self, clue: Clue) -> Iterator[Clue]:
        """What a sentence leans on, and what goes on from it where a reason or a way is asked for."""
        clues, one = self._clues, clue.evidence
        before, after = clues.beside(clue, -1), clues.beside(clue, 1)
        if before and not one.sentence.opens and _LEANS_BACK.match(one.text):
            yield before
        explains = clues.needs.wants in (Wants.REASON, Wants.STEPS)
        if after and not self.is_sure and clue is self.anchor:
            if _LEANS_BACK.match(after.evidence.text) or (explains and not after.evidence.sentence.opens):
                yield after
            elif explains:
                yield from [after, *self._replies(after)] if after.evidence.text.endswith((":", "：")) else ()
        if (
            clues.needs.wants is Wants.STEPS
            and one.lead is not None
            and (lead := clues.beside(clue, one.lead - one.place[1]))
        ):
            yield from self._replies(lead)

    def _rivals(self) -> Iterator[Clue]:
        """Sentences that match nearly as well. Each must be added before the next is asked for."""
        margin = 1.5 if self.is_sure and self.anchor.relevance > CERTAIN else 4 if self.is_sure else 6

        def worth(clue: Clue) -> float:
            return clue.score + 15 * self._clues.weight(lacking & clue.says)

        while len(self.links) < MAX_CITATIONS:
            said, lacking = {clue.evidence.text for clue in self.links}, self.lacking
            best = max(
                (clue for clue in self._clues.all if clue.evidence.text not in said), key=worth, default=None
            )
            if best is None or worth(best) <= self.anchor.score - margin:
                return
            yield best

    def _after(self, clue: Clue) -> Iterator[Clue]:
        for step in count(1):
            if not (one := self._clues.beside(clue, step)):
                return
            yield one


def _form(clue: Clue) -> tuple[object, ...]:
    sentence = clue.evidence.sentence
    return (
        sentence.kind,
        sentence.headings,
        sentence.columns,
        clue.evidence.lead if sentence.kind == "item" else None,
    )
