"""Ask a chat model on a question's behalf, within its budget. Only the cost is recorded, and no text."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from knowtree.answering.budget import Budget
from knowtree.models.roles import RETRY_TEMPERATURE, T
from knowtree.prompts.replies import Shape
from knowtree.prompts.request import Request
from knowtree.shared.errors import ModelBusy, ModelError, ModelTimeout, ModelUnavailable, TooLong
from knowtree.shared.reports import ANSWER
from knowtree.shared.text import count_tokens
from knowtree.store import calls, tenants
from knowtree.store.bases import Base
from knowtree.store.calls import Call
from knowtree.workers.caller import accepted
from knowtree.workers.context import Context


@dataclass(frozen=True)
class Questioner:
    context: Context
    base: Base
    budget: Budget

    def __call__(self, request: Request, shape: type[Shape], accept: Callable[[Shape], T]) -> T:
        """A busy server is waited for until the stage's time is up. Anything else is tried once more."""
        temperature = 0.0
        while True:
            try:
                return self._ask(self.budget.fitted(request), shape, accept, temperature)
            except ModelTimeout:
                self.budget.seconds_left()
                raise
            except ModelBusy as error:
                time.sleep(
                    min(error.wait or 4 * self.context.settings.retry_delay, self.budget.seconds_left())
                )
            except ModelUnavailable as error:
                if self.context.settings.is_fleet:  # the model's address is none of a tenant's business
                    raise ModelUnavailable(
                        "the model is not available; if it is starting, ask again soon"
                    ) from error
                raise
            except ModelError as error:
                if temperature or isinstance(error, TooLong):
                    raise
                temperature = RETRY_TEMPERATURE

    def _ask(
        self, request: Request, shape: type[Shape], accept: Callable[[Shape], T], temperature: float
    ) -> T:
        context = self.context
        with context.database.read() as transaction:
            salt = tenants.salt(transaction, self.base.tenant_id)
        context.throttle.wait_for_model()
        model, seconds = context.settings.model_for(ANSWER), self.budget.seconds_left()
        reply = context.models.client().complete(model, request, temperature, salt, seconds)
        # A server that reports no usage must not lift the cap.
        self.budget.spend(
            reply.prompt_tokens or count_tokens(request.text), reply.output_tokens or count_tokens(reply.text)
        )

        def record(spent: Call) -> None:
            with context.database.write() as transaction:
                calls.add(transaction, self.base.tenant_id, spent)

        return accepted(context, self.base.id, ANSWER, None, reply, shape, accept, record)
