"""Gather a PDF page's characters into pieces of text."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowtree.documents.pages.characters import Characters
from knowtree.documents.pages.geometry import Box, Piece, is_level
from knowtree.documents.pages.lines import GAP, join, tidy

MAX_WALLS = 400
WATERMARK = 20  # points: smaller text that lies aslant is a label


def pieces(characters: Characters, rules: Sequence[Box], grounds: Sequence[Box]) -> list[Piece]:
    """White text with nothing behind it is left out: no reader sees it."""
    if not len(characters):
        return []
    walled = _walled(characters.boxes, [rule for rule in rules if not is_level(rule)])
    aslant: list[int] = []
    groups: list[list[Piece]] = []
    for run in _runs(characters, walled, aslant):
        if characters.is_white(run.drawn) and not any(ground.holds(run) for ground in grounds):
            continue
        if groups and not walled[run.drawn] and _adjoins(groups[-1][-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    found = list(map(join, groups))
    # What stands on end outside the text is a stamp.
    left, right = min((p.left for p in found), default=0), max((p.right for p in found), default=0)
    found += [label for label in _labels(characters, aslant) if left < label.right and label.left < right]
    for piece in found:
        piece.text = tidy(piece.text)
    page = Box(0, 0, *characters.view.size)
    return [piece for piece in found if piece.text and page.holds(piece)]


def _adjoins(last: Piece, run: Piece) -> bool:
    size = max(last.size, run.size)
    return abs(last.y - run.y) < 0.65 * size and -size < run.left - last.right < GAP * size


def _walled(boxes: NDArray[Any], walls: Sequence[Box]) -> NDArray[np.bool_]:
    """Whether a rule stands between each character and the one before."""
    x, y = boxes[:, 0::2].mean(1), boxes[:, 1::2].mean(1)
    found = np.zeros(len(x), bool)
    for wall in walls[:MAX_WALLS]:
        found[1:] |= (x[:-1] < wall.x) & (wall.x < x[1:]) & (wall.top < y[1:]) & (y[1:] < wall.bottom)
    return found


def _runs(characters: Characters, walled: NDArray[np.bool_], aslant: list[int]) -> Iterator[Piece]:
    """Upright stretches in one font on one baseline. The characters of the others are added to `aslant`."""
    left, top, right, bottom = characters.boxes.T
    heights, gaps = (bottom - top)[1:], left[1:] - right[:-1]
    backwards = (characters.codes >= 0x590) & (characters.codes < 0x900)  # Hebrew and Arabic
    gaps = np.where(backwards[1:] | backwards[:-1], np.maximum(gaps, left[:-1] - right[1:]), gaps)
    breaks = (
        walled[1:] | (gaps > 0.35 * heights) | (gaps < -heights) | (np.diff(characters.font_handles) != 0)
    )
    breaks |= np.abs(np.diff(bottom)) + np.abs(np.diff(top)) > 0.08 * heights
    starts = [0, *(np.flatnonzero(breaks) + 1).tolist()]
    ends = zip(
        np.minimum.reduceat(left, starts).tolist(), np.maximum.reduceat(right, starts).tolist(), strict=True
    )
    for (start, end), (x0, x1) in zip(pairwise([*starts, len(characters)]), ends, strict=True):
        slant, size = characters.slant_and_size(start)
        if abs(slant) > 10:
            aslant += range(start, end) if size < WATERMARK else ()
        elif (text := characters.text(start, end)).strip():
            base = characters.baseline(start)
            yield Piece(
                x0, base - 0.8 * size, x1, base + 0.2 * size, text, size, *characters.style(start), start
            )


def _labels(characters: Characters, aslant: Sequence[int]) -> Iterator[Piece]:
    """Each takes one letter's place at its foot. Lines that stand on end side by side are one label."""
    if not aslant:
        return
    boxes = characters.boxes[aslant]
    middles, size = boxes[:, 0::2].mean(1), max(float(np.median(boxes[:, 2] - boxes[:, 0])), 0.1)
    steps = np.abs(np.diff(middles, prepend=middles[0])) / size
    starts = np.flatnonzero((steps > 1.6) | (np.diff(aslant, prepend=-2) > 1)).tolist()
    for start, end in pairwise([*starts, len(aslant)]):
        lines = [n for n in range(start + 1, end) if steps[n] > 0.85]
        text = " ".join(
            characters.text(aslant[a], aslant[b - 1] + 1) for a, b in pairwise([start, *lines, end])
        )
        x, foot = float(middles[start:end].mean()), float(boxes[start:end, 3].max())
        yield Piece(x - size / 2, foot - size, x + size / 2, foot, text, size, drawn=aslant[start])
