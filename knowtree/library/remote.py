"""A knowledge base behind a Knowtree server."""

import socket
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from knowtree.library.connection import Connection
from knowtree.library.sources import MAX_NAME, Upload
from knowtree.library.wire import MAX_IDS
from knowtree.shared.batches import batches
from knowtree.shared.errors import BadDocument, Forbidden, NotFound, UsageError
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
from knowtree.shared.text import digest, shorten
from knowtree.shared.tree import Tree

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
        if len(upload.name) > MAX_NAME:
            raise BadDocument(f"its name is longer than {MAX_NAME} characters")
        return self._server.json(
            Accepted,
            "POST",
            f"{self._path}/documents",
            upload.content,
            name=upload.name,
            format=upload.format,
            title=shorten(upload.title, MAX_NAME).strip() or None,
            origin=digest(socket.gethostname(), upload.origin),  # the server need not know the path
            replace=upload.named,
        )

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

    def export(self, format: str) -> str:
        return self._server.text("GET", f"{self._opened()}/export", format=format)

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
