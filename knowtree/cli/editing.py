"""Commands that change cards and topics by hand."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli.options import Json, Kb
from knowtree.cli.running import opened, tell

if TYPE_CHECKING:
    from knowtree import KnowledgeBase
    from knowtree.shared.changes import Edit

app = typer.Typer()
card_app = typer.Typer(help="List, edit, hide, move, merge and split cards.", no_args_is_help=True)
topic_app = typer.Typer(help="Rename topics.", no_args_is_help=True)
app.add_typer(card_app, name="card")
app.add_typer(topic_app, name="topic")

Card = Annotated[str, typer.Argument(help="A card's id, as `knowtree card list` shows it.")]
Topic = Annotated[str, typer.Argument(help="A topic's id or name.")]


@card_app.command("list")
def list_cards(
    words: Annotated[str, typer.Argument(help="Only cards that hold this text.")] = "",
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Show cards and topics with their ids."""
    from knowtree.cli import show, show_changes
    from knowtree.shared.tree import cards_with

    with opened(kb) as base:
        tree = base.tree()
    cards = cards_with(tree.cards, [words])
    show.as_json(cards) if json else show_changes.cards(cards, tree.topics)


@card_app.command()
def edit(
    card: Card,
    question: Annotated[str | None, typer.Option()] = None,
    answer: Annotated[str | None, typer.Option()] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Change a card's wording. It keeps its id and its quote."""
    make_edit(kb, json, lambda base: base.edit_card(card, question=question, answer=answer))


@card_app.command()
def hide(card: Card, kb: Kb = "default", json: Json = False) -> None:
    """Leave a card out of the tree."""
    make_edit(kb, json, lambda base: base.hide_card(card))


@card_app.command()
def move(card: Card, topic: Topic, kb: Kb = "default", json: Json = False) -> None:
    """Put a card under another topic. A new name makes a new topic."""
    make_edit(kb, json, lambda base: base.move_card(card, topic))


@card_app.command()
def merge(card: Card, into: Card, kb: Kb = "default", json: Json = False) -> None:
    """Make the first card another wording of the second."""
    make_edit(kb, json, lambda base: base.merge_cards(card, into))


@card_app.command()
def split(card: Card, kb: Kb = "default", json: Json = False) -> None:
    """Make a merged wording a card of its own; given the card, all of its wordings."""
    make_edit(kb, json, lambda base: base.split_card(card))


@topic_app.command()
def rename(topic: Topic, name: str, kb: Kb = "default", json: Json = False) -> None:
    """Give a topic another name."""
    make_edit(kb, json, lambda base: base.rename_topic(topic, name))


@app.command()
def edits(kb: Kb = "default", json: Json = False) -> None:
    """List the changes that were made by hand."""
    from knowtree.cli import show_changes

    tell(kb, json, lambda base: base.edits(), show_changes.edits)


@app.command()
def undo(
    number: Annotated[int, typer.Argument(min=1, max=10**15, help="As `knowtree edits` shows it.")],
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Take back a change that was made by hand."""
    tell(kb, json, lambda base: base.undo(number), lambda undone: print(f"Edit {undone.number} is undone."))


def make_edit(kb: str, json: bool, do: Callable[["KnowledgeBase"], "Edit"]) -> None:
    tell(kb, json, do, lambda made: print(f"Done. `knowtree undo {made.number}` takes it back."))
