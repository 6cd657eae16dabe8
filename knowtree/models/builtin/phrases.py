"""The stretches of a statement that could be left blank, each with what kind of thing it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from knowtree.models.builtin.cues import CUES
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import Word, commonness
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import count_words

MAX_FORMULA = 200


class Sort(Enum):
    """Each with its worth as a blank, before its own merits are counted."""

    INTRODUCED = 6.0
    FIGURE = 5.0
    FORMULA = 4.6
    EXPLANATION = 4.2
    DATE = 3.8
    COMPLEMENT = 3.7
    NUMBER = 3.2
    NAME = 3.0
    TERM = 1.0


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    sort: Sort


_MONTH = r"(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = re.compile(
    rf"(?:\d\d?\.? )?{_MONTH}(?: \d\d?,)? \d{{4}}|\b\d\d?(?:st|nd|rd|th) century|(?<![\d.,$/-])\b(?:1\d|20)\d\d(?:s|[–-]\d{{2,4}})?\b(?![.,]\d|[/%-]| ?年)"
    r"|(?:公元前? ?)?(?<![\d,-])\d{3,4} ?年(?:代|(?: ?\d\d? ?月(?: ?\d\d? ?日)?)?)|\d\d? ?世纪(?: ?\d0 ?年代|初|末)?"
)
_NUMBER = (
    r"(?:[$€£¥]|(?<![\w)])[-−])?\d+(?:[.,]\d+)*"
    r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?)\b"
    r"|(?:百分之|[二三四五六七八九十]分之)?[一二两三四五六七八九十][一二三四五六七八九十百千万亿零]*"
)
_UNIT = (
    r"%|° ?[CF]?|(?:percent|per cent|(?:square |cubic |metric )?(?:(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re)|watt|volt|byte)"
    r"|mile|inche|foot|feet|pound|ton|tonne|degree|second|minute|hour|day|week|month|year|dollar|euro|time|bit)s?"
    r"|[kMGTmµμnc]?(?:Pa|V|VDC|VAC|A|Ah|W|Wh|Hz|B|b|bps|g|m|L|l|(?<=[ m])s|N|Nm|J|Ω)|bar|psi|rpm|mph|km/h|m/s|ft|lbs?|dB|K|min|h)(?![A-Za-z\d])[²³]?"
    r"|平方公里|平方米|立方米|公里|千米|厘米|毫米|公顷|公斤|千克|毫克|毫升|摄氏度|兆帕|千瓦|周岁|个?小时|分钟|秒钟?|毫秒|个月|个?工作日|美元|英里|英尺|[米吨克升度伏瓦岁年天日周元倍人次]"
)
_FIGURE = re.compile(
    rf"(?<![A-Za-z\d.,/第⁄–-])(?P<number>{_NUMBER})(?: ?(?:[–~-]|to|至|到|(?<=\d )and(?= \d)) ?(?:{_NUMBER}))?"
    rf"(?P<scale> (?:thousand|[mb]illion|trillion)| ?[多余]?[万亿]+)?(?: ?[多余]?(?P<unit>{_UNIT}))?(?![A-Za-z\d/⁄-])"
)
_GLOSS = re.compile(r" ?[(（][^()（）]{1,60}[)）]")
_ALIAS = re.compile(r"(?:,? or |, |，?或者?|、|，[也又](?:可以)?被?(?:称为|叫做?))(?:an? |the )?")
_ANOTHER_CLAUSE = re.compile(
    r"[;:；：，]|, (?:but|which|where|so|since|while|i\.e)\b|\b(?:and|but)\b.*\b(?:is|are|was|we|it)\b"
)
# Over the one-letter tags of `words`.
_NAME = re.compile(r"(?:N(?=P(?![NP&])))?P+(?:&P+)*(?:D(?![NP]))?")
_TERM = {"en": re.compile(r"[AGP]{0,2}[NP]*N(?:G(?![NAPO]))?"), "zh": re.compile(r"[AP]?[NP]*N")}


def phrases(statement: Statement) -> Iterator[Phrase]:
    if statement.leads_to_formula:
        formula = statement.words[-1]
        if len(formula.text) <= MAX_FORMULA and formula.text.count("=") <= 2:
            yield Phrase(formula.start, formula.end, Sort.FORMULA)
        return
    yield from _introduced(statement)
    yield from _figures(statement)
    yield from _explanations(statement)
    for start, end, is_name in noun_phrases(statement):
        named = CUES[statement.language].naming.search(statement.prose, max(0, start - 40), start)
        yield Phrase(
            start,
            with_gloss(statement, end),
            Sort.INTRODUCED if named else Sort.NAME if is_name else Sort.TERM,
        )


def noun_phrases(statement: Statement) -> Iterator[tuple[int, int, bool]]:
    """Each one's start and end, and whether it is a proper name."""
    words = statement.words
    tags = "".join(_tag(word, statement.language) for word in words)
    if statement.language == "zh":
        yield from ((*found.span(), True) for found in re.finditer("《[^《》]{1,20}》", statement.prose))
    for found in _NAME.finditer(tags):
        dotted = (
            "·"
            in statement.text[max(0, words[found.start()].start - 1) :][:1]
            + statement.text[words[found.end() - 1].end :][:1]
        )
        if tags[found.end() : found.end() + 1] != "N" and not dotted:
            yield (
                words[found.start()].start,
                words[found.end() - 1].end,
                _is_name(words[found.start() : found.end()], statement.language),
            )
    if statement.language in _TERM:
        for found in _TERM[statement.language].finditer(tags.replace("&", "O")):
            inside = words[found.start() : found.end()]
            while len(inside) > 1 and _is_filler(inside[0]):
                inside = inside[1:]
            yield inside[0].start, inside[-1].end, False
    else:
        yield from (
            (word.start, word.end, False) for word in words if len(word.text) > 7 and word.tag in "OP"
        )


def _tag(word: Word, language: str) -> str:
    if word.text in ("of", "de", "van", "·", "•", "&"):
        return "&"
    if word.tag == "N" and re.fullmatch(r"[A-Z]+-?\d+|[A-Z]", word.text):
        return "P"
    return "O" if word.text.lower() in FUNCTION_WORDS.get(language, ()) else word.tag


def _is_name(words: Sequence[Word], language: str) -> bool:
    """The Chinese tagger takes many common words for names, and German gives every noun a capital."""
    if language == "zh":
        return len(words[0].text) > 2 or 0 < commonness(words[0].text) < 3.5
    return language != "de" or len(words) > 1


def _is_filler(word: Word) -> bool:
    return word.tag in "AG" and (
        commonness(word.text) > 4.75 or word.text.endswith(("ing", "est")) and word.text != "learning"
    )


def _introduced(statement: Statement) -> Iterator[Phrase]:
    """Terms in italics or bold, with their translations and other names. Mere stress is no term."""
    spans = sorted(span for span in statement.emphasis if is_term(statement, *span))
    for n, (start, end) in enumerate(spans):
        if n and _ALIAS.fullmatch(statement.text, with_gloss(statement, spans[n - 1][1]), start):
            continue
        end = with_gloss(statement, end)
        for later_start, later_end in spans[n + 1 :]:
            if _ALIAS.fullmatch(statement.text, end, later_start):
                end = with_gloss(statement, later_end)
        yield Phrase(start, end, Sort.INTRODUCED)


def is_term(statement: Statement, start: int, end: int) -> bool:
    text = statement.text[start:end]
    inside = [word for word in statement.words if word.end > start and word.start < end]
    if not inside or count_words(text) > 7 or text.lower() in FUNCTION_WORDS.get(statement.language, ()):
        return False
    if statement.language == "en":
        bounded = not {inside[0].text.lower(), inside[-1].text.lower()} & (
            FUNCTION_WORDS["en"] - {"the", "a", "an"}
        )
        return bounded and (inside[-1].tag in "NP" or commonness(inside[-1].text) < 3.6)
    return len(text) > 2 or bool(_GLOSS.match(statement.text, end)) or commonness(text) < 4.3


def with_gloss(statement: Statement, end: int) -> int:
    """A translation or an abbreviation in brackets would give the term away, so it goes too."""
    gloss = _GLOSS.match(statement.text, end)
    if gloss is None:
        return end
    translation = statement.language == "zh" and bool(
        re.fullmatch(r" ?[(（][A-Za-z][A-Za-z ,，或'.-]*[)）]", gloss[0])
    )
    other_name = re.fullmatch(r" ?\((?:[A-Z][\w-]+|(?:or|also|a\.k\.a\.) .*)\)", gloss[0])
    return gloss.end() if translation or other_name else end


def _figures(statement: Statement) -> Iterator[Phrase]:
    prose = re.sub(r"\$0+\$", lambda found: "_" * len(found[0]), statement.prose)
    dates = [found.span() for found in _DATE.finditer(prose)]
    yield from (Phrase(start, end, Sort.DATE) for start, end in dates)
    edges = {edge for word in statement.words for edge in (word.start, word.end)}
    for found in _FIGURE.finditer(prose):
        start, end = found.span()
        in_digits = bool(re.search(r"\d", found["number"]))
        if any(start < date_end and date_start < end for date_start, date_end in dates):
            continue
        if found["unit"] or found["scale"] or found["number"][0] in "$€£¥":
            if in_digits or (
                {start, end} <= edges
                and found[0][-1] not in "次人"
                and found[0] not in ("一度", "一天", "一日")
            ):
                yield Phrase(start, end, Sort.FIGURE)
        elif (
            in_digits
            and start
            and not re.search(r"(?:\b[A-Z]\w*\.?|[(（]) ?$", prose[max(1, start - 20) : start])
        ):
            yield Phrase(start, end, Sort.NUMBER)


def _explanations(statement: Statement) -> Iterator[Phrase]:
    """From a cue to the end of the sentence, if that is one short clause."""
    cues = CUES[statement.language]
    for pattern, sort, most in (
        (cues.explaining, Sort.EXPLANATION, 16),
        (cues.equating, Sort.COMPLEMENT, 10),
    ):
        for found in pattern.finditer(statement.prose):
            if rest := last_clause(statement, found.end(), sort, most):
                yield rest


def last_clause(statement: Statement, start: int, sort: Sort, most_words: int) -> Phrase | None:
    end = len(statement.text.rstrip(".。!！ "))
    start += len(statement.text[start:]) - len(statement.text[start:].lstrip())
    rest = statement.prose[start:end]
    return (
        Phrase(start, end, sort)
        if 1.5 <= count_words(rest) <= most_words and not _ANOTHER_CLAUSE.search(rest)
        else None
    )
