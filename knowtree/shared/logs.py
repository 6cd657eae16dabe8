"""A server's log: one JSON object a line, on stderr."""

import logging

from pythonjsonlogger.json import JsonFormatter


def start() -> None:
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
    logging.getLogger("knowtree").setLevel(logging.INFO)
