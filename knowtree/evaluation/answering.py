"""Run a file of questions, sum the scores up by type, and compare them with an earlier run's."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from knowtree.evaluation.questions import Case, score_answer, score_search
from knowtree.library import files
from knowtree.library.knowledge_base import KnowledgeBase
from knowtree.shared.answers import MAX_RESULTS
from knowtree.shared.errors import BadDocument, UsageError
from knowtree.shared.text import digest

ALL = "all"
QUALITY = ("recall", "joint_hit", "cited", "exact_match", "f1")
NOISE_SECONDS = 0.05  # by which a latency may grow, whatever the ratio


@dataclass(frozen=True)
class Scored:
    question: str
    type: str
    scores: dict[str, float]
    answer: str | None = None


@dataclass(frozen=True)
class Run:
    setup: str
    """A hash of the questions and the options. Only runs with the same can be compared."""
    k: int
    summary: dict[str, dict[str, float]]
    """By type of question, and for all."""
    questions: tuple[Scored, ...]

    def save(self, path: Path) -> None:
        with files.replacing(path) as file:
            file.write(TypeAdapter(Run).dump_json(self, indent=1))

    @staticmethod
    def load(path: Path) -> "Run":
        with files.reading(path) as file:
            try:
                return TypeAdapter(Run).validate_json(file.read())
            except ValidationError as error:
                raise BadDocument("it is no run that `knowtree eval answers --save` wrote") from error


def setup_of(cases: Sequence[Case], k: int, asks: bool) -> str:
    return digest(sorted(case.model_dump_json() for case in cases), k, asks)[:16]


def evaluate(
    kb: KnowledgeBase,
    cases: Sequence[Case],
    k: int = 5,
    *,
    asks: bool = True,
    track: Callable[[Sequence[Case]], Iterable[Case]] = iter,
) -> Run:
    """Without `asks` it only searches. The first question is run once more beforehand, to load the models."""
    _score(kb, cases[0], k, asks)
    scored = tuple(_score(kb, case, k, asks) for case in track(cases))
    groups = defaultdict(list)
    for one in sorted(scored, key=lambda one: one.type):
        groups[one.type].append(one)
    summary = {name: _summed(group) for name, group in {**groups, ALL: list(scored)}.items()}
    return Run(setup_of(cases, k, asks), k, summary, scored)


def require_comparable(baseline: Run, setup: str) -> None:
    if baseline.setup != setup:
        raise UsageError("the saved run had other questions, another -k, or differed in --search-only")


def regressions(
    run: Run, baseline: Run, tolerance: float = 0.01, slowdown: float | None = None
) -> Iterator[str]:
    """`slowdown` is the ratio by which the p95 latency of all questions may grow. By default, any."""
    require_comparable(baseline, run.setup)
    for group, before in baseline.summary.items():
        for name, was in before.items():
            now = run.summary[group][name]
            slower = (
                slowdown
                and group == ALL
                and name.endswith("p95")
                and now > max(was * slowdown, was + NOISE_SECONDS)
            )
            if slower or (name in QUALITY and now < was - tolerance - 1e-9):
                yield f"{group}: {name} went from {was:.3f} to {now:.3f}"


def _score(kb: KnowledgeBase, case: Case, k: int, asks: bool) -> Scored:
    started = time.perf_counter()
    depth = min(4 * k, MAX_RESULTS) if case.documents else k  # several passages may be one document's
    hits = kb.search(case.question, depth, document=case.document, version=case.version).results
    scores = {"search_seconds": time.perf_counter() - started} | score_search(case, hits, k)
    answer = None
    if asks:
        started = time.perf_counter()
        answer = kb.ask(case.question, document=case.document, version=case.version)
        scores |= {"ask_seconds": time.perf_counter() - started} | score_answer(case, answer)
    return Scored(
        case.question,
        case.type,
        {name: float(value) for name, value in scores.items()},
        answer.answer if answer else None,
    )


def _summed(group: Sequence[Scored]) -> dict[str, float]:
    """Each measure is the mean over the questions that have its labels."""
    summary = {"questions": float(len(group))}
    for name in dict.fromkeys(name for one in group for name in one.scores):
        values = [one.scores[name] for one in group if name in one.scores]
        if name.endswith("_seconds"):
            summary |= {name.replace("seconds", f"p{p}"): float(np.percentile(values, p)) for p in (50, 95)}
        else:
            summary[name] = float(np.mean(values))
    return summary
