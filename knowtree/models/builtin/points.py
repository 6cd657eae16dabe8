"""What a card is to ask for, before it is put as a question or a blank."""

import re
from dataclasses import dataclass

from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.statements import Statement
from knowtree.shared.text import BLANK

_MEASURES = {
    "temperature": "° ?[CF]|degrees [CF]\\w+",
    "pressure": "[kM]?Pa|bar|psi",
    "voltage": "[mk]?V(?:[AD]C)?",
    "speed": "rpm|mph|km/h|m/s",
}


@dataclass(frozen=True)
class Point:
    """Words of a statement to ask for."""

    statement: Statement
    start: int
    end: int
    kind: Wh
    cites: tuple[int, ...]
    is_essential: bool = False
    """It is what the sentence is there to teach, so it has a card even if only as a blank."""

    @property
    def answer(self) -> str:
        return self.statement.text[self.start : self.end]

    @property
    def measure(self) -> str:
        """What its unit measures, which an English question may say though its sentence does not."""
        return next(
            (name for name, unit in _MEASURES.items() if re.search(rf"\d ?(?:{unit})$", self.answer)), ""
        )

    @property
    def blank(self) -> str:
        return f"{self.statement.text[: self.start]}{BLANK}{self.statement.text[self.end :]}"
