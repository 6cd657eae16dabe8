"""When a card comes back, by FSRS. It depends on the reviews alone, so histories can be joined and parted."""

from collections.abc import Sequence
from datetime import datetime

from fsrs import Card, Rating, Scheduler

from knowtree.shared.study import Grade, Review

_SCHEDULER = Scheduler(enable_fuzzing=False)  # so that a card comes back when its button said it would


def outcomes(history: Sequence[Review], now: datetime) -> dict[Grade, datetime]:
    """When it would be due after each grade that it could get now."""
    card = Card(card_id=0, due=now)
    for review in history:
        card = _after(card, review)
    return {grade: _after(card, Review(now, grade)).due for grade in Grade}


def _after(card: Card, review: Review) -> Card:
    return _SCHEDULER.review_card(card, Rating[review.grade.title()], review.at)[0]
