"""Commands that show the graph, and correct it."""

from typing import Annotated

import typer

from knowtree.cli.editing import make_edit
from knowtree.cli.options import Json, Kb
from knowtree.cli.running import tell

app = typer.Typer(
    help="Show triples, add aliases, strike triples and set relation types.", no_args_is_help=True
)

Entity = Annotated[str, typer.Argument(help="An entity's name, as a document has it.")]


@app.command()
def show(entity: Entity, kb: Kb = "default", json: Json = False) -> None:
    """List the triples within two hops of an entity, with their ids and quotes."""
    from knowtree.cli import show_answers

    tell(kb, json, lambda base: base.facts(entity), show_answers.facts)


@app.command()
def alias(entity: Entity, alias: str, kb: Kb = "default", json: Json = False) -> None:
    """Give an entity another name, by which searches and questions find it."""
    make_edit(kb, json, lambda base: base.add_alias(entity, alias))


@app.command()
def strike(
    triple: Annotated[str, typer.Argument(help="Its id, as `graph show` and `ask` give it.")],
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Take a wrong triple out of the graph. No answer rests on it any more."""
    make_edit(kb, json, lambda base: base.strike_triple(triple))


@app.command()
def relations(
    types: Annotated[list[str] | None, typer.Argument(metavar="[TYPE]...", help="At most six.")] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Show the relation types, or set them."""
    tell(kb, json, lambda base: base.relations(types or None), lambda found: print(*found, sep="\n"))
