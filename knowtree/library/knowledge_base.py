"""The one facade."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, overload

from knowtree.library import files, sources
from knowtree.library.backend import MAX_NUMBER, MAX_PAGE, Backend
from knowtree.library.sources import Upload
from knowtree.shared.answers import MAX_RESULTS, RESULTS, Answer, Fact, OnStep, Query, Results
from knowtree.shared.changes import Conversation, Correction, Diff, Edit, Estimate, Version
from knowtree.shared.errors import BadDocument, QuotaSpent, UsageError
from knowtree.shared.graph import EntityGraph
from knowtree.shared.reports import (
    Accepted,
    Change,
    DocumentUsage,
    OnProgress,
    Page,
    Receipt,
    Refusal,
    Report,
    Status,
    Usage,
)
from knowtree.shared.settings import Settings
from knowtree.shared.study import Grade, Lesson, Scheduled, Scope
from knowtree.shared.traces import DocumentTrace
from knowtree.shared.tree import Card, EditKind, Tree

AnyPath = str | PathLike[str]
T = TypeVar("T")


class KnowledgeBase:
    """A named set of documents and the tree made from them. It is made on first use.

    Settings come from the environment; keywords override them, as in `home="data"` or `model="qwen3"`.
    With `url` and `api_key` it is on a server, and otherwise on this machine.
    Methods that do work return when it is finished, and report bad files and failed jobs instead of raising.
    """

    def __init__(
        self, name: str = "default", *, on_progress: OnProgress | None = None, **settings: Any
    ) -> None:
        self.name = sources.checked_name(name, "a knowledge base's name")
        self.settings = Settings.load(**settings)
        self._on_progress = on_progress
        self._backend = _open(self.settings, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._backend.close()

    def add(
        self,
        *paths: AnyPath,
        name: str | None = None,
        password: str | None = None,
        cards: bool = True,
        wait: bool = True,
    ) -> Report:
        """Add files and folders. The same file again, or the same `name`, is a new version.

        Without `cards` they are only indexed, for `search` and `ask`.
        """
        found = self._documents_at(paths, name, password, cards)
        self._backend.prepare()
        return self._report(map(self._submit, found), wait)

    def estimate(
        self, *paths: AnyPath, name: str | None = None, password: str | None = None, cards: bool = True
    ) -> Estimate:
        """What `add` would take. It calls no model and stores nothing."""
        return sum(map(self._estimate, self._documents_at(paths, name, password, cards)), Estimate())

    def import_cards(self, path: AnyPath, name: str | None = None, *, wait: bool = True) -> Report:
        """Take the cards of an `.apkg`, a CSV, a TSV or a `.jsonl` as a document, to be merged and linked."""
        if name is not None:
            sources.checked_name(name, "a document's name")
        self._backend.prepare()
        return self._report(map(self._submit, sources.deck_at(Path(path).expanduser(), name)), wait)

    def retry(self, *, wait: bool = True) -> Report:
        """Run again what failed or was interrupted, and nothing else."""
        self._backend.prepare()
        return self._report([self._backend.retry()], wait)

    def cancel(self, document: str | None = None) -> Report:
        """Give up one document's unfinished version, or all that are being worked on. What is shown stays."""
        self._backend.prepare()
        return self._report([self._backend.cancel(document)], wait=False)

    def remove(self, document: str, *, wait: bool = True) -> Report:
        """Remove a document, given by id, name or base name. Cards that other documents support stay."""
        self._backend.prepare()
        return self._report([self._backend.remove(document)], wait)

    def restore(self, document: str, *, wait: bool = True) -> Report:
        """Bring a removed document back, at the version that was shown."""
        self._backend.prepare()
        return self._report([self._backend.restore(document)], wait)

    def rollback(self, document: str, version: int | None = None, *, wait: bool = True) -> Report:
        """Show another stored version, by default the one before. Later ones are kept."""
        self._backend.prepare()
        return self._report([self._backend.rollback(document, _number(version))], wait)

    def purge(self, document: str, *, wait: bool = True) -> Report:
        """Erase a document, with all its versions, for good. Only linking the rest is left to `wait`."""
        return self._report([self._backend.purge(document)], wait)

    def versions(self, document: str) -> list[Version]:
        return self._backend.versions(document)

    def diff(self, document: str, old: int | None = None, new: int | None = None) -> Diff:
        """Cards added, changed and gone. By default, between the last two finished versions."""
        return self._backend.diff(document, _number(old), _number(new))

    def trace(self, document: str) -> DocumentTrace:
        """What each stage made of it: parsed text, chunks, extractions, replies, candidates and verdicts."""
        return self._backend.trace(document)

    def source(self, document: str) -> bytes:
        """Its file as it was added, less any password."""
        return self._backend.source(document)

    def reindex(self, *, wait: bool = True) -> Report:
        """Embed every card again with the embedder that is set now, and look for links again."""
        return self._report([self._backend.reindex()], wait)

    def edit_card(self, card: str, *, question: str | None = None, answer: str | None = None) -> Edit:
        """It keeps its id and its quote."""
        return self._backend.correct(Correction(EditKind.REWORD, card, question=question, answer=answer))

    def hide_card(self, card: str) -> Edit:
        return self._backend.correct(Correction(EditKind.HIDE, card))

    def move_card(self, card: str, topic: str) -> Edit:
        """To a topic given by id or name. A new name makes a new topic."""
        return self._backend.correct(Correction(EditKind.MOVE, card, topic))

    def merge_cards(self, card: str, into: str) -> Edit:
        return self._backend.correct(Correction(EditKind.MERGE, card, into))

    def split_card(self, card: str) -> Edit:
        """A merged wording becomes a card of its own. Given the card's own id, all of its wordings do."""
        return self._backend.correct(Correction(EditKind.SPLIT, card))

    def rename_topic(self, topic: str, name: str) -> Edit:
        return self._backend.correct(Correction(EditKind.RENAME, topic, name))

    def edits(self) -> list[Edit]:
        return list(_every(self._backend.edits))

    def undo(self, edit: int) -> Edit:
        """Take back the edit with this number, and no other."""
        return self._backend.undo(_number(edit) or 0)

    def backup(self, path: AnyPath) -> None:
        """Write everything to one file, which replaces any that is there only once it is whole."""
        with files.replacing(Path(path).expanduser()) as file:
            self._backend.backup(file)

    def restore_backup(self, path: AnyPath) -> None:
        """Into this knowledge base, which must be empty. Unfinished work waits for `retry`, or a server."""
        with files.reading(Path(path).expanduser()) as file:
            self._backend.restore_backup(file)

    def search(
        self, query: str, k: int = RESULTS, *, document: str | None = None, version: int | None = None
    ) -> Results:
        """The `k` passages that bear most on a query, and those that they lead to."""
        if not 0 < k <= MAX_RESULTS:
            raise UsageError(f"a search gives 1 to {MAX_RESULTS} results")
        return self._indexed().search(Query(query, document, _number(version)), k)

    def ask(
        self,
        question: str,
        *,
        document: str | None = None,
        version: int | None = None,
        conversation: str | None = None,
        on_step: OnStep | None = None,
    ) -> Answer:
        """A cited answer. It is kept only in a `conversation`, where the next question may lean on it."""
        query, name = Query(question, document, _number(version)), conversation
        return self._indexed().ask(
            query, None if name is None else _conversation(name), on_step or (lambda step: None)
        )

    def conversations(self) -> list[Conversation]:
        return list(_every(self._backend.conversations))

    def conversation(self, name: str) -> list[Answer]:
        return self._backend.conversation(_conversation(name))

    def delete_conversation(self, name: str) -> list[Answer]:
        return self._backend.delete_conversation(_conversation(name))

    def graph(self) -> EntityGraph:
        """Every entity and triple of the shown versions."""
        return self._indexed().graph()

    def facts(self, entity: str) -> list[Fact]:
        """The triples within two hops of it."""
        return self._indexed().facts(sources.checked_name(entity, "an entity's name"))

    def relations(self, types: Sequence[str] | None = None) -> list[str]:
        """The graph's relation types. Given some, it sets them first."""
        return self._backend.relations(types)

    def add_alias(self, entity: str, alias: str) -> Edit:
        return self._indexed().correct(Correction(EditKind.ALIAS, entity, alias))

    def strike_triple(self, triple: str) -> Edit:
        """It stays struck in later versions, for as long as they state it."""
        return self._backend.correct(Correction(EditKind.STRIKE, triple))

    def status(self) -> Status:
        summary = self._backend.summary()
        return Status(tuple(_every(self._backend.documents)), summary.cards, summary.jobs, summary.failures)

    def usage(self) -> Usage:
        return self._backend.usage()

    def usage_by_document(self) -> list[DocumentUsage]:
        """The costliest first."""
        found = _every(self._backend.usage_by_document)
        return sorted(found, key=lambda one: (-one.cost, -sum(s.prompt_tokens for s in one.stages), one.name))

    def check(self) -> list[str]:
        """What is wrong with the store. Normally nothing."""
        return self._backend.check()

    def tree(self) -> Tree:
        """The active version of every document, merged and linked."""
        return self._backend.tree()

    def card(self, id: str) -> Card:
        """The id of a merged card gives the card that it was merged into."""
        return self._backend.card(id)

    @overload
    def export(self, format: Literal["apkg"]) -> bytes: ...  # type: ignore[overload-overlap]
    @overload
    def export(self, format: str = "json") -> str: ...
    def export(self, format: str = "json") -> str | bytes:
        """The tree as `json`, `markdown`, `html` (a mind map), `csv` or `apkg`, or the graph as `graphml`."""
        content = (self._indexed() if format == "graphml" else self._backend).export(format)
        return content if format == "apkg" else content.decode()

    def lesson(self, *, document: str | None = None, topic: str | None = None, new: bool = True) -> Lesson:
        """What you have left to review, and the next card. With `new`, that may be an unseen one."""
        return self._backend.lesson(Scope(document, topic), new)

    def review(self, card: str, grade: str) -> Scheduled:
        """Say how well you knew a card: `again`, `hard`, `good` or `easy`."""
        if grade not in list(Grade):
            raise UsageError(f"a grade is one of {', '.join(Grade)}")
        return self._backend.grade(card, Grade(grade), None)

    def undo_review(self, card: str) -> Scheduled:
        """Take back its last grade."""
        return self._backend.grade(card, None, None)

    @staticmethod
    def text(path: AnyPath, password: str | None = None) -> str:
        """A file as Markdown. It loads no model and stores nothing."""
        return sources.parsed(Path(path).expanduser(), password).markdown

    def _indexed(self) -> Backend:
        self._backend.catch_up()
        return self._backend

    def _documents_at(
        self, paths: Iterable[AnyPath], name: str | None, password: str | None, cards: bool
    ) -> Iterator[Upload | Refusal]:
        places = [Path(path).expanduser() for path in paths]
        if name is not None:
            sources.checked_name(name, "a document's name")
            if len(places) != 1 or places[0].is_dir() or places[0].suffix.lower() == sources.COLLECTION:
                raise UsageError("a name can be given to one document only")
        found = (one for place in places for one in sources.documents_at(place, name, self.settings.home))
        return (sources.with_cards(sources.unlocked(one, password), cards) for one in found)

    def _estimate(self, found: Upload | Refusal) -> Estimate:
        if isinstance(found, Refusal):
            return Estimate(refused=(found,))
        try:
            return self._backend.estimate(found)
        except BadDocument as error:
            return Estimate(refused=(Refusal(found.name, str(error)),))

    def _submit(self, found: Upload | Refusal) -> Accepted:
        if isinstance(found, Refusal):
            return Accepted((), (found,))
        try:
            return self._backend.submit(found)
        except (BadDocument, QuotaSpent) as error:
            return Accepted((), (Refusal(found.name, str(error)),))

    def _report(self, outcomes: Iterable[Accepted], wait: bool) -> Report:
        receipts: dict[str, Receipt] = {}
        refused: list[Refusal] = []
        for outcome in outcomes:
            refused += outcome.refused
            for receipt in outcome.receipts:
                receipts.setdefault(receipt.id, receipt)
        stopped = self._backend.wait(receipts, self._on_progress) if wait else None
        now = {document.id: document for document in self._backend.statuses(receipts)}
        changes = tuple(Change(one.action, one.name, now.get(one.id)) for one in receipts.values())
        summary = self._backend.summary()
        return Report(changes, tuple(refused), summary.failures, stopped, summary.cards, wait)


def _open(settings: Settings, name: str) -> Backend:
    """Each imports much that the other does not need."""
    if settings.url:
        from knowtree.library.remote import Remote

        return Remote(settings, name)
    from knowtree.library.direct import Direct

    return Direct.local(settings, name)


def _conversation(name: str) -> str:
    return sources.checked_name(name, "a conversation's name")


def _number(number: int | None) -> int | None:
    if number is not None and not 0 < number <= MAX_NUMBER:
        raise UsageError(f"versions and edits are numbered from 1, so {number} is none")
    return number


def _every(read: Callable[[str | None, int], Page[T]]) -> Iterator[T]:
    page = read(None, MAX_PAGE)
    yield from page.items
    while page.next is not None:
        page = read(page.next, MAX_PAGE)
        yield from page.items
