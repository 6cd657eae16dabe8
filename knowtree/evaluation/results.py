"""Measured figures with their intervals, as every kind of evaluation gives them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

RESAMPLES = 1000

Scores = dict[str, float]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% bootstrap interval. One value alone has none."""

    mean: float
    low: float | None
    high: float | None
    n: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        found, random = np.array(values, dtype=float), np.random.default_rng(0)
        if len(found) < 2:
            return cls(float(found.mean()), None, None, len(found))
        low, high = np.percentile(
            [random.choice(found, len(found)).mean() for _ in range(RESAMPLES)], (2.5, 97.5)
        )
        return cls(float(found.mean()), float(low), float(high), len(found))

    def __str__(self) -> str:
        digits = 3 if max(self.mean, self.high or 0) <= 1 else 1
        interval = f" ({self.low:.{digits}f}–{self.high:.{digits}f})" if self.n > 1 else ""
        return f"{self.mean:.{digits}f}{interval}"


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    """The method, or why there are no figures."""
    variants: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    documents: dict[str, Scores] = field(default_factory=dict)

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(name for figures in self.variants.values() for name in figures))


def averaged(documents: Iterable[Mapping[str, float]]) -> dict[str, Estimate]:
    """Each measure over the documents that have it, so that a long one weighs no more than a short one."""
    values = defaultdict(list)
    for scores in documents:
        for name, value in scores.items():
            values[name].append(value)
    return {name: Estimate.of(found) for name, found in values.items()}


def shares(flags: Mapping[str, Sequence[bool]]) -> Scores:
    return {name: sum(found) / len(found) for name, found in flags.items() if found}
