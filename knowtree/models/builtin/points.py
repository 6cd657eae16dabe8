"""What a card is to ask for, before it is put as a question or a blank."""

from dataclasses import dataclass

from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.statements import Statement
from knowtree.shared.text import BLANK


@dataclass(frozen=True)
class Point:
    """Words of a statement to ask for."""

    statement: Statement
    start: int
    end: int
    kind: Wh
    cites: tuple[int, ...]
    is_introduced: bool = False
    """The author marked it as the term that the sentence is there to teach."""

    @property
    def answer(self) -> str:
        return self.statement.text[self.start : self.end]

    @property
    def blank(self) -> str:
        return f"{self.statement.text[: self.start]}{BLANK}{self.statement.text[self.end :]}"
