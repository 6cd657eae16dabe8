"""What an explanation says."""

from dataclasses import dataclass
from enum import StrEnum

from knowtree.shared.text import shorten, unwrap
from knowtree.shared.types import Node


class Blame(StrEnum):
    NONE = "none"
    SOURCE = "source"
    PARSING = "parsing"
    CHUNKING = "chunking"
    EXTRACTION = "extraction"
    CANDIDATES = "candidates"
    JUDGING = "judging"
    EDIT = "edit"


_FIXES = {
    Blame.SOURCE: "Check the fact, or give it in the document's own words.",
    Blame.PARSING: "`knowtree text` shows what was read. Add the document in another format if you can.",
    Blame.CHUNKING: "Chunks end at headings, so put one before the passage and add the document again.",
    Blame.EXTRACTION: "Edit or hide the card, import one of your own, or use a stronger extractor.",
    Blame.CANDIDATES: "Merge them if they are one. `knowtree eval ablations` tries more candidates.",
    Blame.JUDGING: "Split or merge the cards yourself; `knowtree train data` learns from that.",
    Blame.EDIT: "`knowtree edits` lists the edits, and `knowtree undo` takes one back.",
}
RETRY = "Run `knowtree retry`."


@dataclass(frozen=True)
class Finding:
    stage: Blame
    reason: str
    evidence: tuple[str, ...]
    fix: str


def blame(stage: Blame, reason: str, *evidence: str | Node, fix: str = "") -> Finding:
    texts = (f"{one.question} → {one.answer}" if isinstance(one, Node) else one for one in evidence)
    return Finding(
        stage, reason, tuple(shorten(unwrap(text), 400) for text in texts), fix or _FIXES.get(stage, "")
    )
