"""A client for any OpenAI-compatible server. It makes one attempt; retries live in the job table."""

import json
import re
import time
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from knowtree.prompts.request import Request
from knowtree.shared.errors import BadReply, ModelBusy, ModelError, ModelTimeout, ModelUnavailable, TooLong
from knowtree.shared.settings import Settings
from knowtree.shared.text import clean, count_words, shorten, unwrap

CONNECT_SECONDS = 4
MAX_WAIT_SECONDS = 300  # a server that asks for a longer pause has run out of quota
MAX_REPLY_BYTES = 4 * 2**20

# Fields that some servers refuse, and the words by which they say so. The prompt stands without them.
_OPTIONAL = {
    "response_format": re.compile(r"response_format|json_schema|structured output|response_schema", re.I),
    "max_tokens": re.compile(r"max_(completion_|output_?)?tokens", re.I),
    "temperature": re.compile(r"temperature", re.I),
    # vLLM echoes a bad request whole, so the mere word must not cost a tenant its salt.
    "cache_salt": re.compile(r"(unknown|unrecognized|unsupported|unexpected)[\w ]*\W{1,4}cache_salt", re.I),
}
_OVERFLOW = re.compile(
    r"context (length|size|window)|too (long|large)|too many tokens|maximum number of tokens", re.I
)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')  # Gemini sends no Retry-After


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool
    prompt_tokens: int
    output_tokens: int
    seconds: float


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatClient:
    """Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        url = httpx.URL(str(settings.model_url))
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        key = settings.model_key
        self._address = url.copy_with(path=path, userinfo=b"", query=None)  # for messages: no secrets
        self._url = url.copy_with(path=f"{path}/chat/completions")
        self._probe_url = url.copy_with(path=f"{path}/models")
        self._secret = key.get_secret_value() if key else None
        self._deadline = settings.model_timeout
        # A Kubernetes service balances connections: a kept one would never reach a pool's new replica.
        kept = 0 if settings.is_fleet and url.scheme == "http" else settings.model_concurrency
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {self._secret}"} if key else {},
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=kept),
        )
        self._refused: set[tuple[str, str]] = set()
        self._served = 0
        self._served_when_turned_away: dict[int, int] = {}

    def close(self) -> None:
        self._http.close()

    def probe(self) -> bool:
        """Whether the server is in order. Raises `ModelUnavailable` if nothing answers at the address."""
        try:
            return not self._http.get(self._probe_url, timeout=CONNECT_SECONDS).is_server_error
        except httpx.HTTPError as error:
            raise self._down(error) from error

    def complete(
        self,
        model: str,
        request: Request,
        temperature: float,
        salt: str | None = None,
        seconds: float | None = None,
    ) -> Reply:
        """Requests with different salts share nothing in vLLM's prefix cache."""
        body: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "user", "content": request.text}],
            "temperature": temperature,
            "max_tokens": request.max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            },
            **({"cache_salt": salt} if salt else {}),
        }
        body = {field: value for field, value in body.items() if (model, field) not in self._refused}
        while True:
            started = time.monotonic()
            response, text = self._post(body, request, min(self._deadline, seconds or self._deadline))
            if response.is_success:
                break
            del body[self._field_to_drop(response, text, body, request)]
        self._served += 1
        self._served_when_turned_away.pop(hash(request.text), None)
        return _reply(text, request, time.monotonic() - started)

    def _post(self, body: dict[str, Any], request: Request, seconds: float) -> tuple[httpx.Response, str]:
        deadline, timeout = time.monotonic() + seconds, httpx.Timeout(seconds, connect=CONNECT_SECONDS)
        content = bytearray()
        try:
            with self._http.stream("POST", self._url, json=body, timeout=timeout) as response:
                for part in response.iter_bytes():
                    content += part
                    if time.monotonic() > deadline:  # a trickle never trips the read timeout
                        raise httpx.ReadTimeout("deadline")
                    if len(content) > MAX_REPLY_BYTES:
                        raise BadReply(f"the reply is larger than {MAX_REPLY_BYTES // 2**20} MB")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise self._down(error) from error
        except httpx.TimeoutException as error:
            message = f"no reply within {self._deadline:g} s (KNOWTREE_MODEL_TIMEOUT)"
            raise ModelTimeout(message, serving=self._serves_others(request)) from error
        except httpx.HTTPError as error:
            raise ModelError(f"the connection to the model server broke: {error}") from error
        return response, content.decode(errors="replace")

    def _field_to_drop(
        self, response: httpx.Response, text: str, body: dict[str, Any], request: Request
    ) -> str:
        """The field without which a refused request may pass. If there is none, raise the refusal."""
        status = response.status_code
        said = unwrap(clean(text[:2000].replace(self._secret, "…") if self._secret else text[:2000]))
        message = f"the model server answered {status}: {shorten(said, 200)}"
        if status in (401, 402, 403) or (status == 400 and re.search("API.key", said, re.I)):
            raise ModelUnavailable(f"{message}; check KNOWTREE_MODEL_KEY")
        if status in (404, 405) or response.is_redirect:
            raise ModelUnavailable(
                f"{message}; check KNOWTREE_MODEL_URL and the model name {body['model']!r}"
            )
        if status in (429, 503):
            wait = _asked_wait(response, text)
            if wait is not None and wait > MAX_WAIT_SECONDS:
                raise ModelUnavailable(f"{message}; it asks for a pause of {wait / 60:.0f} minutes")
            raise ModelBusy(message, serving=self._serves_others(request), wait=wait)
        if status == 413 or _OVERFLOW.search(said):
            if "max_tokens" in body:  # without it, a server uses whatever room the prompt leaves
                return "max_tokens"
            raise TooLong(message)
        for field, complaint in _OPTIONAL.items():
            if status in (400, 422) and field in body and complaint.search(said):
                self._refused.add((body["model"], field))
                return field
        raise ModelError(message)

    def _serves_others(self, request: Request) -> bool:
        """Whether any call has got through since this request was last turned away."""
        identity = hash(request.text)
        serving = self._served > self._served_when_turned_away.get(identity, 0)
        self._served_when_turned_away[identity] = self._served
        return serving

    def _down(self, error: httpx.HTTPError) -> ModelUnavailable:
        return ModelUnavailable(f"the model server at {self._address} does not answer ({error})")


def _asked_wait(response: httpx.Response, text: str) -> float | None:
    if re.search(r'"quotaId":\s*"[^"]*PerDay|insufficient_quota', text):
        return 86_400
    if found := re.fullmatch(
        r"(\d+(?:\.\d+)?)", response.headers.get("Retry-After", "")
    ) or _RETRY_DELAY.search(text):
        return float(found[1])
    return None


def _reply(text: str, request: Request, seconds: float) -> Reply:
    try:
        completion = _Completion.model_validate(json.loads(text))
    except (ValidationError, ValueError, RecursionError) as error:
        raise ModelError(f"the server's answer is no chat completion: {shorten(text, 80)!r}") from error
    choice, usage = completion.choices[0], completion.usage or _Usage()
    prompt_tokens = usage.prompt_tokens or 0
    # Gemini bills thinking as output, but counts it only in the total.
    output_tokens = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - prompt_tokens)
    # Ollama silently drops the start of a prompt that is too long. No tokenizer needs fewer tokens than this.
    prompt_cut = 1000 <= prompt_tokens < 0.8 * count_words(request.text)
    content = choice.message.content or choice.message.refusal or ""
    return Reply(
        content, choice.finish_reason == "length" or prompt_cut, prompt_tokens, output_tokens, seconds
    )
