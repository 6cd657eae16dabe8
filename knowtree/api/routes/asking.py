"""Search, questions and conversations. A reader's key may use them all."""

from collections.abc import AsyncIterable, Iterator
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, Path
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from knowtree.api.access import Readable
from knowtree.api.parameters import PAGE, After, Limit, Name, Number
from knowtree.library import wire
from knowtree.library.wire import Event
from knowtree.shared.answers import (
    MAX_QUERY,
    MAX_RESULTS,
    RESULTS,
    Answer,
    Feedback,
    Query,
    Results,
    Step,
)
from knowtree.shared.changes import Conversation
from knowtree.shared.errors import KnowtreeError
from knowtree.shared.reports import Page

Words = Annotated[str, Field(min_length=1, max_length=MAX_QUERY)]

router = APIRouter(prefix="/kbs/{kb}", tags=["asking"])
# Threads of their own, so that a slow model leaves the other routes theirs.
_askers, _searchers = CapacityLimiter(32), CapacityLimiter(8)


class _Scoped(BaseModel, extra="forbid"):  # a misspelt `document` must not widen the search
    document: Annotated[Name | None, Field(description="Only this one: an id, a name or a base name.")] = None
    version: Annotated[Number | None, Field(description="Default: the one that is shown.")] = None


class SearchRequest(_Scoped):
    query: Words
    k: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = RESULTS


class AskRequest(_Scoped):
    question: Words
    conversation: Annotated[Name | None, Field(description="Any name. It is made on first use.")] = None


class FeedbackRequest(BaseModel, extra="forbid"):
    conversation: Name
    answer: Annotated[Number, Field(description="Its number in the conversation, from 1.")]
    helpful: bool
    correction: Annotated[Words | None, Field(description="What it should have said.")] = None


def _events(base: Readable, asked: AskRequest) -> Iterator[Step | Answer]:
    """As a dependency, so that a refusal still gets its status before a stream begins."""
    return base.events(Query(asked.question, asked.document, asked.version), asked.conversation)


Events = Annotated[Iterator[Step | Answer], Depends(_events)]


async def _next(events: Iterator[Step | Answer]) -> Step | Answer:
    return await to_thread.run_sync(events.__next__, limiter=_askers)


@router.post("/search")
async def search(base: Readable, asked: SearchRequest) -> Results:
    query = Query(asked.query, asked.document, asked.version)
    return await to_thread.run_sync(base.search, query, asked.k, limiter=_searchers)


@router.post("/ask")
async def ask(events: Events) -> Answer:
    while isinstance(event := await _next(events), Step):
        pass
    return event


@router.post("/ask/stream", response_class=EventSourceResponse)
async def ask_with_steps(events: Events) -> AsyncIterable[Event]:
    """An event for each step as it ends, and then one with the answer, or with a problem."""
    try:
        while isinstance(event := await _next(events), Step):
            yield Event(step=event)
        yield Event(answer=event)
    except KnowtreeError as error:
        yield Event(problem=wire.encode(error)[1])


@router.put("/feedback")
def give_feedback(base: Readable, given: FeedbackRequest) -> Answer:
    """It is kept with the answer. An alias or a struck triple, which change later answers, are edits."""
    return base.rate(given.conversation, given.answer, Feedback(given.helpful, given.correction))


@router.get("/conversations")
def list_conversations(base: Readable, after: After = None, limit: Limit = PAGE) -> Page[Conversation]:
    """Those of this user, by name."""
    return base.conversations(after, limit)


@router.get("/conversations/{conversation:path}")
def get_conversation(base: Readable, conversation: Annotated[Name, Path()]) -> list[Answer]:
    return base.conversation(conversation)


@router.delete("/conversations/{conversation:path}")
def delete_conversation(base: Readable, conversation: Annotated[Name, Path()]) -> list[Answer]:
    return base.delete_conversation(conversation)
