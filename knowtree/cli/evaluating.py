"""Commands that measure quality."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from knowtree.cli import consulting
from knowtree.cli.options import Json, Kb
from knowtree.cli.running import opened

if TYPE_CHECKING:
    from knowtree.evaluation.answering import Run
    from knowtree.evaluation.results import Section

T = TypeVar("T")

app = typer.Typer(help="Measure quality against your own labels.", no_args_is_help=True)

Reference = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help='A .jsonl file of {"document", "question", "answer"}, for recall.'),
]
Documents = Annotated[list[str] | None, typer.Argument(metavar="[DOC]...", help="[default: all]")]
ReportFile = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Write HTML, with plots.")]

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


@app.command()
def cards(
    documents: Documents = None,
    reference: Reference = None,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    sample: Annotated[
        int, typer.Option(min=0, help="Edges, and unlinked pairs, to review per document.")
    ] = 50,
    report: ReportFile = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Score cards, topics and edges."""
    from knowtree.evaluation import cards, material, references
    from knowtree.models.embedder import Embedder

    with opened(kb) as base, consulting.reviewer(reviewer, reviewer_url) as review:
        found = material.gather(base, documents or ())
        wanted = references.read(reference, found[0].shown.tree.documents) if reference else {}
        section = cards.evaluate(
            found, wanted, cards.Grader(review, Embedder(base.settings.embedder)), sample
        )
    _tell(kb, [section], report, json)


@app.command()
def merging(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help='.jsonl files of {"question", "id"}.')
    ],
    report: ReportFile = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Score merging: cards whose questions have one id should be one."""
    from knowtree.evaluation import merging

    groups = merging.groups_in(files)
    with opened(kb) as base:
        _tell(kb, [merging.evaluate(base.tree(), groups)], report, json)


@app.command()
def ablations(
    documents: Documents = None,
    reference: Reference = None,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    report: ReportFile = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Vary the candidates, the contents list and the batching of verdicts. Nothing is stored."""
    from contextlib import closing

    from knowtree.evaluation import ablations, material, references
    from knowtree.evaluation.cards import Grader
    from knowtree.evaluation.replay import Replay

    with (
        opened(kb) as base,
        consulting.reviewer(reviewer, reviewer_url) as review,
        closing(Replay(base.settings)) as replay,
    ):
        found = material.gather(base, documents or ())
        wanted = references.read(reference, found[0].shown.tree.documents) if reference else {}
        sections = ablations.evaluate(found, wanted, Grader(review, replay.models.embedder), replay)
    _tell(kb, sections, report, json)


def _tell(kb: str, sections: Sequence["Section"], report: Path | None, json: bool) -> None:
    """The figures are printed first, so that a report that cannot be written does not lose them."""
    from knowtree.cli import show
    from knowtree.library.files import replacing

    if json:
        show.as_json({"sections": sections})
    else:
        for section in sections:
            _section(section)
    if report:
        from knowtree.evaluation.report import render

        with replacing(report) as file:
            file.write(render(f"Evaluation of {kb}", sections).encode())
        print(f"The report is {report.absolute()}", file=sys.stderr)


def _section(section: "Section") -> None:
    from rich.console import Console
    from rich.table import Table

    print(f"{section.title}. {section.note}")
    if len(section.variants) == 1:
        table = Table(box=None, show_header=False)
        for name, found in next(iter(section.variants.values())).items():
            table.add_row(name, str(found))
    else:
        table = Table("", *section.measures, box=None)
        for name, figures in section.variants.items():
            table.add_row(name, *(str(figures.get(measure, "")) for measure in section.measures))
    Console(markup=False, emoji=False, highlight=False, width=200).print(table if section.variants else "")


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
