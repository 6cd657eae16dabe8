"""Tenants and their keys, as an operator or a tenant's admin manages them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from knowtree.library.sources import checked_name
from knowtree.shared.errors import UsageError
from knowtree.shared.reports import Usage
from knowtree.shared.tenancy import Caps, Key, KeyRole, NewKey, Tenant
from knowtree.store import keys, tenants, usage
from knowtree.store.database import Database


@dataclass(frozen=True)
class Account:
    """One tenant."""

    database: Database
    tenant_id: int

    def tenant(self) -> Tenant:
        with self.database.read() as transaction:
            return tenants.get(transaction, self.tenant_id)

    def usage(self) -> Usage:
        with self.database.read() as transaction:
            return usage.of_tenant(transaction, self.tenant_id)

    def set_caps(self, **changes: int | None) -> Tenant:
        with self.database.write() as transaction:
            caps = tenants.get(transaction, self.tenant_id).caps
            tenants.set_caps(transaction, self.tenant_id, replace(caps, **changes))
        return self.tenant()

    def keys(self, after: str | None = None, limit: int | None = None) -> list[Key]:
        with self.database.read() as transaction:
            return keys.listed(transaction, self.tenant_id, after or "", limit)

    def create_key(
        self,
        role: KeyRole,
        kbs: Sequence[str] | None = None,
        label: str | None = None,
        user: str | None = None,
    ) -> NewKey:
        """`kbs` names the only knowledge bases that it opens. They need not exist yet."""
        for name in kbs or ():
            checked_name(name, "a knowledge base's name")
        label = checked_name(label, "a key's label") if label else ""
        with self.database.write() as transaction:
            return keys.create(transaction, self.tenant_id, role, kbs, label, user)

    def revoke_key(self, id: str) -> Key:
        with self.database.write() as transaction:
            return keys.revoke(transaction, self.tenant_id, id)


def create(database: Database, name: str, caps: Caps) -> NewKey:
    """A tenant, and its first key: an admin's."""
    if checked_name(name, "a tenant's name") == tenants.LOCAL:
        raise UsageError(f"{name} is the name of a laptop's own tenant; choose another")
    with database.write() as transaction:
        return keys.create(transaction, tenants.create(transaction, name, caps), KeyRole.ADMIN, None, "")


def named(database: Database, name: str) -> Account:
    with database.read() as transaction:
        return Account(database, tenants.resolve(transaction, checked_name(name, "a tenant's name")))


def listed(database: Database) -> list[Tenant]:
    with database.read() as transaction:
        return tenants.listed(transaction)
