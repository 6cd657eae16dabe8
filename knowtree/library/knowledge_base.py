"""The one facade."""

from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from knowtree.library import sources
from knowtree.library.backend import MAX_PAGE, Backend
from knowtree.library.sources import Upload
from knowtree.shared.errors import BadDocument, QuotaSpent, UsageError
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
from knowtree.shared.tree import Tree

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
        self, *paths: AnyPath, name: str | None = None, password: str | None = None, wait: bool = True
    ) -> Report:
        """Add files and folders. The same file again, or the same `name`, is a new version."""
        found = self._documents_at(paths, name, password)
        self._backend.prepare()
        return self._report(map(self._submit, found), wait)

    def import_cards(self, path: AnyPath, name: str | None = None, *, wait: bool = True) -> Report:
        """Take a `.jsonl` of `{"question", "answer"}` as a document, to be merged and linked."""
        if name is not None:
            sources.checked_name(name, "a document's name")
        self._backend.prepare()
        return self._report([self._submit(sources.deck_at(Path(path).expanduser(), name))], wait)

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

    def export(self, format: str = "json") -> str:
        """The tree as `json`, `markdown`, or `html`: a mind map in one offline file."""
        return self._backend.export(format)

    @staticmethod
    def text(path: AnyPath, password: str | None = None) -> str:
        """A file as Markdown. It loads no model and stores nothing."""
        return sources.parsed(Path(path).expanduser(), password).markdown

    def _documents_at(
        self, paths: Iterable[AnyPath], name: str | None, password: str | None
    ) -> Iterator[Upload | Refusal]:
        places = [Path(path).expanduser() for path in paths]
        if name is not None:
            sources.checked_name(name, "a document's name")
            if len(places) != 1 or places[0].is_dir() or places[0].suffix.lower() == sources.COLLECTION:
                raise UsageError("a name can be given to one document only")
        found = (one for place in places for one in sources.documents_at(place, name, self.settings.home))
        return (sources.unlocked(one, password) for one in found)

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


def _every(read: Callable[[str | None, int], Page[T]]) -> Iterator[T]:
    page = read(None, MAX_PAGE)
    yield from page.items
    while page.next is not None:
        page = read(page.next, MAX_PAGE)
        yield from page.items
