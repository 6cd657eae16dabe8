"""What a data set or an adapter was made from, and how it scored. It is kept beside it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field

from knowtree.library.files import reading
from knowtree.shared.errors import KnowtreeError, UsageError

FILE = "record.json"


class Record(BaseModel):
    task: str
    base: str | None = None
    data: dict[str, str] = Field(default_factory=dict)
    """Each input file's name and SHA-256."""
    counts: dict[str, int] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)
    """On examples that were kept aside, by when they were taken."""

    def save(self, folder: Path) -> Self:
        """Last of all, since it marks the run as finished."""
        (folder / FILE).write_text(f"{self.model_dump_json(indent=2)}\n", "utf-8")
        return self


def prepare(folder: Path) -> None:
    """Before the work starts, and not an hour into it."""
    if (folder / FILE).exists():
        raise UsageError(f"{folder} holds a finished run; give another folder, or delete that one")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KnowtreeError(f"cannot write {folder}: {error.strerror}") from error


def fingerprints(paths: Iterable[Path]) -> dict[str, str]:
    def sha256(path: Path) -> str:
        with reading(path) as file:
            return hashlib.sha256(file.read()).hexdigest()

    return {f"{path.parent.name}/{path.name}": sha256(path) for path in paths}


def kept_aside(group: str, share: float) -> bool:
    """By a hash of the document's name, so that no document is on both sides, in any run."""
    return int.from_bytes(hashlib.sha256(group.encode()).digest()[:4]) < share * 2**32
