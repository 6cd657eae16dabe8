"""Put a stacked fraction on one line. Read row by row, it would say something else."""

import re
from collections.abc import Sequence

from knowtree.documents.pages.geometry import Box, Page, Piece, is_level, rows
from knowtree.documents.pages.lines import join

MAX_BARS = 100


def flatten(page: Page) -> None:
    bars = sorted((rule for rule in page.rules if is_level(rule) and rule.width < page.width / 2), key=_width)
    for bar in bars[:MAX_BARS]:
        within = (p for p in page.pieces if p.left < bar.right and bar.left < p.right)
        near = [p for p in within if abs(p.y - bar.y) < 1.3 * p.size and bar.left < p.x < bar.right]
        upper, lower = [p for p in near if p.y < bar.y], [p for p in near if p.y > bar.y]
        over, under = _term(upper, bar), _term(lower, bar)
        # An underline runs below the baseline, and a bar well below that.
        if over and under and max(over.width, under.width) > 0.8 * bar.width and over.bottom < bar.y + 0.5:
            size, text = max(over.size, under.size), f"{_grouped(over.text)}/{_grouped(under.text)}"
            whole = Piece(
                bar.left, bar.y - size / 2, bar.right, bar.y + size / 2, text, size, drawn=over.drawn
            )
            page.pieces = [piece for piece in page.pieces if piece not in near] + [whole]


def _width(box: Box) -> float:
    return box.width


def _term(pieces: Sequence[Piece], bar: Box) -> Piece | None:
    """The one line that is centred on the bar and no longer than it."""
    lines = rows(pieces)
    term = join(lines[0]) if len(lines) == 1 else None
    fits = term and abs(term.x - bar.x) < 0.3 * term.size and term.width < bar.width + 0.3 * term.size
    return term if fits else None


def _grouped(text: str) -> str:
    return f"({text})" if re.search(r"[\s+−×·/-]", text) else text
