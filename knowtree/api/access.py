"""Who is asking, and the knowledge base that they may have. Every route under /v1 depends on one of these."""

from collections.abc import Callable
from ipaddress import ip_address
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from knowtree.api.parameters import Name
from knowtree.library.accounts import Account
from knowtree.library.direct import Direct
from knowtree.library.service import Service
from knowtree.shared.errors import Forbidden
from knowtree.shared.tenancy import Grant, KeyRole

_bearer = HTTPBearer(auto_error=False, description="An API key, from `knowtree tenant create`.")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def _grant(
    request: Request,
    service: TheService,
    key: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> Grant:
    grant = service.grant(key.credentials if key else None)
    if key is None and not _is_own(request):
        raise Forbidden("without a key, this server answers only to its own loopback address")
    request.state.tenant = grant.tenant_id
    return grant


def _is_own(request: Request) -> bool:
    """With no key to stop it, any web page that the user opens could send requests here.

    A page's scripts give its Origin, its pictures and links give Sec-Fetch-Site, and a name that has been
    pointed at this machine shows in Host.
    """
    own, headers = f"{request.url.scheme}://{request.url.netloc}", request.headers
    return (
        is_loopback(request.url.hostname)
        and headers.get("origin", own) == own
        and headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    )


Granted = Annotated[Grant, Depends(_grant)]


def _base(role: KeyRole, *, create: bool = False) -> Callable[..., Direct]:
    def opened(
        kb: Annotated[Name, Path(examples=["default"])], grant: Granted, service: TheService
    ) -> Direct:
        return service.base(grant, kb, role, create=create)

    return opened


async def _account(grant: Granted, service: TheService) -> Account:
    return service.account(grant)


Readable = Annotated[Direct, Depends(_base(KeyRole.READER))]
Writable = Annotated[Direct, Depends(_base(KeyRole.WRITER))]
Created = Annotated[Direct, Depends(_base(KeyRole.WRITER, create=True))]
Restorable = Annotated[Direct, Depends(_base(KeyRole.ADMIN, create=True))]
Administered = Annotated[Account, Depends(_account)]
