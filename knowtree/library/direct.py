"""A knowledge base in a store that this process has open."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import IO, Self

from knowtree.library import (
    asking,
    backups,
    check,
    corrections,
    estimates,
    exporting,
    graph,
    history,
    intake,
    traces,
)
from knowtree.library.sources import Upload
from knowtree.library.studying import Study
from knowtree.library.views import View, Views
from knowtree.shared.answers import Answer, Fact, Feedback, OnStep, Query, Results, Step
from knowtree.shared.changes import Conversation, Correction, Diff, Edit, Estimate, Version
from knowtree.shared.errors import NotFound, QuotaSpent, Unavailable, UsageError
from knowtree.shared.graph import EntityGraph
from knowtree.shared.reports import (
    EVERY,
    Accepted,
    Activity,
    DayUsage,
    DocumentStatus,
    DocumentUsage,
    Listing,
    OnProgress,
    Page,
    Receipt,
    Refusal,
    Removed,
    Stage,
    Summary,
    Usage,
)
from knowtree.shared.settings import Settings
from knowtree.shared.study import Grade, Lesson, Mastery, Scheduled, Scope
from knowtree.shared.text import clean
from knowtree.shared.traces import DocumentTrace
from knowtree.shared.tree import Card, EditKind, Tree
from knowtree.store import backlog, bases, chunks, documents, edits, snapshot, status, tenants, usage
from knowtree.store.bases import Base
from knowtree.store.conversations import Conversations
from knowtree.store.database import Transaction
from knowtree.store.jobs import WAITING
from knowtree.store.reviews import Reviews
from knowtree.study import exports
from knowtree.workers.context import Context
from knowtree.workers.local import LocalRunner


@dataclass(frozen=True)
class Direct:
    context: Context
    base: Base
    views: Views
    wake: Callable[[], None] = lambda: None
    """Tells a server's workers that there are new jobs."""
    asker: str = ""
    """The user whose conversations and reviews it has."""

    @classmethod
    def local(cls, settings: Settings, name: str) -> Self:
        """A laptop's, made on first use."""
        if settings.is_fleet:
            raise UsageError("a fleet has no default tenant: set KNOWTREE_URL and KNOWTREE_API_KEY")
        context = Context(settings)
        context.storage.prepare()
        with context.database.read() as transaction:
            owner = tenants.find(transaction, tenants.LOCAL)
            base = bases.find(transaction, owner, name) if owner else None
        if base is None:
            with context.database.write() as transaction:
                base = bases.create(transaction, tenants.create_local(transaction), name)
        return cls(context, base, Views(context.database))

    def close(self) -> None:
        self.context.close()

    def prepare(self) -> None:
        self.context.chat_models()
        with self.context.database.read() as transaction:
            bases.require_embedder(transaction, self.base.id, self.context.models.embedder.name)

    def require_tokens(self) -> None:
        with self.context.database.read() as transaction:
            tenants.require_tokens(transaction, self.base.tenant_id)

    def submit(self, upload: Upload) -> Accepted:
        return self.submit_all([upload])

    def submit_all(self, found: Sequence[Upload | Refusal]) -> Accepted:
        uploads = (one for one in found if isinstance(one, Upload))
        receipts = [intake.submit(self.context, self.base, upload) for upload in uploads]
        return self._accepted(receipts, [one for one in found if isinstance(one, Refusal)])

    def remove(self, document: str) -> Accepted:
        return self._accepted([intake.remove(self.context, self.base, document)])

    def estimate(self, upload: Upload | Refusal) -> Estimate:
        if isinstance(upload, Refusal):
            return Estimate(refused=(upload,))
        return estimates.estimate(self.context, self.base, upload)

    def restore(self, document: str) -> Accepted:
        return self._accepted([history.restore(self.context, self.base, document)])

    def rollback(self, document: str, version: int | None) -> Accepted:
        return self._accepted([history.rollback(self.context, self.base, document, version)])

    def purge(self, document: str) -> Accepted:
        receipt = history.purge(self.context, self.base, document)
        self.views.forget(self.base.id)
        return self._accepted([receipt])

    def reindex(self) -> Accepted:
        intake.reindex(self.context, self.base)
        return self._accepted([])

    def versions(self, document: str) -> list[Version]:
        return history.versions(self.context, self.base, document)

    def diff(self, document: str, old: int | None, new: int | None) -> Diff:
        return history.diff(self.context, self.base, document, old, new)

    def trace(self, document: str) -> DocumentTrace:
        return traces.trace(self.context, self.base, document)

    def source(self, document: str) -> bytes:
        return traces.source(self.context, self.base, document)

    def correct(self, correction: Correction) -> Edit:
        if correction.kind in (EditKind.ALIAS, EditKind.STRIKE):
            return graph.correct(self.context, self.base, correction)
        return corrections.correct(self.context, self.base, self.views, correction)

    def undo(self, number: int) -> Edit:
        return corrections.undo(self.context, self.base, number)

    def edits(self, after: str | None, limit: int) -> Page[Edit]:
        with self.context.database.read() as transaction:
            found = edits.listed(transaction, self.base.id, int(after or 0), limit + 1)
        return Page.of(found, limit, lambda edit: str(edit.number))

    def backup(self, file: IO[bytes]) -> None:
        backups.write(self.context, self.base, self.asker, file)

    def restore_backup(self, file: IO[bytes]) -> None:
        backups.restore(self.context, self.base, self.asker, file)
        self.wake()

    def cancel(self, document: str | None) -> Accepted:
        return self._accepted(intake.cancel(self.context, self.base, document))

    def retry(self) -> Accepted:
        return self._accepted(intake.retry(self.context, self.base))

    def wait(self, ids: Collection[str], on_progress: OnProgress | None) -> str | None:
        """Do the work here, all of it."""
        try:
            LocalRunner(self.context, self.base.id, on_progress).drain()
        except Unavailable as error:
            return str(error)
        return None

    def activity(self, ids: Collection[str] | None) -> Activity:
        """None asks about every document."""
        with self.context.database.read() as transaction:
            left, stopped = backlog.left(transaction, self.base.id, ids), None
            if any((stage, WAITING) in left for stage in self.context.chat_models()):
                try:
                    tenants.require_tokens(transaction, self.base.tenant_id)
                except QuotaSpent as error:
                    stopped = str(error)
            jobs = backlog.by_stage(transaction, self.base.id)
            return Activity(jobs, backlog.notes(transaction, self.base.id), not left, stopped)

    def summary(self) -> Summary:
        with self.context.database.read() as transaction:
            return Summary(
                self.base.name,
                status.document_count(transaction, self.base.id),
                snapshot.card_count(transaction, self.base.id),
                backlog.by_stage(transaction, self.base.id),
                status.upkeep_failures(transaction, self.base.id),
            )

    def documents(self, after: str | None, limit: int, wanted: Listing = EVERY) -> Page[DocumentStatus]:
        with self.context.database.read() as transaction:
            last = documents.by_key(transaction, self.base.id, after) if after else None
            if after and last is None:
                raise NotFound(f"no document has the id {after}")
            found = status.listed(transaction, self.base.id, last, limit + 1, wanted)
        return Page.of(found, limit, lambda document: document.id)

    def document(self, reference: str) -> DocumentStatus:
        with self.context.database.read() as transaction:
            key = documents.resolve(transaction, self.base.id, reference).key
            return status.documents(transaction, self.base.id, [key])[0]

    def removed(self, after: str | None, limit: int) -> Page[Removed]:
        with self.context.database.read() as transaction:
            found = status.removed(transaction, self.base.id, after or "", limit + 1)
        return Page.of(found, limit, lambda document: document.name)

    def statuses(self, ids: Collection[str]) -> list[DocumentStatus]:
        with self.context.database.read() as transaction:
            return status.documents(transaction, self.base.id, ids)

    def usage(self) -> Usage:
        with self.context.database.read() as transaction:
            return usage.of_base(transaction, self.base.id)

    def usage_by_document(self, after: str | None, limit: int) -> Page[DocumentUsage]:
        with self.context.database.read() as transaction:
            found = usage.of_documents(transaction, self.base.id, after or "", limit + 1)
        return Page.of(found, limit, lambda document: document.id)

    def usage_by_day(self, days: int, offset: timedelta) -> list[DayUsage]:
        with self.context.database.read() as transaction:
            return usage.by_day(transaction, self.base.id, days, offset)

    def check(self) -> list[str]:
        return check.faults(self.context, self.base)

    def tree(self) -> Tree:
        return self.views.tree(self.base.id)

    def view(self) -> View:
        return self.views.current(self.base.id)

    def card(self, id: str) -> Card:
        return self.views.with_cards(self.base.id, [clean(id)]).card(id)

    def cards(self, after: str | None, limit: int, document: str | None, topic: str | None) -> Page[Card]:
        return self.views.page(self.base.id, after, limit, document and self._id_of(document), topic)

    def export(self, format: str) -> bytes:
        if format == "graphml":
            from knowtree.study.graphml import to_graphml

            return to_graphml(self.graph())
        if format == "apkg":
            return exporting.to_anki(self.context, self.base, self.view())
        return exports.render(self.tree(), format, self.base.name).encode()

    def search(self, query: Query, count: int) -> Results:
        return asking.search(self.context, self.base, query, count)

    def events(self, query: Query, conversation: str | None) -> Iterator[Step | Answer]:
        return asking.ask(self.context, self.base, self.asker, query, conversation)

    def ask(self, query: Query, conversation: str | None, on_step: OnStep) -> Answer:
        events = self.events(query, conversation)
        while isinstance(event := next(events), Step):
            on_step(event)
        return event

    def conversations(self, after: str | None, limit: int) -> Page[Conversation]:
        with self.context.database.read() as transaction:
            found = Conversations(transaction, self.base.id, self.asker).listed(after or "", limit + 1)
        return Page.of(found, limit, lambda conversation: conversation.name)

    def conversation(self, name: str) -> list[Answer]:
        with self.context.database.read() as transaction:
            if found := Conversations(transaction, self.base.id, self.asker).answers(name):
                return found
        raise NotFound(f"you have no conversation called {name}; `knowtree conversation list` lists them")

    def delete_conversation(self, name: str) -> list[Answer]:
        found = self.conversation(name)
        with self.context.database.write() as transaction:
            Conversations(transaction, self.base.id, self.asker).delete(name)
        return found

    def rate(self, conversation: str, number: int, feedback: Feedback) -> Answer:
        return asking.rate(self.context, self.base, self.asker, conversation, number, feedback)

    def lesson(self, scope: Scope, new: bool) -> Lesson:
        document, view = scope.document and self._id_of(scope.document), self.view()
        with self.context.database.read() as transaction:
            return self._study(view, transaction).lesson(document, scope.topic, new=new)

    def progress(self) -> dict[str, Mastery]:
        view = self.view()
        with self.context.database.read() as transaction:
            return self._study(view, transaction).progress()

    def scheduled(self, card: str) -> Scheduled:
        view = self.view()
        with self.context.database.read() as transaction:
            return self._study(view, transaction).scheduled(card)

    def grade(self, card: str, grade: Grade | None, reviews: int | None) -> Scheduled:
        view = self.view()
        with self.context.database.write() as transaction:
            bases.lock(transaction, self.base.id)
            study = self._study(view, transaction)
            return study.grade(card, grade, reviews) if grade else study.take_back(card, reviews)

    def graph(self) -> EntityGraph:
        return graph.whole(self.context, self.base)

    def facts(self, about: str) -> list[Fact]:
        return graph.facts(self.context, self.base, about)

    def relations(self, types: Sequence[str] | None) -> list[str]:
        return graph.relations(self.context, self.base, types)

    def catch_up(self) -> None:
        with self.context.database.read() as transaction:
            if not chunks.is_catching_up(transaction, self.base.id):
                return
        LocalRunner(self.context, self.base.id, stages=(Stage.EMBED, Stage.MERGE)).drain()

    def _study(self, view: View, transaction: Transaction) -> Study:
        return Study(view, Reviews(transaction, self.base.id, self.asker))

    def _id_of(self, reference: str) -> str:
        with self.context.database.read() as transaction:
            return documents.resolve(transaction, self.base.id, reference).key

    def _accepted(self, receipts: Sequence[Receipt], refused: Sequence[Refusal] = ()) -> Accepted:
        self.wake()
        return Accepted(tuple(receipts), tuple(refused))
