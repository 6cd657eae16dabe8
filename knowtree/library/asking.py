"""Search a knowledge base, and ask it questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowtree.answering.budget import Budget
from knowtree.answering.machine import Machine
from knowtree.answering.retriever import Retriever
from knowtree.answering.roles import Reasoner
from knowtree.answering.search import Searcher
from knowtree.library.history import version_numbered
from knowtree.shared import metrics
from knowtree.shared.answers import Answer, Feedback, Query, Results, Step
from knowtree.shared.errors import Unavailable, UsageError
from knowtree.shared.reports import ANSWER
from knowtree.shared.text import clean
from knowtree.store import bases, chunks, documents, erasures, status, tenants, turns
from knowtree.store.bases import Base
from knowtree.store.conversations import Conversations
from knowtree.store.database import Transaction
from knowtree.workers.context import Context

REMEMBERED = 5  # answers of a conversation that a follow-up may lean on


def search(context: Context, base: Base, query: Query, count: int) -> Results:
    found = _searcher(context, base, query).search(query.cleaned, count)
    return Results(query.text, tuple(one.hit() for one in found))


def ask(
    context: Context, base: Base, asker: str, query: Query, conversation: str | None
) -> Iterator[Step | Answer]:
    """Each step as it ends, and then the answer. A bad request is refused before the first."""
    searcher, budget = _searcher(context, base, query), Budget(context.settings)
    reasoner = _reasoner(context, base, searcher, budget)
    with context.database.read() as transaction:
        if not context.models.is_builtin(ANSWER):
            tenants.require_tokens(transaction, base.tenant_id)
        seen = erasures.count(transaction, base.tenant_id)
        history = (
            Conversations(transaction, base.id, asker).answers(conversation, REMEMBERED)
            if conversation
            else []
        )
        has_text = bases.embedders(transaction, base.id)[0] is not None

    if context.settings.is_fleet and not context.models.is_builtin(ANSWER):
        with context.database.write() as transaction:  # an autoscaler sees this, and starts or keeps the pool
            turns.take(transaction, base.tenant_id, ANSWER)

    def events() -> Iterator[Step | Answer]:
        if has_text:
            searcher.warm_up()
            reasoner.warm_up(query.cleaned)
        machine = Machine(
            query, history, Retriever(searcher, context.blobs(base.tenant_id)), reasoner, budget
        )
        yield from machine.steps()
        answer = machine.answer()
        metrics.ANSWERS.labels(answer.status).inc()
        if conversation:
            drawn_on = {one.stored.document for one in machine.gathered.found}
            with context.database.write() as transaction:
                bases.lock(transaction, base.id)
                _require_unpurged(transaction, base, seen, drawn_on, history, asker, conversation)
                Conversations(transaction, base.id, asker).add(conversation, answer, drawn_on)
        yield answer

    return events()


def rate(
    context: Context, base: Base, asker: str, conversation: str, number: int, feedback: Feedback
) -> Answer:
    feedback = replace(feedback, correction=clean(feedback.correction or "").strip() or None)
    with context.database.write() as transaction:
        before = Conversations(transaction, base.id, asker).rate(conversation, number, feedback)
    if before.feedback is None or before.feedback.helpful != feedback.helpful:
        metrics.FEEDBACK.labels("yes" if feedback.helpful else "no").inc()
    return replace(before, feedback=feedback)


def _require_unpurged(
    transaction: Transaction,
    base: Base,
    seen: int,
    drawn_on: set[str],
    history: Sequence[Answer],
    asker: str,
    name: str,
) -> None:
    if erasures.hold(transaction, base.tenant_id) != seen and (
        not all(documents.by_key(transaction, base.id, key) for key in drawn_on)
        or Conversations(transaction, base.id, asker).answers(name, REMEMBERED) != history
    ):
        raise Unavailable("a document was purged while the question was being answered; ask again")


def _reasoner(context: Context, base: Base, searcher: Searcher, budget: Budget) -> Reasoner:
    if context.models.is_builtin(ANSWER):
        from knowtree.answering.builtin.reasoner import BuiltinReasoner

        return BuiltinReasoner(context.models, searcher.aliases)
    from knowtree.answering.chat import ChatReasoner
    from knowtree.library.questioner import Questioner

    return ChatReasoner(Questioner(context, base, budget))


def _searcher(context: Context, base: Base, query: Query) -> Searcher:
    with context.database.read() as transaction:
        bases.require_vectors(transaction, base.id, context.models.embedder.name)
        if chunks.is_catching_up(transaction, base.id):
            raise Unavailable(
                "its documents are still being indexed; `knowtree status` shows how far that is"
            )
        version_id = _version(transaction, base, query)
    return Searcher(context.database, context.catalogue, context.models.embedder, base.id, version_id)


def _version(transaction: Transaction, base: Base, query: Query) -> int | None:
    if query.document is not None:
        document = documents.resolve(transaction, base.id, query.document)
    elif query.version is None:
        return None
    elif status.document_count(transaction, base.id) == 1:
        document = documents.resolve(transaction, base.id, status.listed(transaction, base.id, None, 1)[0].id)
    else:
        raise UsageError("a version is one document's; name that too")
    if query.version is None:
        return document.active_id or document.wanted_id
    return version_numbered(status.versions(transaction, document), query.version, document)
