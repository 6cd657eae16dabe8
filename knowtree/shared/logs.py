"""A server's log: one JSON object a line, on stderr."""

import logging

from pythonjsonlogger.json import JsonFormatter

_CHATTY = ("alembic", "botocore", "celery", "httpx", "faiss", "kombu", "sentence_transformers", "uvicorn")


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "process", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
        )
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _CHATTY:
        logging.getLogger(name).setLevel(logging.WARNING)
