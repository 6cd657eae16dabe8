"""Commands that measure quality."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from knowtree.cli.options import Json, Kb
from knowtree.cli.running import opened

if TYPE_CHECKING:
    from knowtree.evaluation.answering import Run

T = TypeVar("T")

app = typer.Typer(help="Measure quality against your own labels.", no_args_is_help=True)

_COLUMNS = (
    "recall",
    "joint_hit",
    "cited",
    "answered",
    "exact_match",
    "f1",
    "search_p50",
    "search_p95",
    "ask_p50",
    "ask_p95",
)


@app.command()
def answers(
    file: Annotated[
        Path, typer.Argument(readable=False, help="A .jsonl file of questions: see docs/asking.md.")
    ],
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, max=100, help="Of recall@k.")] = 5,
    search_only: Annotated[
        bool, typer.Option("--search-only", help="Measure search, and ask nothing.")
    ] = False,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep this run.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Exit 1 if it is worse than this saved run.")
    ] = None,
    tolerance: Annotated[float, typer.Option(min=0, max=1, help="By which a score may fall.")] = 0.01,
    slowdown: Annotated[
        float | None, typer.Option(min=1, help="The ratio by which p95 latency may grow.")
    ] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Score search and answers on a file of questions, by type of question."""
    from knowtree.cli import show
    from knowtree.evaluation import answering, questions

    cases, before = questions.read(file), answering.Run.load(baseline) if baseline else None
    if before:
        answering.require_comparable(before, answering.setup_of(cases, k, not search_only))
    with opened(kb) as base:
        run = answering.evaluate(base, cases, k, asks=not search_only, track=_tracked)
    worse = list(answering.regressions(run, before, tolerance, slowdown)) if before else []
    show.as_json({"ok": not worse, "regressions": worse, **vars(run)}) if json else _table(run)
    sys.stderr.writelines(f"Regression in {line}\n" for line in worse)
    if save and not (
        worse and baseline and save.resolve() == baseline.resolve()
    ):  # a worse run is no new baseline
        run.save(save)
    raise typer.Exit(1 if worse else 0)


def _tracked(items: Sequence[T]) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, "Questions", console=console, transient=True, disable=not console.is_interactive)


def _table(run: "Run") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from knowtree.evaluation.answering import ALL
    from knowtree.shared.text import clean

    names = [name for name in _COLUMNS if name in run.summary[ALL]]
    heads = (
        f"recall@{run.k}" if name == "recall" else name.replace("_", " ") for name in ("questions", *names)
    )
    table = Table("type", *(Column(head, justify="right") for head in heads), box=None)
    for group, scores in run.summary.items():
        figures = (f"{scores[name]:.3f}" if name in scores else "" for name in names)
        table.add_row(clean(group), f"{scores['questions']:.0f}", *figures)
    Console(markup=False, emoji=False, width=200).print(table)
