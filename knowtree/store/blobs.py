"""Immutable files named by their SHA-256: sources, parsed text, chunks, extractions and traces."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter

from knowtree.shared.errors import StoreError

T = TypeVar("T")


class Blobs:
    """One tenant's blobs. Write a blob before the row that names it, so that no row dangles."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, data: bytes) -> str:
        name = hashlib.sha256(data).hexdigest()
        path = self._path(name)
        partial = path.with_suffix(f".{uuid4().hex}.part")
        try:
            if not (path.exists() and path.read_bytes() == data):  # putting it again mends a damaged one
                path.parent.mkdir(parents=True, exist_ok=True)
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
        except OSError as error:
            raise StoreError(f"cannot write to {self._folder}: {error.strerror}") from error
        return name

    def get(self, name: str) -> bytes:
        try:
            data = self._path(name).read_bytes()
        except OSError as error:
            raise StoreError(f"blob {name} cannot be read: {error.strerror}") from error
        if hashlib.sha256(data).hexdigest() != name:
            raise StoreError(f"blob {name} is damaged")
        return data

    def save(self, value: object) -> str:
        """Store a dataclass as JSON."""
        return self.put(_adapter(type(value)).dump_json(value, exclude_defaults=True))

    def load(self, name: str, kind: type[T]) -> T:
        value: T = _adapter(kind).validate_json(self.get(name))
        return value

    def _path(self, name: str) -> Path:
        return self._folder / name[:2] / name


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
