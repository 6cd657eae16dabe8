"""A knowledge base behind a Knowtree server."""

import socket
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import IO, Any, TypeVar
from urllib.parse import quote

from knowtree.library import wire
from knowtree.library.connection import Connection
from knowtree.library.sources import MAX_NAME, Upload
from knowtree.library.wire import MAX_IDS, Event
from knowtree.shared.answers import Answer, Fact, OnStep, Query, Results
from knowtree.shared.batches import batches
from knowtree.shared.changes import Conversation, Correction, Diff, Edit, Estimate, Version, one_back
from knowtree.shared.errors import BadDocument, Forbidden, NotFound, UsageError
from knowtree.shared.graph import EntityGraph
from knowtree.shared.reports import (
    Accepted,
    Activity,
    Check,
    DocumentStatus,
    DocumentUsage,
    OnProgress,
    Page,
    Progress,
    Stage,
    Summary,
    Usage,
)
from knowtree.shared.settings import Settings
from knowtree.shared.study import Grade, Lesson, Scheduled, Scope
from knowtree.shared.text import digest, shorten
from knowtree.shared.traces import DocumentTrace
from knowtree.shared.tree import Card, Tree

T = TypeVar("T")

_NO_DOCUMENT = "0"  # with no id at all, the server would report on every document


class Remote:
    def __init__(self, settings: Settings, name: str) -> None:
        if "/" in name:
            raise UsageError("on a server, a knowledge base's name cannot hold a slash")
        self._server = Connection(settings)
        self._path = f"/kbs/{_segment(name)}"
        self._exists = False

    def close(self) -> None:
        self._server.close()

    def prepare(self) -> None:
        self._server.json(Summary, "PUT", self._path)
        self._exists = True

    def submit(self, upload: Upload) -> Accepted:
        origin = digest(socket.gethostname(), upload.origin)  # the server need not know the path
        return self._send(Accepted, f"{self._path}/documents", upload, origin=origin, replace=upload.named)

    def estimate(self, upload: Upload) -> Estimate:
        return self._send(Estimate, f"{self._opened()}/estimate", upload)

    def restore(self, document: str) -> Accepted:
        return self._server.json(Accepted, "POST", f"{self._path}/restore", document=document)

    def rollback(self, document: str, version: int | None) -> Accepted:
        version = version or one_back(self.versions(document))  # or a repeated request would go two back
        return self._server.json(
            Accepted, "POST", f"{self._path}/rollback", document=document, version=version
        )

    def purge(self, document: str) -> Accepted:
        return self._server.json(Accepted, "POST", f"{self._path}/purge", document=document)

    def reindex(self) -> Accepted:
        return self._server.json(Accepted, "POST", f"{self._opened()}/reindex")

    def versions(self, document: str) -> list[Version]:
        return self._get(list[Version], "/versions", document=document)

    def diff(self, document: str, old: int | None, new: int | None) -> Diff:
        return self._get(Diff, "/diff", document=document, old=old, new=new)

    def trace(self, document: str) -> DocumentTrace:
        return self._get(DocumentTrace, "/trace", document=document)

    def source(self, document: str) -> bytes:
        return self._download("/source", document=document)

    def correct(self, correction: Correction) -> Edit:
        return self._server.json(Edit, "POST", f"{self._opened()}/edits", vars(correction))

    def undo(self, number: int) -> Edit:
        return self._server.json(Edit, "DELETE", f"{self._opened()}/edits/{number:d}")

    def edits(self, after: str | None, limit: int) -> Page[Edit]:
        return self._get(Page[Edit], "/edits", after=after, limit=limit)

    def backup(self, file: IO[bytes]) -> None:
        self._server.download(f"{self._opened()}/backup", file)

    def restore_backup(self, file: IO[bytes]) -> None:
        self._server.json(Summary, "PUT", f"{self._path}/backup", file)

    def remove(self, document: str) -> Accepted:
        return self._server.json(Accepted, "DELETE", f"{self._path}/documents/{_segment(document)}")

    def cancel(self, document: str | None) -> Accepted:
        return self._server.json(Accepted, "POST", f"{self._path}/cancel", document=document)

    def retry(self) -> Accepted:
        return self._server.json(Accepted, "POST", f"{self._path}/retry")

    def wait(self, ids: Collection[str], on_progress: OnProgress | None) -> str | None:
        watcher = _Watcher(on_progress)
        for batch in list(batches(ids, MAX_IDS)) or [[_NO_DOCUMENT]]:
            if stopped := self._server.follow(Activity, f"{self._path}/progress", watcher, id=batch).stopped:
                return stopped
        return None

    def summary(self) -> Summary:
        return self._get(Summary, "")

    def documents(self, after: str | None, limit: int) -> Page[DocumentStatus]:
        return self._get(Page[DocumentStatus], "/documents", after=after, limit=limit)

    def statuses(self, ids: Collection[str]) -> list[DocumentStatus]:
        pages = (self._get(Page[DocumentStatus], "/documents", id=batch) for batch in batches(ids, MAX_IDS))
        return [document for page in pages for document in page.items]

    def usage(self) -> Usage:
        return self._get(Usage, "/usage")

    def usage_by_document(self, after: str | None, limit: int) -> Page[DocumentUsage]:
        return self._get(Page[DocumentUsage], "/usage/documents", after=after, limit=limit)

    def check(self) -> list[str]:
        return self._get(Check, "/check").faults

    def tree(self) -> Tree:
        return self._get(Tree, "/tree")

    def card(self, id: str) -> Card:
        return self._get(Card, f"/cards/{_segment(id)}")

    def export(self, format: str) -> bytes:
        return self._download("/export", format=format)

    def lesson(self, scope: Scope, new: bool) -> Lesson:
        return self._get(Lesson, "/lesson", new=new, **vars(scope))

    def grade(self, card: str, grade: Grade | None, reviews: int | None) -> Scheduled:
        path = f"/reviews/{_segment(card)}"
        if reviews is None:  # or a repeated request would count twice
            reviews = self._get(Scheduled, path).reviews
        if grade is None:
            return self._server.json(Scheduled, "DELETE", self._opened() + path, reviews=reviews)
        return self._server.json(
            Scheduled, "POST", self._opened() + path, {"grade": grade, "reviews": reviews}
        )

    def search(self, query: Query, count: int) -> Results:
        body = {"query": query.cleaned, "k": count, "document": query.document, "version": query.version}
        return replace(self._server.json(Results, "POST", f"{self._opened()}/search", body), query=query.text)

    def ask(self, query: Query, conversation: str | None, on_step: OnStep) -> Answer:
        def is_last(event: Event) -> bool:
            if event.step:
                on_step(event.step)
            return event.step is None

        body = {"question": query.cleaned, "document": query.document, "version": query.version}
        last = self._server.follow(
            Event, f"{self._opened()}/ask/stream", is_last, body | {"conversation": conversation}
        )
        if last.answer is None:
            raise wire.decode(last.problem or wire.Problem("", "the server sent no answer"), 0)
        return replace(last.answer, question=query.text)

    def conversations(self, after: str | None, limit: int) -> Page[Conversation]:
        return self._get(Page[Conversation], "/conversations", after=after, limit=limit)

    def conversation(self, name: str) -> list[Answer]:
        return self._get(list[Answer], f"/conversations/{_segment(name)}")

    def delete_conversation(self, name: str) -> list[Answer]:
        return self._server.json(list[Answer], "DELETE", f"{self._opened()}/conversations/{_segment(name)}")

    def graph(self) -> EntityGraph:
        return self._get(EntityGraph, "/graph")

    def facts(self, about: str) -> list[Fact]:
        return self._get(list[Fact], "/facts", about=about)

    def relations(self, types: Sequence[str] | None) -> list[str]:
        if types is None:
            return self._get(list[str], "/relations")
        return self._server.json(list[str], "PUT", f"{self._path}/relations", {"types": list(types)})

    def catch_up(self) -> None:
        pass

    def _send(self, kind: type[T], path: str, upload: Upload, **params: Any) -> T:
        if len(upload.name) > MAX_NAME:
            raise BadDocument(f"its name is longer than {MAX_NAME} characters")
        title = shorten(upload.title, MAX_NAME).strip() or None
        params |= {"name": upload.name, "format": upload.format, "title": title, "cards": upload.cards}
        return self._server.json(kind, "POST", path, upload.content, **params)

    def _download(self, path: str, **params: Any) -> bytes:
        self._server.download(self._opened() + path, file := BytesIO(), **params)
        return file.getvalue()

    def _get(self, kind: type[T], path: str, **params: Any) -> T:
        return self._server.json(kind, "GET", self._opened() + path, **params)

    def _opened(self) -> str:
        """A knowledge base is made on first use, if the key may do that."""
        if not self._exists:
            try:
                self._server.json(Summary, "GET", self._path)
            except NotFound as missing:
                try:
                    self.prepare()
                except Forbidden:
                    raise missing from None
            self._exists = True
        return self._path


@dataclass
class _Watcher:
    """A server forgets finished jobs, so those done are told from how the backlog shrinks."""

    on_progress: OnProgress | None
    done: Counter[Stage] = field(default_factory=Counter)
    left: Counter[Stage] = field(default_factory=Counter)

    def __call__(self, now: Activity) -> bool:
        self.done += self.left - Counter(now.jobs)
        self.left = Counter(now.jobs)
        if self.on_progress:
            self.on_progress(
                [Progress(s, self.done[s], self.done[s] + self.left[s], now.notes.get(s)) for s in Stage]
            )
        return now.finished or now.stopped is not None


def _segment(name: str) -> str:
    return quote(name, safe="", errors="replace").replace(".", "%2E")  # or ".." would climb the path
