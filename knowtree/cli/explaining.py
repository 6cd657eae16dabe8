"""Commands that trace a fault to the stage that made it."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli import consulting
from knowtree.cli.options import Doc, Json, Kb
from knowtree.cli.running import opened
from knowtree.shared.errors import UsageError

if TYPE_CHECKING:
    from knowtree.evaluation.explain.explainer import Explainer
    from knowtree.evaluation.explain.findings import Finding

app = typer.Typer(
    help="Find the stage that lost a fact, or made a card or an edge wrong.", no_args_is_help=True
)

CardId = Annotated[str, typer.Argument(metavar="CARD", help="An id, as `knowtree card list` lists them.")]


class Expected(StrEnum):
    SAME = "same"
    CONFLICT = "conflict"
    RELATED = "related"
    NONE = "none"


@app.command()
def fact(
    document: Doc,
    text: Annotated[
        str, typer.Argument(metavar="FACT", help="A statement, or a question if --answer is given.")
    ],
    answer: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Say why a fact has no card."""
    from knowtree.evaluation.explain.missing import why_missing
    from knowtree.shared.answers import MAX_QUERY
    from knowtree.shared.text import WORD, clean, unwrap
    from knowtree.shared.types import Node

    question, stated = (unwrap(clean(part)) for part in ((text, answer) if answer else ("", text)))
    if not WORD.search(stated) or len(question + stated) > MAX_QUERY:
        raise UsageError(f"a fact has at least one word, and at most {MAX_QUERY:,} characters")
    _explain(kb, reviewer, reviewer_url, json, lambda it: why_missing(it, document, Node(question, stated)))


@app.command()
def card(
    id: CardId,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Say why a card is wrong."""
    _explain(kb, reviewer, reviewer_url, json, lambda it: it.card(id))


@app.command()
def edge(
    first: CardId,
    second: CardId,
    expect: Annotated[Expected | None, typer.Option(help="[default: anything but what they are now]")] = None,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Say why two cards are merged, linked or apart."""
    from knowtree.evaluation.explain.links import why_linked
    from knowtree.shared.types import Relation

    if first == second:
        raise UsageError("an edge needs two different cards")
    _explain(
        kb,
        reviewer,
        reviewer_url,
        json,
        lambda it: why_linked(it, first, second, Relation(expect) if expect else None),
    )


@app.command()
def document(
    document: Doc,
    reviewer: consulting.Model = None,
    reviewer_url: consulting.Url = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Audit a whole document, with no reference."""
    from knowtree.evaluation.explain.audit import audit

    _explain(kb, reviewer, reviewer_url, json, lambda it: audit(it, document))


def _explain(
    kb: str,
    model: str | None,
    url: str | None,
    json: bool,
    do: Callable[["Explainer"], "Finding | Sequence[Finding]"],
) -> None:
    from contextlib import closing

    from knowtree.cli import show
    from knowtree.evaluation.cards import Grader
    from knowtree.evaluation.explain.explainer import Explainer
    from knowtree.evaluation.replay import Replay

    with (
        opened(kb) as base,
        consulting.reviewer(model, url) as reviewer,
        closing(Replay(base.settings)) as replay,
    ):
        found = do(Explainer(base, Grader(reviewer, replay.models.embedder), replay))
    if json:
        show.as_json({"findings": found} if isinstance(found, Sequence) else found)
    else:
        print(
            "\n\n".join(map(_described, found if isinstance(found, Sequence) else [found]))
            or "Nothing looks wrong."
        )


def _described(finding: "Finding") -> str:
    from knowtree.shared.text import clean

    lines = [f"{finding.stage}: {finding.reason}", *(f"  | {text}" for text in finding.evidence)]
    return clean("\n".join([*lines, *filter(None, [finding.fix])]))
