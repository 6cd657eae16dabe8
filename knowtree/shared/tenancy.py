"""Tenants, their caps and their API keys."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from knowtree.shared.errors import Forbidden


class KeyRole(StrEnum):
    """Each may do all that the one before it may."""

    READER = "reader"
    WRITER = "writer"
    ADMIN = "admin"


@dataclass(frozen=True)
class Caps:
    """None is no cap."""

    concurrency: int | None = None
    """Jobs that run at once in each queue."""
    requests_per_minute: int | None = None
    monthly_tokens: int | None = None


@dataclass(frozen=True)
class Tenant:
    name: str
    caps: Caps
    tokens_this_month: int


@dataclass(frozen=True)
class Key:
    """All that is known of an API key, whose secret is not kept."""

    id: str
    label: str
    role: KeyRole
    kbs: tuple[str, ...] | None
    """The only knowledge bases that it opens. None is all of its tenant's."""
    created_at: datetime
    revoked: bool


@dataclass(frozen=True)
class NewKey(Key):
    api_key: str
    """Shown this once."""


@dataclass(frozen=True)
class Access:
    """What a key may do, as it is told itself."""

    role: KeyRole
    kbs: tuple[str, ...] | None


@dataclass(frozen=True)
class Grant:
    """What a request may do."""

    tenant_id: int
    role: KeyRole
    kbs: tuple[str, ...] | None = None
    requests_per_minute: int | None = None
    user: str = ""
    """To whom conversations and reviews belong: the id of their first key, or empty for a laptop's owner."""

    def require(self, role: KeyRole, kb: str | None) -> None:
        """`kb` is None for what concerns the whole tenant. Whether it exists makes no difference."""
        if self.kbs is not None and kb not in self.kbs:
            raise Forbidden(f"this key opens only these knowledge bases: {', '.join(self.kbs)}")
        if list(KeyRole).index(self.role) < list(KeyRole).index(role):
            raise Forbidden(f"this needs the role {role}, and the key has the role {self.role}")
