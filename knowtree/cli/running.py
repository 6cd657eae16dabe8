"""Open the knowledge base for a command. The library is imported only then, so that `--help` is quick."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

from knowtree.shared.errors import UsageError

if TYPE_CHECKING:
    from knowtree import KnowledgeBase
    from knowtree.shared.reports import Report
    from knowtree.shared.settings import Settings

T = TypeVar("T")


@contextmanager
def opened(kb: str) -> Iterator["KnowledgeBase"]:
    from knowtree import KnowledgeBase

    with KnowledgeBase(kb) as base:
        yield base


def operator_settings(needed: str = "database_url") -> "Settings":
    """For a command that works on a store itself. Meant for a server, it must not take a laptop's instead."""
    from knowtree.shared.settings import Settings

    settings = Settings.load()
    if getattr(settings, needed) is None and (settings.url or settings.is_fleet):
        raise UsageError(
            f"this works on a server's own store: set KNOWTREE_{needed.upper()}, or unset KNOWTREE_URL"
        )
    return settings


def tell(kb: str, json: bool, do: Callable[["KnowledgeBase"], T], describe: Callable[[T], None]) -> T:
    """For a command that starts no jobs."""
    from knowtree.cli import show

    with opened(kb) as base:
        found = do(base)
    (show.as_json if json else describe)(found)
    return found


def work(
    kb: str, json: bool, do: Callable[["KnowledgeBase"], "Report"], nothing: str = "Nothing to do"
) -> None:
    """`nothing` is said if no document has changed."""
    from knowtree import KnowledgeBase
    from knowtree.cli import progress, show

    try:
        with progress.bars() as on_progress, KnowledgeBase(kb, on_progress=on_progress) as base:
            report = do(base)
    except KeyboardInterrupt:
        print(
            "Interrupted. Nothing is lost: `knowtree retry` goes on from here, as does the same `add`.",
            file=sys.stderr,
        )
        os._exit(130)  # a thread may be deep in a model, and need not be waited for
    show.faults(report)
    if json:
        show.as_json({"ok": report.ok, **vars(report)})
    else:
        show.summary(report, nothing)
    raise typer.Exit(0 if report.ok else 1)
