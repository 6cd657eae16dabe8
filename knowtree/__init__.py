"""Knowtree turns documents into a knowledge tree. Start from `KnowledgeBase`."""

import logging
from typing import TYPE_CHECKING

from knowtree.shared.errors import KnowtreeError

if TYPE_CHECKING:
    from knowtree.library.knowledge_base import KnowledgeBase

__all__ = ["KnowledgeBase", "KnowtreeError"]

logging.getLogger(__name__).addHandler(logging.NullHandler())  # reports say all that a laptop needs to know


def __getattr__(name: str) -> object:
    # Imported on first use, so that `knowtree --help` does not pay for the database layer.
    if name == "KnowledgeBase":
        from knowtree.library.knowledge_base import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
