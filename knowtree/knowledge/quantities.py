"""The numbers in a text, in digits or words, English or Chinese, with their units."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import TYPE_CHECKING

from text_to_num import alpha2digit

from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import HAN

if TYPE_CHECKING:
    import pint


def _table(entries: str) -> dict[str, str]:
    return {name: entry.split("=")[1] for entry in entries.split() for name in entry.split("=")[0].split(",")}


# Names that pint does not know, or reads as something else.
_UNITS = _table(
    """公里,千米=km 米,公尺=m 厘米,公分=cm 毫米=mm 微米=um 纳米=nm 英里=mile 英尺=foot 英寸=inch
    平方公里,平方千米,km2=km**2 平方米,m2=m**2 立方米,m3=m**3 公顷=hectare 升=liter 毫升=mL
    吨,ton,tons=tonne 千克,公斤=kg 克=g 毫克=mg 微克,mcg=ug 磅=lb
    年,岁,周年=year 个月=month 周,星期,个星期=week
    天=day 小时,个小时=hour 分钟=minute 秒,秒钟=s 毫秒=ms 摄氏度,°C,C=degC 华氏度,°F,F=degF 度,°=degree
    兆帕=MPa 千帕=kPa 帕=Pa 伏,伏特,VDC,VAC=V 千伏=kV
    安,安培=A 毫安=mA 瓦=W 千瓦=kW 兆瓦=MW 赫兹=Hz 牛米,Nm=N*m
    字节=byte KB=kB Kb=kbit kb=kbit Mb=Mbit Gb=Gbit Mbps=Mbit/s Gbps=Gbit/s MBps=MB/s %=percent
    $,美元,dollar,dollars=USD €,欧元,euro,euros=EUR £,英镑=GBP ¥,元,yuan,RMB=CNY 日元,yen=JPY"""
)
_SPELLED_UNITS = re.compile(r"(?:degrees? |° ?)(?:([CF])(?:elsius|entigrade|ahrenheit)?)\b|(per ?cent)\b")
_SCALES = {
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "trillion": 1e12,
    "万亿": 1e12,
    "百万": 1e6,
    "千万": 1e7,
    "万": 1e4,
    "亿": 1e8,
}
_HAN_UNITS = "|".join(sorted((name for name in _UNITS if re.match(f"[{HAN}]", name)), key=len, reverse=True))
_QUANTITY = re.compile(
    r"(?P<currency>[$€£¥](?![\d.,]+\$))?(?P<number>(?:(?<![A-Za-z\d)])-)?"
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*(?:e-?\d\d?)?))"
    rf"(?: ?多?(?P<scale>{'|'.join(_SCALES)}))?"
    rf"(?:[ -]?[多余]?(?P<unit>{_HAN_UNITS}|%|°[CF]?"
    r"|[A-Za-zμΩ]{1,12}(?:(?<=m)[23])?(?:/[A-Za-z]{1,6})?(?![A-Za-z\d])))?"
)
_HAN_NUMBER = re.compile(
    r"([百千万]分之)?(?<![\d.])(?<!\d )"
    r"([零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*(?:点[零一二三四五六七八九]+)?)"
)
# One numeral alone is often part of a word (二氧化碳), and 一 before a classifier is an article.
_MEASURED = re.compile(rf"{_HAN_UNITS}|[月日号级]|[个次片粒杯勺]?\W*$")
_COUNTED = re.compile("[个种次条层倍人位名台件项份张片步类成分期代所座大家本部只艘世届支场门]")
_NOT_NUMBERS = re.compile(r"十分(?!钟|之)|四分卫|[统唯单同逐专每这那某任哪之万]一(?![百千万])|四周|一度|两者")
_PARTS = {"百分之": "%", "千分之": "e-1%", "万分之": "e-2%"}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_TIMES = {"once": "1 time", "twice": "2 times", "dozen": "12"}
_SMALL_WORDS = re.compile(
    r"\b(?:(once)(?= a\b| per\b| daily|\W*$)|(twice|dozen))\b"
    r"|\b(?:the|no|any|each|this|which) one\b|\bone(?= of\b| another\b|'s)",
    re.IGNORECASE,
)
_RATE = re.compile(
    r"(\b[A-Za-z]{1,12} )?per (second|minute|hour|day|week|month|year)\b|每个?(秒|分钟|小时|天|周|月|年)"
)
_DECADE = re.compile(r"(\d\d) ?世纪的? ?(\d0) ?年代")
_ROMAN_NUMERALS = "I II III IV V VI VII VIII IX".split()
_ROMAN = re.compile(r"\b(?:II|III|IV|VI|VII|VIII|IX)\b|(?<=War |ype |art |ase )[IV]\b")
_MONTHS = "January February March April May June July August September October November December".split()
_MONTH = re.compile(rf"\b(?!May [A-Za-z])({'|'.join(_MONTHS)})\b|(?<!\d)(1[0-2]|0?[1-9]) ?月份?")
_REGISTRY_LOCK = Lock()


@dataclass(frozen=True)
class Quantity:
    written: str
    """The number itself, in one spelling."""
    value: float | None
    """In base units. None for a month, or a dotted number such as a version."""
    dimension: str | None

    def matches(self, other: "Quantity") -> bool:
        if self.dimension is None or other.dimension is None or self.value is None or other.value is None:
            return self.written == other.written
        return self.dimension == other.dimension and abs(self.value - other.value) <= 1e-9 * abs(self.value)


def unmatched(these: tuple[Quantity, ...], those: tuple[Quantity, ...]) -> list[Quantity]:
    return [one for one in these if not any(one.matches(other) for other in those)]


def with_digits(text: str) -> str:
    """The text with its numbers in digits, and its signs and unit symbols in one spelling."""
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻¼-¾])", " ", text)).replace("−", "-")
    text = _SMALL_WORDS.sub(lambda found: _TIMES.get((found[1] or found[2] or "").lower(), " "), text)
    text = _ROMAN.sub(lambda found: str(_ROMAN_NUMERALS.index(found[0]) + 1), text)
    text = _DECADE.sub(lambda found: f"{int(found[1]) - 1}{found[2]}s ", text)
    text = re.sub("半(?=[个片天年小升勺杯])", "0.5", text)
    text = _HAN_NUMBER.sub(_han_number, _NOT_NUMBERS.sub(" ", text))
    # Scale words stay words, so that "2.5 million" remains one number.
    text = _RATE.sub(_rate, text)
    pieces = re.split(
        r"((?<=\d )(?:thousand|[mb]illion|trillion)|(?<=[\d /])seconds?\b(?<![Tt]he second)(?<!'s second))",
        text,
    )
    text = "".join(
        piece if n % 2 else alpha2digit(piece, "en", threshold=0) for n, piece in enumerate(pieces)
    )
    return _SPELLED_UNITS.sub(lambda found: f"°{found[1]}" if found[1] else "%", text)


@lru_cache(maxsize=20_000)
def quantities(text: str) -> tuple[Quantity, ...]:
    text = with_digits(text)
    months = (Quantity(name or _MONTHS[int(number) - 1], None, None) for name, number in _MONTH.findall(text))
    return (*map(_quantity, _QUANTITY.finditer(_MONTH.sub(" ", text))), *months)


def without_quantities(text: str) -> str:
    """What is left when numbers and their units are taken out."""

    def rest(found: re.Match[str]) -> str:
        word = found["unit"] and found["unit"] not in _ORDINAL_ENDINGS and _unit(found["unit"]) is None
        return f" {found['unit']}" if word else " "

    return _QUANTITY.sub(rest, _MONTH.sub(" ", with_digits(text)))


def _rate(found: re.Match[str]) -> str:
    """ "Metres per second" is one unit. In "requests per second" the second is a quantity of its own."""
    counted, period = (found[1] or "").strip(), found[2] or found[3].replace("月", "个月")
    return f"{counted}/{period}" if _unit(counted) else f"{counted} 1 {period}"


def _han_number(found: re.Match[str]) -> str:
    import cn2an

    text, end = found.string, found.end()
    counts = found[2] != "一" and _COUNTED.match(text, end)
    if len(found[0]) > 1 or counts or text.endswith("第", 0, found.start()) or _MEASURED.match(text, end):
        with suppress(ValueError):
            return f"{cn2an.cn2an(found[2].replace('〇', '零'), 'smart'):.15g}{_PARTS.get(found[1], '')}"
    return found[0]


def _quantity(found: re.Match[str]) -> Quantity:
    digits = found["number"].replace(",", "")
    if digits.count(".") > 1 or len(digits) > 15:
        return Quantity(digits, None, None)
    number = float(digits) * _SCALES.get(found["scale"], 1)
    # Python 3.10 is not Python 3.1, though 0.50 m is 0.5 m.
    zeros = re.search(r"\.\d*[1-9](0+)$", digits) if not found["scale"] and abs(number) >= 1 else None
    written = f"{number:.15g}{zeros[1] if zeros else ''}"
    unit = _unit(found["currency"] or found["unit"] or "")
    if unit is None or re.fullmatch(r"[12]\d{3} ?[年s]", found[0]):  # a year names a time, not a length of it
        return Quantity(written, number, None)
    dimension, factor, offset = unit
    return Quantity(written, number * factor + offset, dimension)


@lru_cache(maxsize=5000)
def _unit(name: str) -> tuple[str, float, float] | None:
    """A unit's base units, and the factor and offset that convert to them. Case counts: mPa is not MPa."""
    if (
        not name
        or name in FUNCTION_WORDS["en"] - {"s", "t"}
        or name in (*_ORDINAL_ENDINGS, "pm", "PM", "AM", "nan")
    ):
        return None
    with _REGISTRY_LOCK:
        for spelling in (_UNITS.get(name, name), *([name.lower()] if len(name) > 3 else [])):
            with suppress(Exception):  # pint raises many kinds of error for a word that is no unit
                zero, one = (_registry().Quantity(n, spelling).to_base_units() for n in (0.0, 1.0))
                return str(one.units), one.magnitude - zero.magnitude, zero.magnitude
    return None


@cache
def _registry() -> "pint.UnitRegistry[float]":
    import pint

    registry: pint.UnitRegistry[float] = pint.UnitRegistry()
    for currency in ("USD", "EUR", "GBP", "CNY", "JPY"):
        registry.define(f"{currency} = [{currency}]")
    return registry
