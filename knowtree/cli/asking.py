"""Commands that search, ask, and look after conversations."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from knowtree.cli.options import Json, Kb
from knowtree.cli.running import opened, tell
from knowtree.shared.errors import UsageError

app = typer.Typer()
conversation_app = typer.Typer(help="List, show and delete your conversations.", no_args_is_help=True)
app.add_typer(conversation_app, name="conversation")

Document = Annotated[str | None, typer.Option("--document", metavar="DOC", help="Only this document.")]
Version = Annotated[int | None, typer.Option("--version", metavar="N", min=1, help="And this version of it.")]
Lines = Annotated[Path | None, typer.Option(metavar="FILE", readable=False, help="One a line.")]


@app.command()
def search(
    query: Annotated[str | None, typer.Argument()] = None,
    queries: Lines = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="Results for each query.")] = 10,
    document: Document = None,
    version: Version = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Find the passages that bear on a query, and those that they lead to."""
    from knowtree.cli import show, show_answers

    texts = _one_or_many(query, queries, "a query or --queries")
    with opened(kb) as base:
        for text in texts:
            found = base.search(text, k, document=document, version=version)
            show.as_json(found) if json else show_answers.results(found, titled=queries is not None)
            sys.stdout.flush()


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument()] = None,
    questions: Lines = None,
    document: Document = None,
    version: Version = None,
    conversation: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep it under this name, so that it can be followed up."),
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show each step as it ends, on stderr.")] = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Answer a question from the documents, with citations."""
    from knowtree.cli import show, show_answers

    texts = _one_or_many(question, questions, "a question or --questions")
    on_step = show_answers.step if trace else None
    with opened(kb) as base:
        for text in texts:
            found = base.ask(
                text, document=document, version=version, conversation=conversation, on_step=on_step
            )
            show.as_json(found) if json else show_answers.answer(found, titled=questions is not None)
            sys.stdout.flush()


@conversation_app.command("list")
def list_conversations(kb: Kb = "default", json: Json = False) -> None:
    """Show their names."""
    from knowtree.cli import show_answers

    tell(kb, json, lambda base: base.conversations(), show_answers.conversations)


@conversation_app.command("show")
def show_conversation(name: str, kb: Kb = "default", json: Json = False) -> None:
    """Show one's questions and answers."""
    from knowtree.cli import show_answers

    tell(kb, json, lambda base: base.conversation(name), show_answers.conversation)


@conversation_app.command()
def delete(name: str, kb: Kb = "default", json: Json = False) -> None:
    """Delete one for good."""
    tell(kb, json, lambda base: base.delete_conversation(name), lambda _: print(f"Deleted {name}."))


def _one_or_many(one: str | None, file: Path | None, what: str) -> list[str]:
    from knowtree.library.files import lines

    if one is not None and file is None:
        return [one]
    if one is None and file is not None:
        return lines(file)
    raise UsageError(f"give {what}, and not both")
