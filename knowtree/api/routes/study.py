"""Review. Each user has a history of their own, and a reader's key is enough."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from knowtree.api.access import Readable
from knowtree.api.parameters import Id, Name
from knowtree.library.backend import MAX_NUMBER
from knowtree.shared.study import Grade, Lesson, Mastery, Scheduled, Scope

Card = Annotated[Id, Path()]
_COUNTED = "How many reviews you know the card to have. With another number, nothing is changed."

router = APIRouter(prefix="/kbs/{kb}", tags=["review"])


class ReviewRequest(BaseModel, extra="forbid"):
    grade: Grade
    reviews: Annotated[int | None, Field(ge=0, le=MAX_NUMBER, description=_COUNTED)] = None


@router.get("/lesson")
def get_lesson(
    base: Readable,
    document: Name | None = None,
    topic: Annotated[Name | None, Query(description="An id or a name.")] = None,
    new: Annotated[bool, Query(description="May the card be one that you have never reviewed?")] = True,
) -> Lesson:
    """The card to take next, and how many are left."""
    return base.lesson(Scope(document, topic), new)


@router.get("/reviews")
def get_mastery(base: Readable) -> dict[str, Mastery]:
    """By the ids of the cards that you have reviewed."""
    return base.progress()


@router.get("/reviews/{card}")
def get_schedule(base: Readable, card: Card) -> Scheduled:
    return base.scheduled(card)


@router.post("/reviews/{card}")
def review_card(base: Readable, card: Card, given: ReviewRequest) -> Scheduled:
    return base.grade(card, given.grade, given.reviews)


@router.delete("/reviews/{card}")
def undo_review(
    base: Readable,
    card: Card,
    reviews: Annotated[int | None, Query(ge=0, le=MAX_NUMBER, description=_COUNTED)] = None,
) -> Scheduled:
    """Take back its last grade."""
    return base.grade(card, None, reviews)
