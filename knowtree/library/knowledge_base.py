"""The one facade."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from knowtree.knowledge import tree
from knowtree.library import check, intake, sources
from knowtree.library.sources import Upload
from knowtree.models.lineup import Models
from knowtree.shared.errors import ModelUnavailable, StoreError, UsageError
from knowtree.shared.reports import Action, Change, Refusal, Report, Status, Usage
from knowtree.shared.settings import Settings
from knowtree.shared.tree import Tree
from knowtree.store import bases, calls, documents, jobs, snapshot, status
from knowtree.store.blobs import Blobs
from knowtree.store.database import Database
from knowtree.study import exports
from knowtree.workers.context import Context
from knowtree.workers.local import LocalRunner, OnProgress

AnyPath = str | PathLike[str]


class KnowledgeBase:
    """A named set of documents and the tree made from them. It is made on first use.

    Settings come from the environment; keywords override them, as in `home="data"` or `model="qwen3"`.
    Methods that do work return when it is finished, and report bad files and failed jobs instead of raising.
    """

    def __init__(
        self, name: str = "default", *, on_progress: OnProgress | None = None, **settings: Any
    ) -> None:
        self.name = sources.checked_name(name, "a knowledge base's name")
        self.settings = Settings.load(**settings)
        self._on_progress = on_progress
        home = self.settings.home
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = Database(home / "knowtree.db")
        except OSError as error:
            raise StoreError(f"cannot keep data in {home} (KNOWTREE_HOME): {error.strerror}") from error
        with database.read() as transaction:
            base = bases.find(transaction, bases.LOCAL_TENANT, name)
        if base is None:
            with database.write() as transaction:
                base = bases.create(transaction, bases.LOCAL_TENANT, name)
        blobs = Blobs(home / "blobs" / str(base.tenant_id))
        self._context = Context(self.settings, database, blobs, base, Models(self.settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.models.close()
        self._context.database.close()

    def add(self, *paths: AnyPath, name: str | None = None) -> Report:
        """Add files and folders. The same file again, or the same `name`, is a new version."""
        places = [Path(path).expanduser() for path in paths]
        if name is not None:
            sources.checked_name(name, "a document's name")
            if len(places) != 1 or places[0].is_dir() or places[0].suffix.lower() == sources.COLLECTION:
                raise UsageError("a name can be given to one document only")
        return self._take(
            found for place in places for found in sources.documents_at(place, name, self.settings.home)
        )

    def import_cards(self, path: AnyPath, name: str | None = None) -> Report:
        """Take a `.jsonl` of `{"question", "answer"}` as a document, to be merged and linked."""
        if name is not None:
            sources.checked_name(name, "a document's name")
        return self._take([sources.deck_at(Path(path).expanduser(), name)])

    def retry(self) -> Report:
        """Run again what failed or was interrupted, and nothing else."""
        self._require_usable_models()
        with self._context.database.write() as transaction:
            unfinished = status.unfinished(transaction, self._context.base.id)
            jobs.retry(transaction, self._context.base.id)
        return self._finish(dict.fromkeys(unfinished, "retried"))

    def remove(self, document: str) -> Report:
        """Remove a document, given by id, name or base name. Cards that other documents support stay."""
        self._require_usable_models()
        return self._finish({intake.remove(self._context, document).id: "removed"})

    def status(self) -> Status:
        kb_id = self._context.base.id
        with self._context.database.read() as transaction:
            return Status(
                tuple(status.documents(transaction, kb_id).values()),
                status.card_count(transaction, kb_id),
                jobs.backlog(transaction, kb_id),
                status.upkeep_failures(transaction, kb_id),
            )

    def usage(self) -> Usage:
        with self._context.database.read() as transaction:
            return calls.usage(transaction, self._context.base.id)

    def check(self) -> list[str]:
        """What is wrong with the store. Normally nothing."""
        return check.faults(self._context)

    def tree(self) -> Tree:
        """The active version of every document, merged and linked."""
        with self._context.database.read() as transaction:
            return tree.build(snapshot.read(transaction, self._context.base.id))

    def export(self, format: str = "json") -> str:
        """The tree as `json`, `markdown`, or `html`: a mind map in one offline file."""
        return exports.render(self.tree(), format, self.name)

    @staticmethod
    def text(path: AnyPath) -> str:
        """A file as Markdown. It loads no model and stores nothing."""
        return sources.parsed(Path(path).expanduser()).markdown

    def _require_usable_models(self) -> None:
        """Refuse wrong settings before anything is stored."""
        self.settings.model_for("extract")
        self.settings.model_for("judge")
        with self._context.database.read() as transaction:
            bases.require_embedder(transaction, self._context.base.id, self._context.models.embedder.name)

    def _take(self, found: Iterable[Upload | Refusal]) -> Report:
        self._require_usable_models()
        actions: dict[int, Action] = {}
        refused = []
        for upload in found:
            if isinstance(upload, Refusal):
                refused.append(upload)
            else:
                document, action = intake.submit(self._context, upload)
                actions.setdefault(document.id, action)
        return self._finish(actions, refused)

    def _finish(self, actions: Mapping[int, Action], refused: Iterable[Refusal] = ()) -> Report:
        stopped = None
        try:
            LocalRunner(self._context, self._on_progress).drain()
        except ModelUnavailable as error:
            stopped = str(error)
        kb_id = self._context.base.id
        with self._context.database.read() as transaction:
            now = status.documents(transaction, kb_id, actions.keys())
            changes = tuple(
                Change(action, (now.get(id) or documents.by_id(transaction, id)).name, now.get(id))
                for id, action in actions.items()
            )
            return Report(
                changes,
                tuple(refused),
                status.upkeep_failures(transaction, kb_id),
                stopped,
                status.card_count(transaction, kb_id),
            )
