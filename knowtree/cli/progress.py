"""A bar per stage on a terminal; elsewhere a line now and then. Always on stderr."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

from knowtree.shared.reports import OnProgress, Progress, Stage

SECONDS_BETWEEN_LINES = 15
_LABELS = {
    Stage.PARSE: "Reading",
    Stage.EXTRACT: "Writing cards",
    Stage.EMBED: "Embedding",
    Stage.REFD: "Finding pairs",
    Stage.JUDGE: "Judging",
    Stage.MERGE: "Merging",
}


@contextmanager
def bars() -> Iterator[OnProgress]:
    console = Console(stderr=True)
    if not console.is_interactive:
        yield _Lines(console)
        return
    columns = (
        rich.SpinnerColumn(finished_text="✓"),
        "{task.description}",
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TextColumn("{task.fields[note]}", markup=False),
    )
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        tasks = {stage: display.add_task(label, visible=False, note="") for stage, label in _LABELS.items()}

        def update(stages: Sequence[Progress]) -> None:
            for one in stages:
                display.update(
                    tasks[one.stage],
                    completed=one.done,
                    total=one.total,
                    visible=one.total > 0,
                    note=_note(one),
                )

        yield update


class _Lines:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._printed_at = time.monotonic()

    def __call__(self, stages: Sequence[Progress]) -> None:
        if time.monotonic() - self._printed_at > SECONDS_BETWEEN_LINES:
            self._printed_at = time.monotonic()
            self._console.out(
                ", ".join(
                    f"{_LABELS[one.stage]} {one.done}/{one.total}{_note(one)}" for one in stages if one.total
                )
            )


def _note(progress: Progress) -> str:
    return f" (waiting: {progress.note})" if progress.note else ""
