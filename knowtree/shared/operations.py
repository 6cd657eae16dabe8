"""What an operator is told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Of one check."""

    subject: str
    ok: bool
    detail: str
    mend: str | None = None


@dataclass(frozen=True)
class Revision:
    """One model's or adapter's replies in one stage, and the share of them that had each fault."""

    stage: str
    model: str
    replies: int
    invalid_json: float
    truncated: float
    unsupported_quote: float
