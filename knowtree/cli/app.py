"""The commands. Each imports the library only when it runs, so that `--help` is quick."""

import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from knowtree.cli import (
    asking,
    editing,
    evaluating,
    explaining,
    graph,
    history,
    operating,
    servers,
    studying,
    tenants,
    training,
)
from knowtree.cli.options import Json, Kb, NoWait
from knowtree.cli.running import opened, tell, work
from knowtree.shared.errors import KnowtreeError, UsageError

app = typer.Typer(
    help="Turn documents into a knowledge tree: topics and cards, each with a checked quote.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.add_typer(asking.app)
app.add_typer(graph.app, name="graph")
app.add_typer(evaluating.app, name="eval")
app.add_typer(explaining.app, name="explain")
app.add_typer(training.app, name="train")
app.add_typer(history.app)
app.add_typer(editing.app)
app.add_typer(studying.app)
app.add_typer(servers.app)
app.add_typer(operating.app)
app.add_typer(tenants.app, name="tenant")

Password = Annotated[
    str | None,
    typer.Option(envvar="KNOWTREE_PASSWORD", help="For locked PDF and Office files. It is not kept."),
]
Name = Annotated[str | None, typer.Option(help="The document's name. The same name again is a new version.")]


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    APKG = "apkg"
    CSV = "csv"
    GRAPHML = "graphml"


_SUFFIXES = {".md": Format.MARKDOWN, ".htm": Format.HTML} | {f".{format}": format for format in Format}


@app.command()
def add(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="Documents, pictures of pages, or folders."),
    ],
    name: Name = None,
    password: Password = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say what it would take.")] = False,
    no_cards: Annotated[
        bool, typer.Option("--no-cards", help="Only index them, for search and ask.")
    ] = False,
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Add documents to the tree."""
    if estimate:
        from knowtree.cli import show_changes

        found = tell(
            kb,
            json,
            lambda base: base.estimate(*paths, name=name, password=password, cards=not no_cards),
            show_changes.estimate,
        )
        raise typer.Exit(1 if found.refused else 0)
    work(
        kb,
        json,
        lambda base: base.add(*paths, name=name, password=password, cards=not no_cards, wait=not no_wait),
    )


@app.command("import")
def import_cards(
    file: Annotated[
        Path,
        typer.Argument(readable=False, help='An .apkg, a CSV or TSV, or a .jsonl of {"question", "answer"}.'),
    ],
    name: Name = None,
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Take existing cards as a document, to be merged and linked."""
    work(kb, json, lambda base: base.import_cards(file, name, wait=not no_wait))


@app.command()
def retry(no_wait: NoWait = False, kb: Kb = "default", json: Json = False) -> None:
    """Run again what failed or was interrupted."""
    work(kb, json, lambda base: base.retry(wait=not no_wait))


@app.command()
def cancel(
    document: Annotated[
        str | None, typer.Argument(metavar="[DOC]", help="[default: all that are being worked on]")
    ] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Give up an unfinished version. The one that is shown stays."""
    work(kb, json, lambda base: base.cancel(document))


@app.command()
def export(
    format: Annotated[
        Format | None, typer.Option(help="html is the mind map. [default: by the file's name, or json]")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="[default: stdout]")
    ] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Write the tree as JSON, Markdown, a mind map, an Anki deck or CSV, or the graph as GraphML."""
    from knowtree.cli import show

    format = format or _SUFFIXES.get(output.suffix.lower() if output else "", Format.JSON)
    if json and output is None and format is not Format.JSON:
        raise UsageError(f"--json keeps stdout for JSON, so give the {format} a file with -o")
    if output is None and format is Format.APKG and sys.stdout.isatty():
        raise UsageError("an Anki deck is not text, so give it a file with -o")
    with opened(kb) as base:
        exported: str | bytes = base.export(format)
    content = exported.encode() if isinstance(exported, str) else exported
    if output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise KnowtreeError(f"cannot write {output}: {error.strerror}") from error
    if json:
        show.as_json({"file": str(output.absolute()), "format": format})
    else:
        print(f"{'The mind map is' if format is Format.HTML else 'Exported to'} {output.absolute()}")


@app.command()
def text(
    file: Annotated[Path, typer.Argument(readable=False)],
    password: Password = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Print a file as the Markdown that Knowtree reads. Nothing is stored."""
    from knowtree.cli import show
    from knowtree.library.sources import parsed
    from knowtree.shared.types import UNREAD_PAGE

    found = parsed(file, password)
    for problem in found.problems:
        print(f"{file.name}: {problem.detail}", file=sys.stderr)
    if json:
        show.as_json({"text": found.markdown, "pages": found.pages, "problems": found.problems})
    else:
        print(found.markdown.rstrip("\n"))
    raise typer.Exit(1 if any(problem.kind == UNREAD_PAGE for problem in found.problems) else 0)


@app.command()
def status(kb: Kb = "default", json: Json = False) -> None:
    """List the documents and how each stands."""
    from knowtree.cli import show

    with opened(kb) as base:
        found = base.status()
    show.as_json(found) if json else show.status(found, served=base.settings.url is not None)
    raise typer.Exit(0 if found.ok else 1)


@app.command()
def usage(
    by_document: Annotated[bool, typer.Option("--by-document", help="List each document's share.")] = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Show the tokens, time and cost of model calls."""
    from knowtree.cli import show

    with opened(kb) as base:
        if by_document:
            (show.as_json if json else show.usage_by_document)(base.usage_by_document())
        else:
            (show.as_json if json else show.usage)(base.usage())


@app.command()
def check(kb: Kb = "default", json: Json = False) -> None:
    """Verify the store: blobs, quotes and clusters."""
    from knowtree.cli import show

    with opened(kb) as base:
        faults = base.check()
    if json:
        show.as_json({"ok": not faults, "faults": faults})
    else:
        print("\n".join(faults) or "No faults.")
    raise typer.Exit(1 if faults else 0)


def main() -> None:
    gc.set_threshold(200_000, 2, 2)  # by default, looking for cycles takes a third of a large tree's time
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="knowtree")
    except KnowtreeError as error:
        print(f"knowtree: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # or Python looks through every object once more on its way out
