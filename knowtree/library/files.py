"""The user's own files, with errors that name them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from knowtree.shared.answers import MAX_QUERY
from knowtree.shared.errors import BadDocument, KnowtreeError


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise KnowtreeError(f"cannot read {path}: {error.strerror}") from error
    except BadDocument as error:
        raise type(error)(f"{path.name}: {error}") from error


def lines(path: Path) -> list[str]:
    """Queries or questions, one a line. All are checked before any is run."""
    from knowtree.documents.parsed import decode
    from knowtree.library.sources import read_file

    try:
        found = [line.strip() for line in decode(read_file(path)).split("\n")]
    except BadDocument as error:
        raise BadDocument(f"{path.name}: {error}") from error
    for number, line in enumerate(found, 1):
        if len(line) > MAX_QUERY:
            raise BadDocument(f"{path.name}: line {number} is longer than {MAX_QUERY:,} characters")
    return list(filter(None, found))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read the new file."""
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".", suffix=".part", delete=False) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise KnowtreeError(f"cannot write {path}: {error.strerror}") from error
