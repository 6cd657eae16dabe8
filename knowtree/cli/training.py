"""Commands that make data sets and train on them."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli import consulting
from knowtree.cli.options import AnyKb, Json
from knowtree.cli.running import opened
from knowtree.shared.errors import UsageError

if TYPE_CHECKING:
    from knowtree.training.adapters import Run
    from knowtree.training.record import Record

app = typer.Typer(help="Make data sets, and train adapters on them.", no_args_is_help=True)

Out = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="A run that was cut short goes on here.")
]
Data = Annotated[Path, typer.Argument(metavar="DATA", help="A folder that `train data` wrote.")]
RecipeName = Annotated[
    str, typer.Option("--recipe", metavar="NAME", help="smollm2-135m, gemma-3-27b, or a .toml file.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Stop after so many steps.")]
Scored = Annotated[int, typer.Option(min=0, help="How many unseen examples to score, before and after.")]


class Task(StrEnum):
    EXTRACT = "extract"
    JUDGE = "judge"


class Part(StrEnum):
    PICKER = "picker"
    WRITER = "writer"
    JUDGE = "judge"


@app.command()
def data(
    out: Out,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="Labelled files.")] = None,
    kb: Annotated[
        str | None,
        typer.Option(
            "--kb", metavar="NAME", help="Its traces and corrections. [default: default, if no FILE]"
        ),
    ] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Have it read every chunk anew.")
    ] = None,
    teacher_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Its server, whose key is KNOWTREE_TEACHER_KEY. [default: KNOWTREE_MODEL_URL]"
        ),
    ] = None,
    samples: Annotated[int, typer.Option(min=1, max=16, help="The teacher's tries at each chunk.")] = 2,
    reviewer: Annotated[str | None, typer.Option(metavar="MODEL", help="[default: the teacher]")] = None,
    reviewer_url: consulting.Url = None,
    empty_share: Annotated[float, typer.Option(min=0, max=0.9, help="The most chunks with no cards.")] = 0.1,
    json: Json = False,
) -> None:
    """Make a data set for the extractor and the judge."""
    if reviewer and not teacher:
        raise UsageError("a reviewer checks a teacher's cards, so give --teacher too")

    def build() -> "Record":
        from knowtree.evaluation.material import gather
        from knowtree.evaluation.reviewers import ChatReviewer
        from knowtree.models.embedder import Embedder
        from knowtree.shared.settings import Settings
        from knowtree.training import data
        from knowtree.training.teacher import Teacher

        documents = []
        if kb or not files:
            with opened(kb or "default") as base:
                documents = gather(base)
        with (
            consulting.opened("teacher", teacher, teacher_url, out / "replies") as ask,
            consulting.opened("reviewer", reviewer, reviewer_url, out / "replies") as review,
        ):
            taught = Teacher(ask, ChatReviewer(review or ask), samples) if ask else None
            return data.build(
                out, files or [], documents, Embedder(Settings.load().embedder), taught, empty_share
            )

    _run(out, json, build, needs_extra=False)


@app.command()
def sft(
    task: Task,
    data: Data,
    recipe: RecipeName,
    out: Out,
    steps: Steps = None,
    scored: Scored = 64,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: AnyKb = "default",
    json: Json = False,
) -> None:
    """Train a LoRA adapter to give the data set's replies."""
    _adapter(data, out, recipe, (reviewer, reviewer_url), steps, scored, json, lambda run: run.sft(task))


@app.command()
def grpo(
    data: Data,
    adapter: Annotated[Path, typer.Option(metavar="DIR", help="The adapter of `train sft extract`.")],
    recipe: RecipeName,
    out: Out,
    steps: Steps = None,
    scored: Scored = 64,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: AnyKb = "default",
    json: Json = False,
) -> None:
    """Train an extraction adapter further, on rewards for recall, accuracy and structure."""
    _adapter(data, out, recipe, (reviewer, reviewer_url), steps, scored, json, lambda run: run.grpo(adapter))


@app.command()
def builtin(
    part: Part,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled files.")],
    out: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For KNOWTREE_BUILTIN_WEIGHTS.")],
    steps: Steps = None,
    kb: AnyKb = "default",
    json: Json = False,
) -> None:
    """Train one part of the built-in models, into DIR/PART."""

    def train() -> "Record":
        from importlib import import_module

        record: Record = import_module(f"knowtree.training.builtin.{part}").train(files, out / part, steps)
        return record

    _run(out / part, json, train)


def _adapter(
    data: Path,
    out: Path,
    recipe: str,
    reviewer: tuple[str | None, str | None],
    steps: int | None,
    scored: int,
    json: bool,
    do: Callable[["Run"], "Record"],
) -> None:
    from knowtree.training.recipe import Recipe

    settings = Recipe.load(recipe)

    def train() -> "Record":
        from knowtree.training.adapters import Run

        with consulting.reviewer(*reviewer) as review:
            return do(Run(data, out, settings, review, steps, scored))

    _run(out, json, train)


def _run(out: Path, json: bool, do: Callable[[], "Record"], *, needs_extra: bool = True) -> None:
    import logging
    from importlib.util import find_spec

    from knowtree.training.record import prepare

    if needs_extra and not all(map(find_spec, ("opencc", "peft", "trl"))):
        raise UsageError("training needs more packages; `pip install '.[train]'` installs them")
    prepare(out)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("knowtree.training").setLevel(logging.INFO)
    with redirect_stdout(sys.stderr):  # trainers print their progress
        record = do()
    print(record.model_dump_json() if json else _described(record, out))


def _described(record: "Record", out: Path) -> str:
    lines = [", ".join(f"{name}: {count:,}" for name, count in record.counts.items())]
    before = record.scores.get("before", {})
    for name, score in record.scores.get("after", {}).items():
        lines.append(f"{name}: {before[name]} → {score}" if name in before else f"{name}: {score}")
    return "\n".join([*lines, f"Saved in {out.absolute()}"])
