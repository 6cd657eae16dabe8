"""The numbers that Word puts before paragraphs, which its files do not hold as text."""

import re
from collections import defaultdict
from collections.abc import Iterable

from knowtree.documents.archive import Element, attribute, find, find_all, number, value
from knowtree.shared.text import clean

BULLET = "•"
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)


class Numbering:
    def __init__(self, parts: Iterable[Element]) -> None:
        self._lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for part in parts:
            designs = {attribute(one, "abstractNumId"): one for one in find_all(part, "abstractNum")}
            for one in find_all(part, "num"):
                id, design = attribute(one, "numId"), value(one, "abstractNumId")
                levels = find_all(designs.get(design), "lvl") + find_all(one, "lvlOverride/lvl")
                self._lists[id] = design, {number(attribute(level, "ilvl")): level for level in levels}
                for override in find_all(one, "lvlOverride"):
                    if start := value(override, "startOverride"):
                        self._restarts[id, number(attribute(override, "ilvl"))] = number(start)

    def next(self, id: str, depth: int) -> str:
        """The label of a list's next paragraph at this depth: its number, `BULLET`, or nothing."""
        design, levels = self._lists.get(id, ("", {}))
        if depth not in levels:
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            return BULLET
        counts = self._counts[design]
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((id, depth), following)
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def spelt(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            style = (
                "decimal" if find(levels[depth], "isLgl") is not None else value(levels.get(level), "numFmt")
            )
            return _spell(counts.get(level, _start(levels.get(level))), style)

        return re.sub(r"%([1-9])", spelt, clean(value(levels[depth], "lvlText")[:100])).strip()


def _start(level: Element | None) -> int:
    return number(value(level, "start"), 1)


def _spell(count: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < count < 4000:
        return str(count)
    if style.endswith(("Letter", "Roman")):
        text = _roman(count) if style.endswith("Roman") else chr(97 + (count - 1) % 26) * ((count + 25) // 26)
        return text.upper() if style.startswith("upper") else text
    if style.startswith(("chinese", "japanese", "taiwanese")):
        import cn2an

        return str(cn2an.an2cn(count))
    if style.startswith("decimalEnclosedCircle") and count <= 20:
        return chr(ord("①") + count - 1)
    return f"{count:02}" if style == "decimalZero" else str(count)


def _roman(count: int) -> str:
    text = ""
    for worth, letters in _ROMAN:
        times, count = divmod(count, worth)
        text += letters * times
    return text
