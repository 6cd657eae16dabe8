"""All tenants' knowledge bases, as a server holds them."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress

from knowtree.library.accounts import Account
from knowtree.library.direct import Direct
from knowtree.library.views import Views
from knowtree.shared import metrics
from knowtree.shared.errors import BadKey, KnowtreeError, NotFound, RateLimited, Unavailable, UsageError
from knowtree.shared.reports import Page, Summary
from knowtree.shared.settings import Settings
from knowtree.shared.tenancy import Grant, KeyRole
from knowtree.store import backlog, bases, keys, tenants
from knowtree.store.backlog import Pile
from knowtree.workers.background import Background
from knowtree.workers.context import Context
from knowtree.workers.queues import Queues

log = logging.getLogger(__name__)


class Service:
    """Safe to share between threads. A fleet's workers do its jobs; on a laptop it does them itself."""

    def __init__(self, settings: Settings, *, loopback: bool) -> None:
        """`loopback` says that only this machine can reach the server."""
        if settings.is_fleet:
            settings.require_fleet()
        self._context = Context(settings)
        self._context.storage.prepare()
        metrics.start_at_zero(self._context.chat_models())
        self._owner: int | None = None
        if settings.database_url is None:
            with self._context.database.write() as transaction:
                owner = tenants.create_local(transaction)
                if not (loopback or keys.exist(transaction)):
                    raise UsageError(
                        "beyond loopback a server needs keys;"
                        f" `knowtree tenant key create {tenants.LOCAL}` makes one for this machine's data"
                    )
            self._owner = owner if loopback else None
        self._workers = Queues(self._context) if settings.is_fleet else Background(self._context)
        self._views = Views(self._context.database)

    def close(self) -> None:
        self._workers.close()
        self._context.close()

    def needs_key(self) -> bool:
        """Only a laptop, on loopback and before any key has been made, serves a request that has none."""
        with self._context.database.read() as transaction:
            return self._owner is None or keys.exist(transaction)

    def grant(self, api_key: str | None) -> Grant:
        if api_key is None:
            if self._owner is None or self.needs_key():
                raise BadKey(
                    "an API key is needed: set KNOWTREE_API_KEY, or send `Authorization: Bearer KEY`"
                )
            return Grant(self._owner, KeyRole.ADMIN)
        with self._context.database.read() as transaction:
            grant = keys.grant(transaction, api_key)
        with suppress(Unavailable):  # losing Redis must not stop uploads
            if wait := self._context.throttle.take(f"tenant-{grant.tenant_id}", grant.requests_per_minute):
                cap = f"{grant.requests_per_minute:,} requests a minute"
                raise RateLimited(f"the cap of {cap} is reached; try again in {math.ceil(wait)} s", wait)
        return grant

    def base(self, grant: Grant, name: str, role: KeyRole, *, create: bool = False) -> Direct:
        """The one way to a knowledge base: its tenant comes from the key, and never from the request."""
        grant.require(role, name)
        with self._context.database.read() as transaction:
            base = bases.find(transaction, grant.tenant_id, name)
        if base is None:
            if not create:
                raise NotFound(f"no knowledge base is called {name}")
            with self._context.database.write() as transaction:
                base = bases.create(transaction, grant.tenant_id, name)
        return Direct(self._context, base, self._views, self._workers.wake, grant.user)

    def summaries(self, grant: Grant, after: str | None, limit: int) -> Page[Summary]:
        with self._context.database.read() as transaction:
            found = bases.listed(transaction, grant.tenant_id, grant.kbs, after or "", limit + 1)
        page = Page.of(found, limit, lambda base: base.name)
        return Page(
            tuple(Direct(self._context, base, self._views).summary() for base in page.items), page.next
        )

    def account(self, grant: Grant) -> Account:
        grant.require(KeyRole.ADMIN, None)
        return Account(self._context.database, grant.tenant_id)

    def piles(self) -> list[Pile]:
        with self._context.database.read() as transaction:
            return backlog.piles(transaction, self._context.chat_models().keys())

    def health(self) -> dict[str, bool]:
        """Redis is left out: without it uploads are still safe, and reads still right."""
        return {
            "database": _works(self._context.database.ping),
            "blobs": _works(self._context.storage.prepare),
        }


def _works(probe: Callable[[], None]) -> bool:
    try:
        probe()
    except KnowtreeError as error:
        log.warning("not ready", extra={"error": str(error)})
        return False
    return True
