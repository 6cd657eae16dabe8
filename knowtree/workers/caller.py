"""Ask a chat model on a job's behalf, through the reply cache, and record what it cost."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from knowtree.models.roles import T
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
from knowtree.shared.reports import Outcome
from knowtree.shared.settings import Role
from knowtree.shared.text import digest
from knowtree.store import calls, erasures, jobs, tenants
from knowtree.store.calls import Call, Trace
from knowtree.store.jobs import Job
from knowtree.workers.context import Context, NotYet

if TYPE_CHECKING:
    from knowtree.models.chat import Reply

FLEET_PAUSE = 1  # seconds, after a pool has turned a call away without saying for how long
RETRY_TEMPERATURE = 0.4  # at zero, a second attempt would repeat the first one's mistake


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
        reply, outcome = self._complete(request, salt), Outcome.INVALID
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
            self._record(key, request, reply, outcome)
        return result

    @property
    def _model(self) -> str:
        return self.context.models.identity(self.role)

    def _complete(self, request: Request, salt: str | None) -> "Reply":
        settings, client = self.context.settings, self.context.models.client()
        temperature = 0 if self.job.attempts == 1 else RETRY_TEMPERATURE
        self.context.throttle.wait_for_model()
        try:
            return client.complete(settings.model_for(self.role), request, temperature, salt)
        except ModelError as error:
            if isinstance(error, ModelBusy) and not isinstance(error, ModelTimeout):
                if pause := error.wait or (FLEET_PAUSE if settings.is_fleet else 0):
                    self.context.throttle.pause_model(pause)
            # Behind a proxy, a pool that is cold answers with errors that look like a job's own.
            elif settings.is_fleet and not isinstance(error, BadReply) and not client.probe():
                raise ModelUnavailable(str(error)) from error
            raise

    def _record(self, key: str, request: Request, reply: "Reply", outcome: Outcome) -> None:
        context, job, labels = self.context, self.job, (self.job.stage, self._model)
        tokens = (reply.prompt_tokens, reply.output_tokens)
        cost = context.settings.cost(self.role, *tokens)
        metrics.REPLIES.labels(*labels, metrics.OUTCOMES[outcome]).inc()
        metrics.TOKENS.labels(*labels, "prompt").inc(reply.prompt_tokens)
        metrics.TOKENS.labels(*labels, "output").inc(reply.output_tokens)
        metrics.COST.labels(*labels).inc(cost)
        metrics.CALL_SECONDS.labels(*labels).observe(reply.seconds)

        spent = Call(job.kb_id, None, *labels, "", outcome, "", *tokens, reply.seconds, cost)
        seen, wanted = job.erasures, True
        while wanted:
            trace = context.blobs(job.tenant_id).save(Trace(request.text, reply.text))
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
