"""One user's study of a knowledge base: which card comes next, and what a grade does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from knowtree.knowledge.amendments import says_the_same
from knowtree.knowledge.order import learning_order
from knowtree.library.views import View
from knowtree.shared.errors import NotFound
from knowtree.shared.markup import plain
from knowtree.shared.study import Grade, Lesson, Mastery, Review, Scheduled, StudyCard
from knowtree.shared.tree import Branch, Card, Source, Wording
from knowtree.store.reviews import Last, Lineage, Reviews
from knowtree.study import schedule

DAY = 24 * 3600


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(slots=True)
class _Standing:
    """What the reviews of all its wordings, of now and of earlier versions, say of a card."""

    last: Last
    nodes: tuple[int, ...] = ()
    changed: tuple[tuple[str, Wording], ...] = ()
    """The ids of some of its wordings, with what they said before."""

    @property
    def due(self) -> float:
        return 0 if self.changed else self.last.due


class Study:
    def __init__(self, view: View, reviews: Reviews) -> None:
        self._view, self._reviews, self._now = view, reviews, now()

    def progress(self) -> dict[str, Mastery]:
        moment = self._now.timestamp()
        return {
            id: "due" if one.due <= moment else "learning" if one.due - one.last.at < DAY else "known"
            for id, one in self._standings().items()
        }

    def lesson(self, document: str | None, topic: str | None, *, new: bool) -> Lesson:
        """Changed cards come first, then those that have been due longest, and then new ones."""
        branches, standings = self._branches(document, topic), self._standings()
        wordings: dict[str, Wording] = {}
        for branch in branches:
            for leaf in branch.leaves:
                wordings.setdefault(leaf.card, leaf.wording)
        moment = self._now.timestamp()
        seen = {id: one.due for id, one in standings.items() if id in wordings}
        due = [id for id, at in seen.items() if at <= moment]
        later = min((at for at in seen.values() if at > moment), default=None)
        chosen = min(due, key=seen.__getitem__, default=None)
        if chosen is None and new:
            unseen = {id: wording for id, wording in wordings.items() if id not in seen}
            chosen = next(learning_order(unseen, self._view.related), None)
        return Lesson(
            self._card(chosen, branches, standings.get(chosen)) if chosen else None,
            len(due),
            len(wordings) - len(seen),
            len(seen) - len(due),
            datetime.fromtimestamp(later, UTC) if later else None,
        )

    def grade(self, id: str, grade: Grade, reviews: int | None) -> Scheduled:
        """`reviews` is how many the user knows of. With another number, this one has been counted already."""
        card = self._view.card(id)
        history = self._history(self._standing(card))
        if reviews not in (None, len(history)):
            return self.scheduled(id)
        at = max([self._now, *(one.at + timedelta(milliseconds=1) for one in history[-1:])])  # clocks differ
        due = schedule.outcomes(history, at)[grade]
        self._reviews.add(card.wordings, Review(at, grade), due)
        return Scheduled(card.id, len(history) + 1, due)

    def take_back(self, id: str, reviews: int | None) -> Scheduled:
        standing = self._standing(self._view.card(id))
        if standing and reviews in (None, len(self._history(standing))):
            self._reviews.delete(standing.nodes, standing.last.at)
        return self.scheduled(id)

    def scheduled(self, id: str) -> Scheduled:
        card = self._view.card(id)
        if (standing := self._standing(card)) is None:
            return Scheduled(card.id, 0, None)
        due = self._now if standing.changed else datetime.fromtimestamp(standing.due, UTC)
        return Scheduled(card.id, len(self._history(standing)), due)

    def _branches(self, document: str | None, topic: str | None) -> list[Branch]:
        found = [one for one in self._view.tree.branches if document in (None, one.document)]
        if topic is None:
            return found
        ids = {one.topic.id for one in found if topic in (one.topic.id, one.topic.name)}
        if not ids:
            raise NotFound(f"no topic is called {topic}; `knowtree card list` shows them")
        return [one for one in found if one.topic.id in ids]

    def _standing(self, card: Card) -> _Standing | None:
        return self._standings(self._view.lineage(card)).get(card.id)

    def _standings(self, lineage: Lineage | None = None) -> dict[str, _Standing]:
        view = self._view
        found: dict[str, _Standing] = {}
        seen_as: dict[str, Last] = {}
        for last in self._reviews.latest(lineage):
            if id := view.wording_of(last.key, last.note):
                seen_as[id] = last
            if card := view.cards[id] if id else view.survivor(last.node):
                earlier = found[card.id].nodes if card.id in found else ()
                found[card.id] = _Standing(last, (*earlier, last.node))
        for id, then in seen_as.items():
            said = view.wordings[id]
            if (then.question, then.answer) != (said.question, said.answer):
                was = Wording(then.key, then.question, then.answer)
                if not says_the_same(was.node, said.node):
                    found[view.cards[id].id].changed += ((id, was),)
        return found

    def _history(self, standing: _Standing | None) -> list[Review]:
        return self._reviews.history(standing.nodes) if standing else []

    def _card(self, id: str, branches: Sequence[Branch], standing: _Standing | None) -> StudyCard:
        branch, wording = next(
            (one, leaf.wording) for one in branches for leaf in one.leaves if leaf.card == id
        )
        history, changed = self._history(standing), dict(standing.changed if standing else ())
        source = next(one for one in self._view.cards[id].sources if one.document == branch.document)
        return StudyCard(
            wording.id,
            wording.question,
            wording.answer,
            branch.topic.name,
            next(one.name for one in self._view.tree.documents if one.id == branch.document),
            Source(source.document, plain(source.quote), source.page),
            len(history),
            changed.get(wording.id) or next(iter(changed.values()), None),
            {
                grade: round((due - self._now).total_seconds())
                for grade, due in schedule.outcomes(history, self._now).items()
            },
        )
