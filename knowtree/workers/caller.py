"""Ask a chat model on a job's behalf, through the reply cache, and record what it cost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from knowtree.models.roles import T
from knowtree.prompts import replies
from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared.errors import BadReply, StoreError, TooLong
from knowtree.shared.settings import Role
from knowtree.shared.text import digest
from knowtree.store import calls
from knowtree.store.calls import Call, Outcome, Trace
from knowtree.store.jobs import Job
from knowtree.workers.context import Context

RETRY_TEMPERATURE = 0.4  # at zero, a second attempt would repeat the first one's mistake


@dataclass
class Caller:
    context: Context
    job: Job
    role: Role
    used: list[int] = field(default_factory=list)
    """The ids of the calls whose replies it has handed on."""

    def __call__(self, request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T:
        context = self.context
        key = digest(
            context.models.identity(self.role), request.instructions, request.content, request.schema
        )
        with context.database.read() as transaction:
            hit = calls.cached(transaction, context.base.tenant_id, key)
        if hit:
            with suppress(BadReply, StoreError):  # checks can tighten, and a blob can be lost: then ask again
                result = accept(replies.read(context.blobs.load(hit[1], Trace).reply, shape)[0])
                self.used.append(hit[0])
                return result
        return self._ask(key, request, shape, accept)

    def _ask(self, key: str, request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T:
        context, job = self.context, self.job
        temperature = 0 if job.attempts == 1 else RETRY_TEMPERATURE
        reply = context.models.client().complete(context.settings.model_for(self.role), request, temperature)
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
            trace = context.blobs.save(Trace(request.text, reply.text))
            cost = (reply.prompt_tokens, reply.output_tokens, reply.seconds)
            made = Call(
                job.kb_id,
                job.version_id,
                job.stage,
                context.models.identity(self.role),
                key,
                outcome,
                trace,
                *cost,
            )
            with context.database.write() as transaction:
                self.used.append(calls.add(transaction, made))
        return result
