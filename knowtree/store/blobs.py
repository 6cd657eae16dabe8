"""Immutable files named by their SHA-256: sources, parsed text, chunks, extractions and traces."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import IO, Any, Protocol, TypeVar

from pydantic import TypeAdapter

from knowtree.shared.errors import StoreError

T = TypeVar("T")
AT_ONCE = 8  # for whoever reads or writes many, since S3 answers each slowly


class Storage(Protocol):
    """A folder or a bucket."""

    def write(self, key: str, content: IO[bytes]) -> None:
        """Whole or not at all, and durable on return. It replaces what is there, which mends damage."""

    def read(self, key: str) -> bytes | None:
        """None if there is no such key."""

    def keys(self, prefix: str) -> Iterable[str]:
        """Half-written files too."""

    def delete(self, keys: Iterable[str]) -> None: ...

    def prepare(self) -> None:
        """Raise unless it can be used."""


@dataclass(frozen=True)
class Blobs:
    """One tenant's blobs. Write a blob before the row that names it, so that no row dangles."""

    storage: Storage
    tenant_id: int

    def put(self, data: bytes) -> str:
        return self.put_file(BytesIO(data))

    def put_file(self, content: IO[bytes]) -> str:
        name = checksum(content, "sha256").hex()
        self.storage.write(self._key(name), content)
        return name

    def get(self, name: str) -> bytes:
        data = self.storage.read(self._key(name))
        if data is None:
            raise StoreError(f"blob {name} cannot be read: it is missing")
        if hashlib.sha256(data).hexdigest() != name:
            raise StoreError(f"blob {name} is damaged")
        return data

    def save(self, value: object) -> str:
        """Store a dataclass as JSON."""
        return self.put(_adapter(type(value)).dump_json(value, exclude_defaults=True))

    def load(self, name: str, kind: type[T]) -> T:
        value: T = _adapter(kind).validate_json(self.get(name))
        return value

    def names(self) -> Iterator[str]:
        return (key.rpartition("/")[2] for key in self.storage.keys(f"{self.tenant_id}/"))

    def delete(self, names: Iterable[str]) -> None:
        self.storage.delete(map(self._key, names))

    def _key(self, name: str) -> str:
        return f"{self.tenant_id}/{name[:2]}/{name}"


def checksum(content: IO[bytes], algorithm: str) -> bytes:
    """Of the whole file, which is left at its start."""
    content.seek(0)
    found = hashlib.new(algorithm, usedforsecurity=False)
    while part := content.read(2**20):
        found.update(part)
    content.seek(0)
    return found.digest()


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
