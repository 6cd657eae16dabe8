"""Commands for a document's versions, and for the knowledge base as a whole."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from knowtree.cli.options import Doc, Json, Kb, NoWait
from knowtree.cli.running import opened, tell, work
from knowtree.shared.errors import UsageError

app = typer.Typer()

Number = Annotated[int | None, typer.Argument(min=1, max=10**9, show_default=False)]


@app.command()
def remove(document: Doc, no_wait: NoWait = False, kb: Kb = "default", json: Json = False) -> None:
    """Take a document out of the tree. Cards that other documents support stay."""
    work(kb, json, lambda base: base.remove(document, wait=not no_wait))


@app.command()
def restore(document: Doc, no_wait: NoWait = False, kb: Kb = "default", json: Json = False) -> None:
    """Bring a removed document back."""
    work(kb, json, lambda base: base.restore(document, wait=not no_wait))


@app.command()
def purge(
    document: Doc,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    no_wait: NoWait = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Erase a document, with all its versions, for good."""
    if not yes:
        if not sys.stdin.isatty():
            raise UsageError("a purge cannot be undone; give --yes to go ahead")
        with opened(kb) as base:
            count = len(base.versions(document))
        typer.confirm(f"Erase {document} for good ({count} stored versions)?", abort=True, err=True)
    work(kb, json, lambda base: base.purge(document, wait=not no_wait))


@app.command()
def versions(document: Doc, kb: Kb = "default", json: Json = False) -> None:
    """List a document's versions."""
    from knowtree.cli import show_changes

    tell(kb, json, lambda base: base.versions(document), show_changes.versions)


@app.command()
def diff(
    document: Doc, old: Number = None, new: Number = None, kb: Kb = "default", json: Json = False
) -> None:
    """Show the cards that were added, changed or are gone, by default in the newest version."""
    from knowtree.cli import show_changes

    tell(kb, json, lambda base: base.diff(document, old, new), show_changes.diff)


@app.command()
def rollback(
    document: Doc, version: Number = None, no_wait: NoWait = False, kb: Kb = "default", json: Json = False
) -> None:
    """Show another stored version, by default the one before. No card is extracted again."""
    work(kb, json, lambda base: base.rollback(document, version, wait=not no_wait))


@app.command()
def reindex(no_wait: NoWait = False, kb: Kb = "default", json: Json = False) -> None:
    """Embed every card again with KNOWTREE_EMBEDDER, and look for links again."""
    work(kb, json, lambda base: base.reindex(wait=not no_wait), "Begun" if no_wait else "Reindexed")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(readable=False)],
    restore: Annotated[
        bool, typer.Option("--restore", help="Read FILE into an empty knowledge base.")
    ] = False,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Write the whole knowledge base to one file, which a laptop or a fleet can restore."""
    from knowtree.cli import show

    with opened(kb) as base:
        (base.restore_backup if restore else base.backup)(file)
        found = base.status() if restore else None
    if json:
        show.as_json({"file": str(file.absolute()), "restored": restore})
    elif found:
        show.totals(found, served=base.settings.url is not None)
    else:
        print(f"Backed up to {file.absolute()}")
