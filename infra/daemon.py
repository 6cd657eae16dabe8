"""A process that outlives the program that starts it. A file remembers which one it is."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil


class Failed(Exception):
    pass


@dataclass
class Daemon:
    name: str
    folder: Path
    command: Sequence[object] = ()
    is_ready: Callable[["Daemon"], bool] = lambda daemon: True
    environment: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    """More arguments for `Popen`."""
    niceness: int = 0

    @property
    def log(self) -> Path:
        return self.folder / f"{self.name}.log"

    @property
    def process(self) -> psutil.Process | None:
        """None unless the very process that was started is running: its number may have been used again."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            number, born = self._record.read_text().split()
            process = psutil.Process(int(number))
            if abs(process.create_time() - float(born)) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def start(self) -> "Daemon":
        """Unless it is running. It does not wait."""
        if self.process is None:
            if self.log.exists():
                self.log.replace(self.log.with_suffix(".log.1"))
            with self.log.open("wb") as log:
                self._child = subprocess.Popen(
                    list(map(str, self.command)),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env={**os.environ, **self.environment},
                    start_new_session=True,
                    **self.options,
                )
            if self.niceness:
                psutil.Process(self._child.pid).nice(self.niceness)
                with suppress(OSError):  # where Linux shares the CPU among sessions first
                    Path(f"/proc/{self._child.pid}/autogroup").write_text(str(self.niceness))
            self._record.write_text(f"{self._child.pid} {psutil.Process(self._child.pid).create_time()}")
        return self

    def wait(self, seconds: float = 600) -> "Daemon":
        deadline = time.monotonic() + seconds
        while not self.is_ready(self):
            if self.process is None or time.monotonic() > deadline:
                raise Failed(f"{self.name} did not start. {self.log} ends:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.1)
        return self

    def stop(self, number: int = signal.SIGTERM, grace: float = 30) -> None:
        """Ask it, and then kill it."""
        self.kill(number, grace)
        self.kill()
        self._record.unlink(missing_ok=True)

    def kill(self, number: int = signal.SIGKILL, seconds: float = 30) -> None:
        deadline = time.monotonic() + seconds
        with suppress(psutil.NoSuchProcess):
            if process := self.process:
                process.send_signal(number)
        while self.process and time.monotonic() < deadline:
            time.sleep(0.02)

    @property
    def _record(self) -> Path:
        return self.folder / f"{self.name}.pid"
