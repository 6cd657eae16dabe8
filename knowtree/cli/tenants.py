"""`knowtree tenant`: an operator's commands. They work on the database itself, whatever KNOWTREE_URL says."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli.options import AnyKb, Json
from knowtree.cli.running import operator_settings
from knowtree.shared.errors import UsageError
from knowtree.shared.tenancy import Caps, KeyRole

if TYPE_CHECKING:
    from knowtree.library.accounts import Account
    from knowtree.store.database import Database

app = typer.Typer(help="Manage tenants, their caps and their keys.", no_args_is_help=True)
key_app = typer.Typer(help="Make, list and revoke a tenant's API keys.", no_args_is_help=True)
app.add_typer(key_app, name="key")

Name = Annotated[str, typer.Argument(metavar="TENANT")]
Concurrency = Annotated[str | None, typer.Option(metavar="N|none", help="Jobs at once in each queue.")]
Rate = Annotated[str | None, typer.Option(metavar="N|none", help="Requests to the API in any minute.")]
Tokens = Annotated[str | None, typer.Option(metavar="N|none", help="Model tokens in a calendar month (UTC).")]
_RANGES = {
    "concurrency": range(1, 10**6),
    "requests_per_minute": range(1, 10**7),
    "monthly_tokens": range(10**18),
}


@app.command()
def create(
    name: Name,
    concurrency: Concurrency = None,
    requests_per_minute: Rate = None,
    monthly_tokens: Tokens = None,
    kb: AnyKb = "",
    json: Json = False,
) -> None:
    """Make a tenant, and print its first key, an admin's, this once."""
    from knowtree.cli import show
    from knowtree.library import accounts

    caps = Caps(**_caps(concurrency, requests_per_minute, monthly_tokens))
    with _database() as database:
        (show.as_json if json else show.new_key)(accounts.create(database, name, caps))


@app.command("list")
def list_tenants(kb: AnyKb = "", json: Json = False) -> None:
    """List the tenants, with their caps and this month's tokens."""
    from knowtree.cli import show
    from knowtree.library import accounts

    with _database() as database:
        (show.as_json if json else show.tenants)(accounts.listed(database))


@app.command("set")
def set_caps(
    name: Name,
    concurrency: Concurrency = None,
    requests_per_minute: Rate = None,
    monthly_tokens: Tokens = None,
    kb: AnyKb = "",
    json: Json = False,
) -> None:
    """Change the caps that are given, and leave the others."""
    from knowtree.cli import show

    caps = _caps(concurrency, requests_per_minute, monthly_tokens)
    with _account(name) as account:
        tenant = account.set_caps(**caps)
    show.as_json(tenant) if json else show.tenants([tenant])


@app.command()
def usage(name: Name, kb: AnyKb = "", json: Json = False) -> None:
    """Show the tokens and cost of all its knowledge bases."""
    from knowtree.cli import show

    with _account(name) as account:
        (show.as_json if json else show.usage)(account.usage())


@key_app.command("create")
def create_key(
    name: Name,
    role: KeyRole = KeyRole.WRITER,
    kb: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Open only this knowledge base; may be repeated.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="What the key is for.")] = None,
    same_user: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Share reviews and conversations with this key, or with a laptop's `owner`."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Make a key, and print it this once."""
    from knowtree.cli import show

    with _account(name) as account:
        (show.as_json if json else show.new_key)(account.create_key(role, kb or None, label, same_user))


@key_app.command("list")
def list_keys(name: Name, kb: AnyKb = "", json: Json = False) -> None:
    """List a tenant's keys, without their secrets."""
    from knowtree.cli import show

    with _account(name) as account:
        (show.as_json if json else show.keys)(account.keys())


@key_app.command("revoke")
def revoke_key(
    name: Name, id: Annotated[str, typer.Argument(metavar="ID")], kb: AnyKb = "", json: Json = False
) -> None:
    """Refuse a key from its next request on."""
    from knowtree.cli import show

    with _account(name) as account:
        key = account.revoke_key(id)
    show.as_json(key) if json else show.keys([key])


def _caps(*given: str | None) -> dict[str, int | None]:
    caps: dict[str, int | None] = {}
    for (name, allowed), text in zip(_RANGES.items(), given, strict=True):
        if text == "none":
            caps[name] = None
        elif text and text.isdecimal() and int(text) in allowed:
            caps[name] = int(text)
        elif text is not None:
            raise UsageError(f"--{name.replace('_', '-')} takes `none`, or a number from {allowed.start} up")
    return caps


@contextmanager
def _database() -> Iterator["Database"]:
    from knowtree.store.location import open_database

    with closing(open_database(operator_settings())) as database:
        yield database


@contextmanager
def _account(name: str) -> Iterator["Account"]:
    from knowtree.library import accounts

    with _database() as database:
        yield accounts.named(database, name)
