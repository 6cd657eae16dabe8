"""Requests to a Knowtree server, which ride out its rate limit and its restarts."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import IO, Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from knowtree.library import wire
from knowtree.shared.errors import KnowtreeError, RateLimited, TooLarge, Unavailable
from knowtree.shared.settings import Settings
from knowtree.shared.text import clean, shorten, unwrap

T = TypeVar("T")
Body = IO[bytes] | dict[str, Any] | None
"""A file, or JSON."""

PATIENCE = 60  # seconds for which a server that has answered before is tried again
PAUSE = 0.5
REPLY_SECONDS = 600

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Connection:
    """Every request that Knowtree makes can be repeated without harm."""

    def __init__(self, settings: Settings) -> None:
        url, key = httpx.URL(str(settings.url)), settings.api_key
        self._address = url.copy_with(userinfo=b"", query=None)  # for messages: no secrets
        self._http = httpx.Client(
            base_url=url.copy_with(path=url.path.rstrip("/").removesuffix("/v1") + "/v1"),
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
        )
        self._has_answered = False

    def close(self) -> None:
        self._http.close()

    def text(self, method: str, path: str, body: Body = None, **params: Any) -> str:
        def attempt() -> str:
            with self._exchange(method, path, body, params) as response:
                return response.read().decode()

        return self._patiently(attempt)

    def json(self, kind: type[T], method: str, path: str, body: Body = None, **params: Any) -> T:
        return self._parsed(kind, self.text(method, path, body, **params))

    def download(self, path: str, file: IO[bytes], **params: Any) -> None:
        def attempt() -> None:
            file.seek(0)
            file.truncate()
            with self._exchange("GET", path, None, params) as response:
                file.writelines(response.iter_bytes())

        self._patiently(attempt)

    def follow(
        self, kind: type[T], path: str, is_last: Callable[[T], bool], body: Body = None, **params: Any
    ) -> T:
        """Give each server-sent event to `is_last`, and return the one that it picks."""

        def attempt() -> T | None:
            with self._exchange("POST" if body else "GET", path, body, params) as response:
                lines = (line[5:] for line in _lines(response) if line.startswith("data:"))
                return next(filter(is_last, (self._parsed(kind, line) for line in lines)), None)

        while (last := self._patiently(attempt)) is None:  # the server ends each stream after a while
            time.sleep(PAUSE)
        return last

    def _patiently(self, attempt: Callable[[], T]) -> T:
        deadline = None
        while True:
            try:
                return attempt()
            except RateLimited as error:
                time.sleep(error.wait)
            except Unavailable:
                deadline = deadline or time.monotonic() + PATIENCE
                if not self._has_answered or time.monotonic() > deadline:
                    raise
                time.sleep(PAUSE)

    @contextmanager
    def _exchange(
        self, method: str, path: str, body: Body, params: dict[str, Any]
    ) -> Iterator[httpx.Response]:
        fields, file = (body, None) if isinstance(body, dict) else (None, body)
        if file:
            file.seek(0)
        given = {name: value for name, value in params.items() if value is not None}
        # These take as long as the knowledge base is large, and would only be begun again.
        timeout = httpx.Timeout(
            REPLY_SECONDS, connect=4, read=None if path.endswith(("/backup", "/check")) else REPLY_SECONDS
        )
        request = self._http.build_request(
            method, path, params=given, content=file, json=fields, timeout=timeout
        )
        try:
            with closing(self._http.send(request, stream=True)) as response:
                if not response.is_success:
                    raise self._refusal(response)
                self._has_answered = True
                yield response
        except httpx.HTTPError as error:
            raise Unavailable(
                f"the server at {self._address} (KNOWTREE_URL) does not answer: {error}"
            ) from error

    def _refusal(self, response: httpx.Response) -> KnowtreeError:
        wait = response.headers.get("Retry-After", "")
        try:
            problem = _adapter(wire.Problem).validate_json(response.read())
        except ValidationError:  # a proxy's answer, or another program's
            message = (
                f"{self._address} (KNOWTREE_URL) answered {response.status_code} {response.reason_phrase}"
            )
            kinds = {413: TooLarge} | dict.fromkeys((429, 502, 503, 504), Unavailable)
            return kinds.get(response.status_code, KnowtreeError)(message)
        return wire.decode(problem, int(wait) if wait.isdecimal() else PAUSE)

    def _parsed(self, kind: type[T], text: str) -> T:
        try:
            value: T = _adapter(kind).validate_json(text)
        except ValidationError as error:
            said = shorten(unwrap(clean(text[:200])), 60)
            raise KnowtreeError(f"{self._address} (KNOWTREE_URL) is no Knowtree server: {said!r}") from error
        return value


def _lines(response: httpx.Response) -> Iterator[str]:
    """httpx would also end a line at U+2028 and its like, which JSON leaves as they are."""
    rest = ""
    for text in response.iter_text():
        *whole, rest = (rest + text).split("\n")
        yield from whole
