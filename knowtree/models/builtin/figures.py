"""The dates, measures and counts in a statement."""

import re
from collections.abc import Iterator

from knowtree.models.builtin.sorts import Phrase, Sort
from knowtree.models.builtin.statements import Statement

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = re.compile(
    rf"(?:\d\d?\.? )?{_MONTH}(?: \d\d?,)? \d{{4}}"
    r"|\b\d\d?(?:st|nd|rd|th) century"
    r"|(?<![\d.,$/-])\b(?:1\d|20)\d\d(?:s|[–-]\d{2,4})?\b(?![.,]\d|[/%–-]| ?年)"
    r"|(?:公元前? ?)?(?<![\d,-])\d{3,4} ?年(?:代|(?: ?\d\d? ?月(?: ?\d\d? ?日)?)?)"
    r"|\d\d? ?世纪(?: ?\d0 ?年代|初|末)?"
)
_NUMBER = (
    r"(?:[$€£¥]|(?<![\w)])[-−])?\d+(?:[.,]\d+)*"
    r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen)\b"
    r"|\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?\b"
    r"|(?:百分之|[二三四五六七八九十]分之)?[一二两三四五六七八九十][一二三四五六七八九十百千万亿零]*"
)
_UNIT_WORD = (
    "(?:square |cubic |metric )?(?:(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re)|watt|volt|byte)"
    "|mile|inche|foot|feet|pound|ton|tonne|degree|second|minute|hour|day|week|month|year|dollar|euro|time|bit)s?"
)
_UNIT_SYMBOL = (
    "[kMGTmµμnc]?(?:Pa|V|VDC|VAC|A|Ah|W|Wh|Hz|B|b|bps|g|m|L|l|(?<=[ m])s|N|Nm|J|Ω)"
    "|bar|psi|rpm|mph|km/h|m/s|ft|lbs?|dB|K|min|h"
)
_HAN_UNIT = (
    "平方公里|平方米|立方米|公里|千米|厘米|公分|毫米|公顷|公斤|千克|毫克|毫升|摄氏度|兆帕|千瓦|周岁"
    "|个?小时|分钟|秒钟?|毫秒|个月|个?工作日|美元|英里|英尺|[米吨克升度伏瓦岁年天日周元倍人次]"
)
_UNIT = rf"%|° ?[CF]?|(?:per ?cent|{_UNIT_WORD}|{_UNIT_SYMBOL})(?![A-Za-z\d])[²³]?|{_HAN_UNIT}"
_FIGURE = re.compile(
    rf"(?<![A-Za-z\d.,/第⁄–-])(?P<number>{_NUMBER})"
    rf"(?:%? ?(?:[–~-]|to|至|到|(?<=\d )and(?= \d)) ?(?:{_NUMBER}))?"  # a range
    r"(?P<scale> (?:thousand|[mb]illion|trillion)| ?[多余]?[万亿]+)?"
    rf"(?: ?[多余]?(?P<unit>{_UNIT}))?(?![A-Za-z\d/⁄-])"
)
# A bare number is a value only after such words. Otherwise it is a label: a model, a house, a step.
_GIVES_A_VALUE = re.compile(
    r"\b(?:of|to|is|are|was|were|be|has|have|had|about|around|over|than|least|most|only|between|near\w*) $"
    r"|[为是达有共于值近约过等] ?$"
)
_GIVES_A_FORMULA = re.compile(r"\b(?:is|by|when|equals) $|[为是当]$")
_COUNTS_SOMETHING = re.compile(r" [a-z]+s\b| ?[个种所座名位条家项]")


def figures(statement: Statement) -> Iterator[Phrase]:
    prose = re.sub(r"\$0+\$", lambda found: "_" * len(found[0]), statement.prose)
    dates = [found.span() for found in _DATE.finditer(prose)]
    yield from (Phrase(start, end, Sort.DATE) for start, end in dates)
    for word in statement.words:  # a short formula is a value too, if it is more than a symbol
        worked_out = word.text[0] == "$" and len(word.text) < 40 and re.search(r"[=/(]|\\frac", word.text)
        if worked_out and _GIVES_A_FORMULA.search(prose, max(0, word.start - 8), word.start):
            yield Phrase(word.start, word.end, Sort.NUMBER)
    for found in _FIGURE.finditer(prose):
        start, end = found.span()
        if any(start < date_end and date_start < end for date_start, date_end in dates):
            continue
        in_digits = bool(re.search(r"\d", found["number"]))
        if found["unit"] or found["scale"] or found["number"][0] in "$€£¥":
            if in_digits or _is_spelled_measure(statement, start, end):
                yield Phrase(start, end, Sort.FIGURE)
        elif in_digits and (
            _GIVES_A_VALUE.search(prose, max(0, start - 12), start) or _COUNTS_SOMETHING.match(prose, end)
        ):
            yield Phrase(start, end, Sort.NUMBER)


def _is_spelled_measure(statement: Statement, start: int, end: int) -> bool:
    """Chinese numerals also make words (一度), and years of a reign (永元二年)."""
    text = statement.text[start:end]
    before = [word for word in statement.words if word.end <= start]
    whole_words = any(word.start == start for word in statement.words) and any(
        word.end == end for word in statement.words
    )
    of_a_reign = text[-1] in "年日" and bool(before) and before[-1].tag not in "VO"
    return whole_words and not of_a_reign and text[-1] not in "次人" and text not in ("一度", "一天", "一日")
