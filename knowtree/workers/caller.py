"""Ask a chat model on a job's behalf, through the reply cache, and record what it cost."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from knowtree.models.roles import RETRY_TEMPERATURE, T
from knowtree.prompts import replies
from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared import metrics
from knowtree.shared.errors import (
    BadReply,
    ModelBusy,
    ModelError,
    ModelTimeout,
    ModelUnavailable,
    StoreError,
    TooLong,
)
from knowtree.shared.reports import ANSWER, Outcome, Spender, Stage
from knowtree.shared.settings import Role
from knowtree.shared.text import digest
from knowtree.store import calls, erasures, jobs, tenants
from knowtree.store.calls import Call, Trace
from knowtree.store.jobs import Job
from knowtree.workers.context import Context, NotYet

if TYPE_CHECKING:
    from knowtree.models.chat import Reply

FLEET_PAUSE = 1  # seconds, after a pool has turned a call away without saying for how long


@dataclass
class Caller:
    context: Context
    job: Job
    role: Role
    nodes: Sequence[str] = ()
    """The keys of those that its prompts may show."""
    used: list[int] = field(default_factory=list)
    """The ids of the calls whose replies it has handed on."""
    _has_progressed: bool = False

    def __call__(self, request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T:
        key = digest(self._model, request.instructions, request.content, request.schema)
        with self.context.database.read() as transaction:
            hit = calls.cached(transaction, self.job.tenant_id, key)
            salt = tenants.salt(transaction, self.job.tenant_id)
        if hit:
            with suppress(BadReply, StoreError):  # checks can tighten, and a blob can be lost: then ask again
                trace = self.context.blobs(self.job.tenant_id).load(hit[1], Trace)
                result = accept(replies.read(trace.reply, shape)[0])
                self.used.append(hit[0])
                metrics.CACHED_REPLIES.labels(self.job.stage, self._model).inc()
                return result
        try:
            result = self._ask(key, salt, request, shape, accept)
        except ModelError as error:
            error.after_progress = self._has_progressed
            raise
        self._has_progressed = True
        return result

    def _ask(
        self, key: str, salt: str | None, request: Request, shape: type[Shape], accept: Callable[[Shape], T]
    ) -> T:
        reply = self._complete(request, salt)
        record = partial(self._record, key, Trace(request.text, reply.text))
        return accepted(
            self.context, self.job.kb_id, self.role, self.job.document, reply, shape, accept, record
        )

    @property
    def _model(self) -> str:
        return self.context.models.identity(self.role, self.job.document)

    def _complete(self, request: Request, salt: str | None) -> "Reply":
        settings, client = self.context.settings, self.context.models.client()
        temperature = 0 if self.job.attempts == 1 else RETRY_TEMPERATURE
        try:
            with self.context.slots:
                self.context.throttle.wait_for_model()
                return client.complete(
                    settings.model_for(self.role, self.job.document), request, temperature, salt
                )
        except ModelError as error:
            if isinstance(error, ModelBusy) and not isinstance(error, ModelTimeout):
                if pause := error.wait or (FLEET_PAUSE if settings.is_fleet else 0):
                    self.context.throttle.pause_model(pause)
            # Behind a proxy, a pool that is cold answers with errors that look like a job's own.
            elif settings.is_fleet and not isinstance(error, BadReply) and not client.probe():
                raise ModelUnavailable(str(error)) from error
            raise

    def _record(self, key: str, said: Trace, spent: Call) -> None:
        context, job = self.context, self.job
        seen, wanted = job.erasures, True
        while wanted:
            trace = context.blobs(job.tenant_id).save(said)
            with context.database.write() as transaction:
                before, seen = seen, erasures.hold(transaction, job.tenant_id)
                if seen == before:
                    made = replace(spent, version_id=job.version_id, key=key, trace=trace, nodes=self.nodes)
                    self.used.append(calls.add(transaction, job.tenant_id, made))
                    return
                # What it showed the model may just have been purged. The tokens were spent all the same.
                if not (wanted := jobs.is_held(transaction, job)):
                    calls.add(transaction, job.tenant_id, spent)
        raise NotYet


def accepted(
    context: Context,
    kb_id: int,
    role: Role,
    document: str | None,
    reply: "Reply",
    shape: type[Shape],
    accept: Callable[[Shape], T],
    record: Callable[[Call], None],
) -> T:
    """Read a reply. However that turns out, it is counted, and `record` is given what it cost."""
    outcome = Outcome.INVALID
    try:
        if reply.cut_off:
            raise TooLong("the prompt or the reply did not fit the model's context")
        value, repaired = replies.read(reply.text, shape)
        outcome = Outcome.UNSUPPORTED
        result = accept(value)
        outcome = Outcome.REPAIRED if repaired else Outcome.VALID
    except TooLong:
        outcome = Outcome.TRUNCATED
        raise
    finally:
        stage: Spender = ANSWER if role == ANSWER else Stage(role)
        labels, tokens = (
            (stage, context.models.identity(role, document)),
            (reply.prompt_tokens, reply.output_tokens),
        )
        cost = context.settings.cost(role, *tokens, document)
        metrics.REPLIES.labels(*labels, metrics.OUTCOMES[outcome]).inc()
        metrics.TOKENS.labels(*labels, "prompt").inc(reply.prompt_tokens)
        metrics.TOKENS.labels(*labels, "output").inc(reply.output_tokens)
        metrics.COST.labels(*labels).inc(cost)
        metrics.CALL_SECONDS.labels(*labels).observe(reply.seconds)
        record(Call(kb_id, None, *labels, "", outcome, "", *tokens, reply.seconds, cost))
    return result
