"""Questions that ask where the answer stands. Chinese always does; `echoes` has the English ones."""

import re
from dataclasses import replace
from itertools import takewhile

from knowtree.models.builtin import echoes
from knowtree.models.builtin.contexts import opening
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.grounding import leans
from knowtree.models.builtin.picker import Wh
from knowtree.models.builtin.points import Point
from knowtree.models.builtin.words import Word
from knowtree.shared.text import has_han

_NUMBER = r"\d[\d,.]*|[一二两三四五六七八九十百千万亿零]+"
_AMOUNT = re.compile(
    rf"(?:大?约|超过|近|多达|高达|至少|不到)? ?(?:{_NUMBER})(?: ?[-–~至到] ?(?:{_NUMBER}))?"
    r"[ 多余万亿]*(?P<unit>[^\d(（]{0,6})"
)
_YEAR = re.compile(r"(?:公元前? ?)?[12]?\d{3} ?年")
_DATE = re.compile(r"\d ?[月日]|(?<!\d)[12]?\d{2,3} ?年|世纪|时期$|年间$")
_AT = tuple("在于到从自往至向去达抵")
_COUNTERS = tuple("个位名座种条次项所家支部件首场届份张只台艘枚门层")
# One of several, an example, or in a clause that the sentence only concedes or supposes.
_NOT_THE_POINT = re.compile(
    r"[、和与及或] ?\0|\0 ?[、和与及或等]|(?:例如|比如|诸如|特别是|尤其是|即|如|像).*\0"
    r"|^ ?(?:虽然|尽管|即使|如果|若|无论|不管|除了|当(?!时|地|代|年|前)|由于|因为)"
)
_INSTRUCTS = re.compile("^(?:请|将|切勿|不要)|^[^，]{0,14}[：:]|进行$")
_ASKS_ALREADY = re.compile("[什谁哪]|多少|几(?!乎)|如何|是否")


def question(point: Point) -> str | None:
    """None where it would not read as a question that someone might ask."""
    short = _up_to_its_clause(point)
    asked = short and (_chinese(short) if point.statement.language == "zh" else echoes.question(short))
    return asked if asked and not leans(asked) else None


def _up_to_its_clause(point: Point) -> Point | None:
    """Clauses after the question word are left out, unless it is their subject or their date too."""
    statement = point.statement
    joints = list(statement.cues.joint.finditer(statement.prose, point.end))
    joints = [joint for joint in joints if joint.start() > point.end or point.start]
    if statement.language == "zh" and point.start == 0 and len(joints) <= 2 and not leans(statement.text):
        openers = (next((w for w in statement.words if w.start >= joint.end()), None) for joint in joints)
        if all(word and word.tag in "VO" for word in openers) and not re.search("[；;：:]", statement.text):
            return point
    for joint in joints[:2]:
        if head := opening(statement, joint.start()):
            return replace(point, statement=head)
    return None if len(joints) > (point.start == 0) and statement.language == "zh" else point


def _chinese(point: Point) -> str | None:
    text, prose = point.statement.text, point.statement.prose
    before, after = text[: point.start].rstrip(), text[point.end :].lstrip().rstrip("。.！! ")
    around = f"{prose[: point.start]}\0{prose[point.end :]}"
    clause = next(one for one in re.split("[，；;：:]", around) if "\0" in one).strip(" 。")
    if before.endswith(("“", "「")) and after.startswith(("”", "」")):
        before, after = before[:-1], after[1:]
    in_quotes = before.count("“") > before.count("”") or before.count('"') % 2
    if (
        _NOT_THE_POINT.search(clause)
        or in_quotes
        or _ASKS_ALREADY.search(before + after)
        or re.search("[；;：:]", after)
        or _INSTRUCTS.search(before)
    ):
        return None
    if before.count("，") > 3:
        return None
    word = _measure(point, before, after)
    if clause == "\0":  # only a date may be a clause by itself
        return f"在{word}{after}？" if word and not before and point.kind is Wh.TIME else None
    if word and point.kind is Wh.TIME and re.search("(?:期间|[之以]?[后前]|时)$", clause):
        return None  # it dates an event that only dates the main one
    if word or point.kind in (Wh.TIME, Wh.AMOUNT):
        return word and f"{before}{word}{after}？"
    return _naming(point, before, after)


def _measure(point: Point, before: str, after: str) -> str | None:
    """The question word for a date or an amount."""
    answer = point.answer
    if re.match(r"[-–至到%.:/\d月日初末中]", after) or re.search(
        r"[-–.:/$£€至到A-Za-z]$", before.removesuffix("到")
    ):
        return None
    if _YEAR.fullmatch(answer) or (re.fullmatch(r"\d{4}", answer) and after.startswith("年")):
        return "哪一年" if answer.endswith("年") else "哪一"
    if point.kind is Wh.TIME and _DATE.search(answer):
        return (
            "什么时候"
            if re.search(r"[\d年月日代纪初末期间叶天季]$", answer) and not after.startswith("年")
            else None
        )
    if re.fullmatch(rf"(?:大?约|超过)? ?(?:(?:{_NUMBER}) ?[%％]|.{{1,2}}分之.{{1,3}})", answer):
        return "多大比例"
    amount = _AMOUNT.fullmatch(answer)
    if amount and point.kind in (Wh.AMOUNT, Wh.TIME):
        return f"{'几' if before.endswith('第') else '多少'}{amount['unit']}"
    return None


def _naming(point: Point, before: str, after: str) -> str | None:
    """Beside a noun, a bare question word would be an apposition: 总统谁."""
    title = _nouns_before(point)
    following = next((word for word in point.statement.words if word.start >= point.end), None)
    alone = not (title or before.endswith(_COUNTERS) or (following and following.tag in "NP"))
    if after.startswith(("(", "（")):
        return None
    if point.kind is Wh.PERSON:
        lead = point.statement.text[: title[0].start].rstrip() if title else ""
        if title and title[-1].tag == "N" and re.search("(?:^|[，,是由为])$", lead):
            return f"{lead}哪位{before[len(lead) :].strip()}{after}？"
        return f"{before}谁{after}？" if alone and not before.endswith("的") else None
    earlier = [word for word in point.statement.words if word.end <= point.start]
    # 为什么 would be "why", except after 称.
    if earlier[1:] and earlier[-1].text == "为" and not re.search("称[^，]*$", before):
        word = "为多少" if re.fullmatch(_NUMBER, point.answer) else "是什么"
        return f"{before[:-1]}{word}{after}？" if alone and earlier[-2].tag != "V" else None
    if point.kind is Wh.PLACE or before.endswith("位于"):
        word = "哪里" if before.endswith(_AT) or after.startswith("是") else "什么地方"
        return (
            f"{before}{word}{after}？"
            if alone and (before or after.startswith(("是", "位于", "有", "拥有")))
            else None
        )
    thing = None if title else _thing(point, before, after, alone=alone)
    return thing and f"{before}{thing}{after}？"


def _thing(point: Point, before: str, after: str, *, alone: bool) -> str | None:
    own = [w for w in point.statement.words if point.start <= w.start < point.end and has_han(w.text)]
    if point.kind is Wh.REASON:
        return "什么" if before.endswith(("因为", "由于", "为了")) and not after else None
    if point.kind is not Wh.THING or (own and own[0].tag == "V" and re.match("[之以]?[后前]", after)):
        return None
    if own[1:] and own[-1].end == point.end and own[-1].text in word_list("kinds"):
        return f"什么{own[-1].text}"
    is_object = not after and before.endswith(tuple("是为做作的于了"))
    nominal = (
        not own or (own[-1].tag in "NP" and own[0].tag != "V") or point.answer.endswith(("》", ")", "）"))
    )
    return "什么" if alone and (is_object or nominal) else None


def _nouns_before(point: Point) -> list[Word]:
    earlier = reversed(
        [word for word in point.statement.words if word.end <= point.start and word.text != "“"]
    )
    return list(takewhile(lambda word: word.tag in "NP", earlier))[::-1]
