"""The laptop's blob storage."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO
from uuid import uuid4

from knowtree.shared.errors import StoreError
from knowtree.store.blobs import checksum


@dataclass(frozen=True)
class Folder:
    root: Path

    def write(self, key: str, content: IO[bytes]) -> None:
        path = self.root / key
        partial = path.with_suffix(f".{uuid4().hex}.part")
        try:
            if _holds(path, content):
                return
            made = list(takewhile(lambda folder: not folder.is_dir(), path.parents))
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):  # a purge took it, which erasures.py tells the writer
                partial.replace(path)
            for entry in (path, *made):
                _keep_names(entry.parent)
        except OSError as error:
            raise StoreError(f"cannot write to {self.root}: {error.strerror}") from error

    def read(self, key: str) -> bytes | None:
        try:
            return (self.root / key).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreError(f"blob {key} cannot be read: {error.strerror}") from error

    def keys(self, prefix: str) -> Iterator[str]:
        for parent, _, names in os.walk(self.root / prefix):
            yield from (Path(parent, name).relative_to(self.root).as_posix() for name in names)

    def delete(self, keys: Iterable[str]) -> None:
        try:
            for key in keys:
                (self.root / key).unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"cannot delete from {self.root}: {error.strerror}") from error

    def prepare(self) -> None:
        """Its folders are made as they are needed."""


def _keep_names(folder: Path) -> None:
    """A file's name outlasts a power cut only once its folder has reached the disk too."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _holds(path: Path, content: IO[bytes]) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return checksum(file, "sha256") == checksum(content, "sha256")
    return False
