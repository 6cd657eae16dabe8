"""Errors whose message is written for the user. Anything else that is raised is a bug."""


class KnowtreeError(Exception):
    """The base of them all."""


class UsageError(KnowtreeError):
    """A wrong setting or argument."""


class NotFound(KnowtreeError):
    """No document goes by that name or id."""


class BadDocument(KnowtreeError):
    """A file that cannot be read. Trying again would not help."""


class StoreError(KnowtreeError):
    """The store cannot be opened or written, or a blob is damaged."""


class ModelUnavailable(KnowtreeError):
    """No call can succeed until someone starts or configures the model. Jobs wait."""


class ModelError(KnowtreeError):
    """One call failed; the next may succeed."""


class ModelBusy(ModelError):
    """The server is overloaded. `serving` says that it still answers other calls."""

    def __init__(self, message: str, *, serving: bool, wait: float | None = None) -> None:
        super().__init__(message)
        self.serving = serving
        self.wait = wait


class BadReply(ModelError):
    """The reply is not what was asked for."""


class TooLong(BadReply):
    """The prompt or the reply did not fit. A smaller request might."""
