"""Run parsers in a process of their own, so that a file that hangs or crashes one costs only that file."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar

from knowtree.documents import limits
from knowtree.shared.errors import BadDocument, KnowtreeError, TooLarge

T = TypeVar("T")

IDLE_SECONDS = 60  # after which a process gives its memory back
_TIMED_OUT = 1  # the watchdog's exit status
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from knowtree.documents.isolation import serve; serve()"

_idle: "SimpleQueue[subprocess.Popen[bytes]]" = SimpleQueue()


def run(function: Callable[..., T], *arguments: object) -> T:
    """Safe to call from several threads. Processes are used again, since their libraries are slow to load."""
    child = _started(pickle.dumps((function, arguments, limits.MAX_SECONDS)))
    assert child.stdout is not None
    try:
        while (reply := pickle.load(child.stdout)) is None:
            limits.extend_time()
    except (EOFError, pickle.UnpicklingError):
        raise _cause_of_death(_stop(child, patience=5)) from None
    except BaseException:
        _stop(child)
        raise
    _idle.put(child)
    if isinstance(reply, Exception):
        raise reply
    result: T = reply
    return result


def serve() -> None:
    """The other side. It ends when its parent has."""
    replies, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # libraries print

    def wind(seconds: float) -> None:
        # The watchdog is a thread in C, which fires even while a library holds the interpreter.
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)

    def go_on() -> None:
        wind(seconds)
        _send(replies, None)

    limits.on_slow_page.append(go_on)
    while True:
        wind(IDLE_SECONDS)
        try:
            function, arguments, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        go_on()
        try:
            _send(replies, function(*arguments))
        except BadDocument as error:
            _send(replies, error)
        except Exception as error:  # a library has met what it cannot make sense of
            _send(
                replies,
                BadDocument(f"it is damaged, or of a kind that cannot be read ({type(error).__name__})"),
            )


def _send(replies: IO[bytes], reply: Any) -> None:
    try:
        pickle.dump(reply, replies)
        replies.flush()
    except BrokenPipeError:
        os._exit(0)


def _started(request: bytes) -> "subprocess.Popen[bytes]":
    """A process that has taken the request up. An idle one may have ended meanwhile."""
    while True:
        try:
            child, fresh = _idle.get_nowait(), False
        except Empty:
            # In a session of its own, it is not stopped by a signal that asks its parent to finish and stop.
            pipe, command = subprocess.PIPE, [sys.executable, "-c", _SERVE, *sys.path]
            child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
            )
            fresh = True
        assert child.stdin is not None and child.stdout is not None
        with suppress(OSError, EOFError):
            child.stdin.write(request)
            child.stdin.flush()
            pickle.load(child.stdout)
            return child
        status = _stop(child)
        if fresh:
            raise KnowtreeError(f"the parser's process did not start (status {status})")


def _stop(child: "subprocess.Popen[bytes]", patience: float = 0) -> int:
    with suppress(subprocess.TimeoutExpired):
        child.wait(patience)
    with suppress(OSError), child:
        child.kill()
    return child.wait()


def _cause_of_death(status: int) -> KnowtreeError:
    if status == _TIMED_OUT:
        return TooLarge(f"it takes more than {limits.MAX_SECONDS:g} seconds to read")
    if -status in (
        signal.SIGTERM,
        getattr(signal, "SIGKILL", None),
    ):  # not the file's doing, so worth another try
        return KnowtreeError("the parser's process was killed; the machine may be short of memory")
    return BadDocument("it is damaged in a way that crashes the parser")


@atexit.register
def _stop_all() -> None:
    while not _idle.empty():
        _stop(_idle.get())
