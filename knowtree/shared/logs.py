"""A server's log: one JSON object a line, on stderr."""

import logging

from pythonjsonlogger.json import JsonFormatter


def start(*, quiet: bool = False) -> None:
    """`quiet` keeps to warnings, for a person who is watching."""
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "process", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("knowtree").setLevel(logging.WARNING if quiet else logging.INFO)
