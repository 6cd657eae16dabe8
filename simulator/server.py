"""The HTTP side: latency, slots and faults."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Semaphore, Thread
from typing import Any, Self

from knowtree.shared.text import count_tokens
from simulator.replies import reply_to

_SPOILED: dict[str, Callable[[str], str]] = {
    "garbage": lambda reply: "zxq ### ]]",
    "refusal": lambda reply: "I'm sorry, but I can't help with that.",
    "fenced": lambda reply: f"Here you are:\n```json\n{reply}\n```\nAnything else?",
    "reasoning": lambda reply: f'<think>It might be {{"topics": []}}, but no.</think>\n{reply}',
    "latex": lambda reply: reply.replace("\\\\", "\\"),
    "cut-off": lambda reply: reply[: len(reply) // 2],
    "silently-cut": lambda reply: reply[: len(reply) // 2],
    "empty": lambda reply: "",
}
_ERRORS = {
    "401": (401, "Invalid API key"),
    "404": (404, "The model does not exist."),
    "429": (429, "Rate limit reached"),
    "500": (500, "Internal error"),
    "503": (503, "The queue is full"),
    "too-long": (400, "This model's maximum context length is 2048 tokens."),
}
FAULTS = (*_SPOILED, *_ERRORS, "hang", "trickle", "hang-up")


@dataclass
class Exchange:
    kind: str
    prompt: str
    body: dict[str, Any]
    authorization: str | None
    reply: str
    fault: str | None = None
    started: float = 0.0
    ended: float = 0.0


Fault = str | tuple[int, dict[str, str], str] | None
"""One of `FAULTS`; or a status, headers and a body to send as they are; or None for a good reply."""


def saying(**reply: object) -> Fault:
    """A fault that gives this JSON as the model's reply."""
    choice = {"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}
    return (
        200,
        {},
        json.dumps({"choices": [choice], "usage": {"prompt_tokens": 500, "completion_tokens": 20}}),
    )


class Simulator:
    """Listens on loopback while it is used as a context manager. `fault` may be changed at any time."""

    def __init__(self, latency: float = 0.0, slots: int = 32, port: int = 0) -> None:
        self.latency = latency
        self.fault: Callable[[Exchange], Fault] = lambda exchange: None
        self.health = 200
        """The status of `GET /models`."""
        self.reword = False
        """Put each question's words in a new order, as a real model never quite repeats itself."""
        self.exchanges: list[Exchange] = []
        self.slots = Semaphore(slots)
        self.closing = Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.simulator = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def prompts(self, kind: str) -> list[str]:
        return [exchange.prompt for exchange in self.exchanges if exchange.kind == kind]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    simulator: Simulator

    def handle_error(self, request: Any, client_address: Any) -> None:
        with suppress(ConnectionError):  # clients give up, and are killed
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self._send(self.server.simulator.health, {}, json.dumps({"data": [{"id": "simulated"}]}))

    def do_POST(self) -> None:
        simulator = self.server.simulator
        sent = self.rfile.read(length := int(self.headers["Content-Length"]))
        if len(sent) < length:
            raise ConnectionResetError
        body = json.loads(sent)
        prompt = body["messages"][-1]["content"]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        kind, reply = reply_to(prompt, set(schema.get("properties", ())), simulator.reword)
        exchange = Exchange(kind, prompt, body, self.headers["Authorization"], reply)
        fault = simulator.fault(exchange)
        exchange.fault = None if fault is None else str(fault)
        simulator.exchanges.append(exchange)

        if isinstance(fault, tuple):
            self._send(*fault)
        elif fault in _ERRORS:
            self._send(_ERRORS[fault][0], {}, json.dumps({"error": {"message": _ERRORS[fault][1]}}))
        elif fault in ("hang", "trickle", "hang-up"):
            self._stall(fault)
        else:
            with simulator.slots:
                exchange.started = time.monotonic()
                time.sleep(simulator.latency)
                exchange.ended = time.monotonic()
            reply = _SPOILED[fault](reply) if fault else reply
            choice = {
                "message": {"content": reply},
                "finish_reason": "length" if fault == "cut-off" else "stop",
            }
            usage = {"prompt_tokens": count_tokens(prompt), "completion_tokens": count_tokens(reply)}
            self._send(200, {}, json.dumps({"choices": [choice], "usage": usage}))

    def _stall(self, fault: str) -> None:
        self.close_connection = True
        if fault == "trickle":
            self.send_response(200)
            self.end_headers()
        while fault != "hang-up" and not self.server.simulator.closing.wait(0.05):
            if fault == "trickle":
                self.wfile.write(b" ")

    def _send(self, status: int, headers: dict[str, str], text: str) -> None:
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": str(len(text.encode())),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())
