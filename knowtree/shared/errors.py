"""Errors whose message is written for the user. Anything else that is raised is a bug."""


class KnowtreeError(Exception):
    """The base of them all."""


class UsageError(KnowtreeError):
    """A wrong setting or argument."""


class NotFound(KnowtreeError):
    """Nothing goes by that name or id."""


class BadDocument(KnowtreeError):
    """A file that cannot be read. Trying again would not help."""


class TooLarge(BadDocument):
    """It is past a stated limit."""


class BadKey(KnowtreeError):
    """The API key is missing, unknown or revoked."""


class Forbidden(KnowtreeError):
    """The API key is good, but not for this."""


class OverLimit(KnowtreeError):
    """The tenant has reached one of its caps, which lifts in `wait` seconds."""

    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait


class RateLimited(OverLimit):
    """Too many requests in a minute."""


class QuotaSpent(OverLimit):
    """No tokens are left for this month."""


class StoreError(KnowtreeError):
    """The store cannot be opened or written, or a blob is damaged."""


class Unavailable(KnowtreeError):
    """A service is down or wrongly set up. Jobs wait for it, and use up no attempts."""


class ModelUnavailable(Unavailable):
    """No call can succeed until someone starts or configures the model."""


class ModelError(KnowtreeError):
    """One call failed; the next may succeed."""

    after_progress = False
    """The same attempt had already been given a good reply, which is now cached."""


class ModelBusy(ModelError):
    """The server is overloaded. `serving` says that it still answers other calls."""

    def __init__(self, message: str, *, serving: bool, wait: float | None = None) -> None:
        super().__init__(message)
        self.serving = serving
        self.wait = wait


class ModelTimeout(ModelBusy):
    """The server took the call and never finished it, which may be that call's own fault."""


class BadReply(ModelError):
    """The reply is not what was asked for."""


class TooLong(BadReply):
    """The prompt or the reply did not fit. A smaller request might."""
