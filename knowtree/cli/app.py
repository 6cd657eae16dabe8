"""The commands. Each imports the library only when it runs, so that `--help` is quick."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli import servers, tenants
from knowtree.cli.options import Json, Kb
from knowtree.shared.errors import KnowtreeError, UsageError

if TYPE_CHECKING:
    from knowtree import KnowledgeBase
    from knowtree.shared.reports import Report

app = typer.Typer(
    help="Turn documents into a knowledge tree: topics and cards, each with a checked quote.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.add_typer(servers.app)
app.add_typer(tenants.app, name="tenant")

NoWait = Annotated[bool, typer.Option("--no-wait", help="Return once it is stored, before the work is done.")]
Name = Annotated[str | None, typer.Option(help="The document's name. The same name again is a new version.")]


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"


_SUFFIXES = {".md": Format.MARKDOWN, ".html": Format.HTML, ".htm": Format.HTML}


@app.command()
def add(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Markdown, text, HTML, PDF or .jsonl files, or folders."
        ),
    ],
    name: Name = None,
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Add documents to the tree."""
    _work(kb, json, lambda base: base.add(*paths, name=name, wait=not no_wait))


@app.command("import")
def import_cards(
    file: Annotated[Path, typer.Argument(readable=False, help='A .jsonl file of {"question", "answer"}.')],
    name: Name = None,
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Take existing cards as a document, to be merged and linked."""
    _work(kb, json, lambda base: base.import_cards(file, name, wait=not no_wait))


@app.command()
def retry(no_wait: NoWait = False, kb: Kb = "default", json: Json = False) -> None:
    """Run again what failed or was interrupted."""
    _work(kb, json, lambda base: base.retry(wait=not no_wait))


@app.command()
def cancel(
    document: Annotated[
        str | None, typer.Argument(metavar="[DOC]", help="[default: all that are being worked on]")
    ] = None,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Give up an unfinished version. The one that is shown stays."""
    _work(kb, json, lambda base: base.cancel(document))


@app.command()
def remove(
    document: Annotated[
        str, typer.Argument(metavar="DOC", help="An id, a name, or an unambiguous base name.")
    ],
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Remove a document. Cards that other documents support stay."""
    _work(kb, json, lambda base: base.remove(document, wait=not no_wait))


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
    """Write the tree as JSON, Markdown or a mind map."""
    from knowtree.cli import show

    format = format or _SUFFIXES.get(output.suffix.lower() if output else "", Format.JSON)
    if json and output is None and format is not Format.JSON:
        raise UsageError(f"--json keeps stdout for JSON, so give the {format} a file with -o")
    with _opened(kb) as base:
        content = base.export(format)
    if output is None:
        sys.stdout.write(content)
        return
    try:
        output.write_text(content, encoding="utf-8", newline="\n")
    except OSError as error:
        raise KnowtreeError(f"cannot write {output}: {error.strerror}") from error
    if json:
        show.as_json({"file": str(output.absolute()), "format": format})
    else:
        print(f"{'The mind map is' if format is Format.HTML else 'Exported to'} {output.absolute()}")


@app.command()
def text(
    file: Annotated[Path, typer.Argument(readable=False)], kb: Kb = "default", json: Json = False
) -> None:
    """Print a file as the Markdown that Knowtree reads. Nothing is stored."""
    from knowtree.cli import show
    from knowtree.library.sources import parsed

    found = parsed(file, None)
    for problem in found.problems:
        print(f"{file.name}: {problem.detail}", file=sys.stderr)
    if json:
        show.as_json({"text": found.markdown, "problems": found.problems})
    else:
        print(found.markdown.rstrip("\n"))


@app.command()
def status(kb: Kb = "default", json: Json = False) -> None:
    """List the documents and how each stands."""
    from knowtree.cli import show

    with _opened(kb) as base:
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

    with _opened(kb) as base:
        if by_document:
            (show.as_json if json else show.usage_by_document)(base.usage_by_document())
        else:
            (show.as_json if json else show.usage)(base.usage())


@app.command()
def check(kb: Kb = "default", json: Json = False) -> None:
    """Verify the store: blobs, quotes and clusters."""
    from knowtree.cli import show

    with _opened(kb) as base:
        faults = base.check()
    if json:
        show.as_json({"ok": not faults, "faults": faults})
    else:
        print("\n".join(faults) or "No faults.")
    raise typer.Exit(1 if faults else 0)


@contextmanager
def _opened(kb: str) -> Iterator["KnowledgeBase"]:
    from knowtree import KnowledgeBase

    with KnowledgeBase(kb) as base:
        yield base


def _work(kb: str, json: bool, do: Callable[["KnowledgeBase"], "Report"]) -> None:
    from knowtree import KnowledgeBase
    from knowtree.cli import progress, show

    try:
        with progress.bars() as on_progress, KnowledgeBase(kb, on_progress=on_progress) as base:
            report = do(base)
    except KeyboardInterrupt:
        print(
            "Interrupted. Nothing is lost: the same command, or `knowtree retry`, goes on from here.",
            file=sys.stderr,
        )
        os._exit(130)  # a thread may be deep in a model, and need not be waited for
    show.faults(report)
    if json:
        show.as_json({"ok": report.ok, **vars(report)})
    else:
        show.summary(report)
    raise typer.Exit(0 if report.ok else 1)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="knowtree")
    except KnowtreeError as error:
        print(f"knowtree: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
