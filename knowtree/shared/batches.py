"""Cut a long run of things into lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

SQL_PARAMETERS = 900


def batches(items: Iterable[T], size: int = SQL_PARAMETERS) -> Iterator[list[T]]:
    """By default, as many as one `IN` may hold."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
