"""One user's study of a knowledge base: which card comes next, and what a grade does to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from knowtree.knowledge.amendments import says_the_same
from knowtree.knowledge.order import learning_order
from knowtree.library.views import View
from knowtree.shared.errors import NotFound
from knowtree.shared.markup import plain
from knowtree.shared.study import Grade, Lesson, Mastery, Review, Scheduled, StudyCard
from knowtree.shared.tree import Branch, Source, Wording
from knowtree.store.reviews import Last, Reviews
from knowtree.study import schedule

DAY = 24 * 3600


def now() -> datetime:
    return datetime.now(UTC)


@dataclass
class _Standing:
    """What the reviews of all its wordings, of now and of earlier versions, say of a card."""

    last: Last
    nodes: list[int] = field(default_factory=list)
    changed: dict[str, Wording] = field(default_factory=dict)
    """By the ids of its wordings, what they said before."""

    @property
    def due(self) -> float:
        return 0 if self.changed else self.last.due


class Study:
    def __init__(self, view: View, reviews: Reviews) -> None:
        self._view, self._reviews, self._now = view, reviews, now()
        self._standings = _standings(view, reviews.latest())

    def progress(self) -> dict[str, Mastery]:
        moment = self._now.timestamp()
        return {
            id: "due" if one.due <= moment else "learning" if one.due - one.last.at < DAY else "known"
            for id, one in self._standings.items()
        }

    def lesson(self, document: str | None, topic: str | None, *, new: bool) -> Lesson:
        """Changed cards come first, then those that have been due longest, and then new ones."""
        places: dict[str, tuple[Branch, Wording]] = {}
        for branch in self._branches(document, topic):
            for leaf in branch.leaves:
                places.setdefault(leaf.card, (branch, leaf.wording))
        moment = self._now.timestamp()
        seen = {id: one.due for id, one in self._standings.items() if id in places}
        due = [id for id, at in seen.items() if at <= moment]
        later = min((at for at in seen.values() if at > moment), default=None)
        chosen = min(due, key=seen.__getitem__, default=None)
        if chosen is None and new:
            nodes = {id: wording.node for id, (_, wording) in places.items() if id not in seen}
            chosen = next(learning_order(nodes, lambda id: self._view.related.get(id, ())), None)
        return Lesson(
            self._card(chosen, *places[chosen]) if chosen else None,
            len(due),
            len(places) - len(seen),
            len(seen) - len(due),
            datetime.fromtimestamp(later, UTC) if later else None,
        )

    def grade(self, id: str, grade: Grade, reviews: int | None) -> Scheduled:
        """`reviews` is how many the user knows of. With another number, this one has been counted already."""
        card = self._view.card(id)
        history = self._history(card.id)
        if reviews not in (None, len(history)):
            return self.scheduled(id)
        at = max([self._now, *(one.at + timedelta(milliseconds=1) for one in history[-1:])])  # clocks differ
        due = schedule.outcomes(history, at)[grade]
        self._reviews.add(card.wordings, Review(at, grade), due)
        return Scheduled(card.id, len(history) + 1, due)

    def take_back(self, id: str, reviews: int | None) -> Scheduled:
        card = self._view.card(id)
        if (standing := self._standings.get(card.id)) and reviews in (None, len(self._history(card.id))):
            self._reviews.delete(standing.nodes, standing.last.at)
        return Study(self._view, self._reviews).scheduled(id)

    def scheduled(self, id: str) -> Scheduled:
        id = self._view.card(id).id
        if (standing := self._standings.get(id)) is None:
            return Scheduled(id, 0, None)
        due = self._now if standing.changed else datetime.fromtimestamp(standing.due, UTC)
        return Scheduled(id, len(self._history(id)), due)

    def _branches(self, document: str | None, topic: str | None) -> Iterator[Branch]:
        found = [one for one in self._view.tree.branches if document in (None, one.document)]
        if topic is None:
            return iter(found)
        ids = {one.topic.id for one in found if topic in (one.topic.id, one.topic.name)}
        if not ids:
            raise NotFound(f"no topic is called {topic}; `knowtree card list` shows them")
        return (one for one in found if one.topic.id in ids)

    def _history(self, id: str) -> list[Review]:
        return self._reviews.history(self._standings[id].nodes) if id in self._standings else []

    def _card(self, id: str, branch: Branch, wording: Wording) -> StudyCard:
        card, history = self._view.cards[id], self._history(id)
        changed = self._standings[id].changed if id in self._standings else {}
        source = next(one for one in card.sources if one.document == branch.document)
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


def _standings(view: View, latest: list[Last]) -> dict[str, _Standing]:
    found: dict[str, _Standing] = {}
    seen_as: dict[str, Last] = {}
    for last in latest:
        if wording := view.wording_of(last.key, last.note):
            seen_as[wording] = last
        if card := view.cards[wording] if wording else view.survivor(last.node):
            standing = found.setdefault(card.id, _Standing(last))
            standing.last = last
            standing.nodes.append(last.node)
    for id, standing in found.items():
        for now in view.cards[id].wordings:
            if (then := seen_as.get(now.id)) and (then.question, then.answer) != (now.question, now.answer):
                was = Wording(then.key, then.question, then.answer)
                if not says_the_same(was.node, now.node):
                    standing.changed[now.id] = was
    return found
