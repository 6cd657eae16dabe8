"""Options that many commands take."""

from typing import Annotated

import typer

Kb = Annotated[str, typer.Option("--kb", metavar="NAME", help="The knowledge base; made on first use.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, to stdout.")]
AnyKb = Annotated[str, typer.Option("--kb", hidden=True)]
"""Every command takes --kb, even one that concerns all knowledge bases."""
NoWait = Annotated[bool, typer.Option("--no-wait", help="Return once it is stored, before the work is done.")]
Doc = Annotated[str, typer.Argument(metavar="DOC", help="An id, a name, or an unambiguous base name.")]
