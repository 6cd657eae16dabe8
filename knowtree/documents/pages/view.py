"""A PDF page as it is seen when its text is upright."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class View:
    crop: tuple[float, float, float, float]
    turns: int
    """Quarter turns anticlockwise, from the file's axes to its text."""

    def boxes(self, corners: NDArray[Any]) -> NDArray[Any]:
        """From rows of two opposite corners in the file's axes, to rows of left, top, right and bottom."""
        left, bottom, right, top = self.crop
        x, y = corners[:, 0::2], corners[:, 1::2]
        edges = (x - left, top - y, right - x, y - bottom)
        across, down = edges[-self.turns % 4], edges[(1 - self.turns) % 4]
        return np.stack([across.min(1), down.min(1), across.max(1), down.max(1)], axis=1)

    def depth(self, x: float, y: float) -> float:
        """How far down the page a point is."""
        left, bottom, right, top = self.crop
        return (top - y, x - left, y - bottom, right - x)[self.turns]

    @property
    def size(self) -> tuple[float, float]:
        _, _, width, height = self.boxes(np.array([self.crop]))[0].tolist()
        return width, height
