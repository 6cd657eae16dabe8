"""A key's access, and its tenant's caps, usage and keys. The tenant's need an admin's key with no limit."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from knowtree.api.access import Administered, Granted
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.shared.reports import Page, Usage
from knowtree.shared.tenancy import Access, Key, KeyRole, NewKey, Tenant

router = APIRouter(tags=["tenant"])


class KeyRequest(BaseModel, extra="forbid"):  # a misspelt `kbs` must not give a key to everything
    role: KeyRole
    kbs: Annotated[list[Name], Field(min_length=1, max_length=100)] | None = None
    label: Name | None = None


@router.get("/access")
async def get_access(grant: Granted) -> Access:
    """What the key that asks may do."""
    return Access(grant.role, grant.kbs)


@router.get("/tenant")
def get_tenant(account: Administered) -> Tenant:
    return account.tenant()


@router.get("/tenant/usage")
def get_tenant_usage(account: Administered) -> Usage:
    return account.usage()


@router.get("/tenant/keys")
def list_keys(account: Administered, after: After = None, limit: Limit = PAGE) -> Page[Key]:
    return Page.of(account.keys(after, limit + 1), limit, lambda key: key.id)


@router.post("/tenant/keys", status_code=201)
def create_key(account: Administered, wanted: KeyRequest) -> NewKey:
    """`kbs` limits the key to those knowledge bases. Its secret is in this answer and nowhere else."""
    return account.create_key(wanted.role, wanted.kbs, wanted.label)


@router.delete("/tenant/keys/{key}")
def revoke_key(account: Administered, key: Annotated[Id, Path()]) -> Key:
    return account.revoke_key(key)
