"""Try each service and model that the settings name, and say how to mend what fails."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from difflib import get_close_matches
from functools import partial
from io import BytesIO
from typing import get_args
from uuid import uuid4

from pydantic import BaseModel

from knowtree.models.lineup import Models
from knowtree.prompts import replies
from knowtree.prompts.request import STRING, Request, object_of
from knowtree.shared.errors import BadReply, KnowtreeError, UsageError
from knowtree.shared.operations import Finding
from knowtree.shared.reports import Stage
from knowtree.shared.settings import BUILTIN, Role, Settings
from knowtree.shared.tenancy import Access
from knowtree.store import location, monitoring
from knowtree.store.turns import Scope

UNSERVED_SECONDS = 60
CROWDED = 0.9  # of the database's connections

_OTHER_VARIABLES = ("PASSWORD", "TEACHER_KEY", "REVIEWER_KEY", "ADAPTERS")  # commands' own
_PROBE = Request('Reply with JSON only: {"word": "yes"}', "", object_of(word=STRING), 200)


class _Word(BaseModel):
    word: str


def examine() -> Iterator[Finding]:
    """A failure hides only the checks that could not work without it."""
    yield from (found := settings_findings())
    if not found[0].ok:
        return
    settings = Settings.load()
    if settings.url:
        mend = "Check KNOWTREE_URL, and that KNOWTREE_API_KEY is a key of that server that is not revoked."
        yield _finding("server", partial(_server, settings), mend)
    if not settings.url or settings.database_url:
        yield from _services(settings)
        yield from _models(settings)


def settings_findings() -> list[Finding]:
    return [_finding("settings", _settings, "Correct it; docs/settings.md lists them all."), *_misspelt()]


def _finding(subject: str, check: Callable[[], str], mend: str) -> Finding:
    try:
        return Finding(subject, True, check())
    except KnowtreeError as error:
        return Finding(subject, False, str(error), mend)


def _settings() -> str:
    settings = Settings.load()
    if settings.is_fleet:
        settings.require_fleet()
    if settings.url and not settings.database_url:
        return "a server's client"
    for role in get_args(Role):
        settings.models_for(role)
    return "a fleet's" if settings.is_fleet else f"a laptop's, with its data in {settings.home}"


def _misspelt() -> Iterator[Finding]:
    known = [f"KNOWTREE_{name.upper()}" for name in (*Settings.model_fields, *_OTHER_VARIABLES)]
    for name in sorted(name for name in os.environ if name.startswith("KNOWTREE_") and name not in known):
        meant = get_close_matches(name, known, 1, 0.8)
        yield Finding(
            "settings", False, f"{name} is no setting", f"Write {meant[0]}." if meant else "Unset it."
        )


def _server(settings: Settings) -> str:
    from knowtree.library.connection import Connection

    with closing(Connection(settings)) as server:
        return f"it answers, and takes this key as a {server.json(Access, 'GET', '/access').role}'s"


def _services(settings: Settings) -> Iterator[Finding]:
    folder = "Point KNOWTREE_HOME at a folder on a local disk that you can write to."
    mend = "Start PostgreSQL, and check the host, user and password in KNOWTREE_DATABASE_URL."
    yield (
        database := _finding(
            "database", partial(_database, settings), mend if settings.database_url else folder
        )
    )
    mend = "Check KNOWTREE_S3_URL and the AWS keys, which must be allowed to list, read, write and delete."
    yield _finding("blobs", partial(_blobs, settings), mend if settings.s3_url else folder)
    if settings.is_fleet:
        yield _finding("redis", partial(_redis, settings), "Start Redis, and check KNOWTREE_REDIS_URL.")
    if settings.is_fleet and database.ok:
        yield _finding(
            "connections", partial(_connections, settings), "Raise max_connections, or run fewer workers."
        )
        mend = "Start `knowtree worker` for those queues, or see why its autoscaler does not."
        yield _finding("workers", partial(_workers, settings), mend)


def _database(settings: Settings) -> str:
    with closing(location.open_database(settings)) as database, database.write():
        return f"{database.name} is up to date"


def _connections(settings: Settings) -> str:
    with closing(location.open_database(settings)) as database, database.read() as transaction:
        used, most = monitoring.connections(transaction)
    said = f"{used} of the database's {most} are in use"
    if used > CROWDED * most:
        raise KnowtreeError(said)
    return said


def _blobs(settings: Settings) -> str:
    storage, key = location.open_storage(settings), f"doctor/{uuid4().hex}"
    storage.prepare()
    storage.write(key, BytesIO(key.encode()))
    is_kept = storage.read(key) == key.encode()
    storage.delete([key])
    if not is_kept:
        raise KnowtreeError("a file came back changed")
    return "a file was written, read and deleted"


def _redis(settings: Settings) -> str:
    from knowtree.workers.queues import ping

    ping(settings)
    return "it answers"


def _workers(settings: Settings) -> str:
    spending = [role for role in get_args(Role) if settings.model_for(role) != BUILTIN]
    with closing(location.open_database(settings)) as database, database.read() as transaction:
        unserved = [
            stage
            for stage in Stage
            if monitoring.is_unserved(transaction, stage, Scope(spends=stage in spending), UNSERVED_SECONDS)
        ]
    if unserved:
        raise KnowtreeError(f"jobs have waited for over a minute, and no worker takes {', '.join(unserved)}")
    return "no queue is left waiting"


def _models(settings: Settings) -> Iterator[Finding]:
    roles: tuple[Role, ...] = get_args(Role)
    own = "Let this machine reach huggingface.co once, or name a folder with a copy; see docs/models.md."
    served = (
        "Check KNOWTREE_MODEL_URL, KNOWTREE_MODEL_KEY and that the server has this model."
        " A pool that scales from zero answers only while there is work."
    )
    with closing(Models(settings)) as models:
        yield _finding("embedder", partial(_builtin, models, None), own)
        for role in roles:
            for name in settings.models_for(role):
                check = partial(_builtin, models, role) if name == BUILTIN else partial(_chat, models, name)
                yield _finding(f"{role} model {name}", check, own if name == BUILTIN else served)


def _builtin(models: Models, role: Role | None) -> str:
    if role == "answer":
        models.reranker.load()
        models.reader.load()
    else:
        models.warm_up([Stage(role) if role else Stage.EMBED])
    return "it loads"


def _chat(models: Models, name: str) -> str:
    reply = models.client().complete(name, _PROBE, 0, seconds=60)
    try:
        replies.read(reply.text, _Word)
    except BadReply as error:
        raise UsageError(f"it answers, but not with the JSON that was asked for ({error})") from error
    return f"it answered in {reply.seconds:.1f} s"
