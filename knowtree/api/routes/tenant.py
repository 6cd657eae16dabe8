"""The tenant's own caps, usage and keys. These need an admin's key that opens every knowledge base."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from knowtree.api.access import Administered
from knowtree.api.parameters import PAGE, After, Id, Limit, Name
from knowtree.shared.reports import Page, Usage
from knowtree.shared.tenancy import Key, KeyRole, NewKey, Tenant

router = APIRouter(prefix="/tenant", tags=["tenant"])


class KeyRequest(BaseModel, extra="forbid"):  # a misspelt `kbs` must not give a key to everything
    role: KeyRole
    kbs: Annotated[list[Name], Field(min_length=1, max_length=100)] | None = None
    label: Name | None = None


@router.get("")
def get_tenant(account: Administered) -> Tenant:
    return account.tenant()


@router.get("/usage")
def get_tenant_usage(account: Administered) -> Usage:
    return account.usage()


@router.get("/keys")
def list_keys(account: Administered, after: After = None, limit: Limit = PAGE) -> Page[Key]:
    return Page.of(account.keys(after, limit + 1), limit, lambda key: key.id)


@router.post("/keys", status_code=201)
def create_key(account: Administered, wanted: KeyRequest) -> NewKey:
    """`kbs` limits the key to those knowledge bases. Its secret is in this answer and nowhere else."""
    return account.create_key(wanted.role, wanted.kbs, wanted.label)


@router.delete("/keys/{key}")
def revoke_key(account: Administered, key: Annotated[Id, Path()]) -> Key:
    return account.revoke_key(key)
