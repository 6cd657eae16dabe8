"""An operator's commands for a deployment: check it, migrate it, and look after its adapters."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli.options import AnyKb, Json
from knowtree.cli.running import operator_settings

if TYPE_CHECKING:
    from knowtree.store.blobs import Storage

app = typer.Typer()
adapter_app = typer.Typer(help="Keep LoRA adapters by revision, and compare them.", no_args_is_help=True)
app.add_typer(adapter_app, name="adapter")


class Role(StrEnum):
    EXTRACT = "extract"
    JUDGE = "judge"


@app.command()
def doctor(kb: AnyKb = "", json: Json = False) -> None:
    """Try each service and model that is configured, and say how to mend what fails."""
    from knowtree.cli import show
    from knowtree.library.doctor import examine

    findings = []
    for one in examine():
        findings.append(one)
        if not json:
            print(f"{'ok' if one.ok else 'FAULT':<6}{one.subject}: {one.detail}", flush=True)
            print(f"{'':<6}{one.mend}\n" if one.mend else "", end="")
    ok = all(one.ok for one in findings)
    if json:
        show.as_json({"ok": ok, "findings": findings})
    raise typer.Exit(0 if ok else 1)


@app.command()
def migrate(kb: AnyKb = "", json: Json = False) -> None:
    """Make or upgrade the tables and the bucket, and let the role knowtree_monitor read its two views."""
    from knowtree.cli import show
    from knowtree.store import location, monitoring
    from knowtree.store.database import REVISION

    with closing(location.open_database(operator_settings())) as database, database.write() as transaction:
        is_granted = monitoring.let_monitor_read(transaction)
    _storage().prepare()
    if json:
        show.as_json({"schema": REVISION, "monitor": is_granted})
    else:
        role = "may read the views" if is_granted else "is not there, and so was granted nothing"
        print(f"The schema is at {REVISION}. The role {monitoring.ROLE} {role}.")


@adapter_app.command()
def push(role: Role, folder: Path, kb: AnyKb = "", json: Json = False) -> None:
    """Store an adapter, and print the name of its revision."""
    from knowtree.cli import show
    from knowtree.library import adapters

    name = adapters.push(_storage(), role, folder.expanduser())
    show.as_json({"name": name}) if json else print(name)


@adapter_app.command("list")
def list_adapters(kb: AnyKb = "", json: Json = False) -> None:
    """List the stored revisions."""
    from knowtree.cli import show
    from knowtree.library import adapters

    names = adapters.listed(_storage())
    show.as_json(names) if json else print("\n".join(names) or "No adapters.")


@adapter_app.command()
def pull(
    folder: Path,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", envvar="KNOWTREE_ADAPTERS")
    ] = None,
    kb: AnyKb = "",
    json: Json = False,
) -> None:
    """Fetch revisions into a folder, and print the file that `vllm serve --config` takes."""
    from knowtree.cli import show
    from knowtree.library import adapters

    config = adapters.pull(_storage(), names or (), folder.expanduser())
    show.as_json({"config": str(config)}) if json else print(config)


@adapter_app.command()
def compare(
    hours: Annotated[float, typer.Option(min=0, metavar="N", help="How far back.")] = 24,
    kb: AnyKb = "",
    json: Json = False,
) -> None:
    """Show the share of bad replies of each model and revision, for all tenants."""
    from knowtree.cli import show
    from knowtree.store import location, monitoring

    with closing(location.open_database(operator_settings())) as database, database.read() as transaction:
        found = monitoring.revisions(transaction, hours)
    (show.as_json if json else show.revisions)(found)


def _storage() -> "Storage":
    from knowtree.store.location import open_storage

    return open_storage(operator_settings("s3_url"))
