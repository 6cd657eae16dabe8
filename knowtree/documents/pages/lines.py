"""Join runs of text that stand side by side."""

import re
from collections.abc import Sequence

from knowtree.documents.markup import END_SUP, SCRIPTS, SUP
from knowtree.documents.pages.geometry import Piece
from knowtree.shared.text import HAN

GAP = 0.8  # letters' heights: a wider one may part two cells or two columns

BULLET = re.compile(r"[•●▪■◆◇◦○‣·∙▶►➢➤❖✓]\s*|[-–*] +")
NUMBER = re.compile(
    r"\d{1,3}[.)](?!\d)|[a-z][.)] |\((?:\d{1,2}|[a-zA-Z]|[ivx]+)\)|\[\d{1,3}\]|[①-⑳]"
    r"|[(（][\d一二三四五六七八九十]{1,3}[)）]|[\d一二三四五六七八九十]{1,3}、|第[一二三四五六七八九十百\d]+条"
)
_MARKER = re.compile(rf"(?:{BULLET.pattern}|{NUMBER.pattern})\s*")
_SPACED_HAN = re.compile(f"(?<=[{HAN}]) (?=[{HAN}] [{HAN}])|(?<= [{HAN}]) (?=[{HAN}](?: |$))")
_HAN_GAP = re.compile(f"[{HAN}，。、；：]{{2}}")


def is_marker(text: str) -> bool:
    """Whether it is only the bullet or the number of a list's item."""
    return bool(_MARKER.fullmatch(text + " "))


def join(runs: Sequence[Piece]) -> Piece:
    """The largest word sets the line, and small ones above or below it are superscripts or subscripts."""
    if len(runs) == 1:
        return runs[0]
    main = max(
        runs, key=lambda run: (sum(map(str.isalnum, run.text[:4])) > 1, round(run.size), len(run.text))
    )
    text, right = "", runs[0].left
    for run in runs:
        gap, part = (run.left - right) / main.size, run.text
        rise = (_baseline(main) - _baseline(run)) / main.size
        if run.size < 0.88 * main.size and len(part) < 12 and not -0.08 < rise < 0.2:
            script = SCRIPTS["superscript" if rise > 0 else "subscript"]
            part = script.format(part.strip()) + " " * part.endswith(" ")
            text = text.rstrip() if gap < 0.4 and text.rstrip()[-1:] != "," else text
        elif text and gap > (0.6 if _HAN_GAP.match(text[-1] + part[0]) else 0.1):
            text += " "
        text, right = text + part, max(right, run.right)
    worded = [run for run in runs if run.size >= 0.7 * main.size and re.search(r"[^\W\d]", run.text)] or runs
    return Piece(
        runs[0].left,
        main.top,
        right,
        main.bottom,
        text.replace(END_SUP + SUP, ""),
        main.size,
        all(run.bold for run in worded),
        all(run.italic for run in worded),
        all(run.typed for run in runs),
        main.drawn,
        runs,
    )


def tidy(text: str) -> str:
    """Singly spaced, and with no spaces between Han characters that were only set wide."""
    return _SPACED_HAN.sub("", " ".join(text.split()))


def knit(row: Sequence[Piece], gap: float) -> list[Piece]:
    """Join those that are less than `gap` letters apart, and a list's marker to its item."""
    groups: list[list[Piece]] = []
    for piece in row:
        last = groups[-1][-1] if groups else piece
        marked = len(groups) > 0 and len(groups[-1]) == 1 and is_marker(last.text)
        reach = 3 if marked and re.search(r"[^\W\d]", piece.text) else gap
        if groups and piece.left - last.right < reach * max(last.size, piece.size):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [join(group) for group in groups]


def _baseline(run: Piece) -> float:
    return run.bottom - 0.2 * run.size
