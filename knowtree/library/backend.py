"""What `KnowledgeBase` needs of a knowledge base, whether it is in this process or behind a server."""

from collections.abc import Collection
from typing import Protocol

from knowtree.library.sources import Upload
from knowtree.shared.reports import Accepted, DocumentStatus, DocumentUsage, OnProgress, Page, Summary, Usage
from knowtree.shared.tree import Tree

MAX_PAGE = 1000


class Backend(Protocol):
    """A change is durable when its method returns, and `wait` sees its work through."""

    def prepare(self) -> None:
        """Raise if no change could be made, before a first one is tried."""

    def submit(self, upload: Upload) -> Accepted: ...

    def remove(self, document: str) -> Accepted: ...

    def cancel(self, document: str | None) -> Accepted: ...

    def retry(self) -> Accepted: ...

    def wait(self, ids: Collection[str], on_progress: OnProgress | None) -> str | None:
        """Return when these documents are done, or with the reason why they will not be."""

    def summary(self) -> Summary: ...

    def documents(self, after: str | None, limit: int) -> Page[DocumentStatus]: ...

    def statuses(self, ids: Collection[str]) -> list[DocumentStatus]: ...

    def usage(self) -> Usage: ...

    def usage_by_document(self, after: str | None, limit: int) -> Page[DocumentUsage]: ...

    def check(self) -> list[str]: ...

    def tree(self) -> Tree: ...

    def export(self, format: str) -> str: ...

    def close(self) -> None: ...
