"""What a question needs its evidence to hold: its concepts, the thing asked for, and a kind of measure."""

import re
from dataclasses import dataclass

from knowtree.answering.questions import Wants, compares, gathers, nests, wants
from knowtree.knowledge.keywords import CODE, is_function_word, keywords
from knowtree.knowledge.quantities import quantities
from knowtree.models.builtin.names import proper_names
from knowtree.models.builtin.words import tagged
from knowtree.shared.text import HAN, has_han

# Words that shape a question, and that no answer need repeat.
_FRAME = frozenset(
    """happen happens need needs needed require requires take takes get gets use used come comes go mean means
    call called name named kind type sort way thing long much many often far tell say says describe explain
    list share compare difference differ true please know one two three four five
    怎么办 怎么样 会怎样 发生 情况 意思 共同 区别 分别 类型 种类 型号 部位 东西 请问 叫做 名字 名称
    三种 两种 几次 多远 多重 多大""".split()
)
_VERBS = """feed,fed make,made drive,driven,drove hold,held keep,kept build,built write,written,wrote
    send,sent run,ran rise,risen,rose fall,fell,fallen stand,stood sell,sold pay,paid find,found
    give,given,gave light,lit wear,worn break,broken,broke lose,lost win,won begin,began,begun lead,led"""
_IRREGULAR = {form: verb.split(",") for verb in _VERBS.split() for form in verb.split(",")}
_NOUN = r"(?:[a-z-]+ ){0,2}?([a-z]+)"
_ASKED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:what|which) (?:is|are|was|were) (?:the|its|their) {_NOUN}(?: (?:of|for|in|on)\b|\W*$)",
        rf"\b(?:what|which|how many|how much) {_NOUN} (?:is|are|was|were|do|does|did|should|must|can|has)\b",
        r"^who ([a-z]+)\b",
        r"^how (?!big|large|high|old|fast|heavy|wide|deep|tall|thick|hot|cold|soon)([a-z]+) (?:is|are|was)\b",
        r"^(?:how much|when|where) (?:is|was|does|did|do) .* ([a-z]+)\W*$",
        rf"(?:什么|哪[一个家种位些]|多少[个名位种家台]?)([{HAN}]{{2}})|([{HAN}]{{2}})[是为有]?(?:多少|什么|谁)[？?]?$",
        rf"(?:谁|哪.+?)([{HAN}]{{2}})的[？?]?$",
    )
]
# Each kind of measure: how it is asked for, what a document calls it, and examples of its units.
_MEASURES = {
    r"\b(?:weighs?|weight|heavy)\b|多重|重量": ("weigh weight mass 重量 质量", "1 kg"),
    r"\b(?:costs?|price)\b|多少钱|价格|售价": ("cost price fee free 价格 费用", "$1; €1; £1; 1 元; 1 yen"),
    r"\bhow (?:far|wide|tall|deep|thick)\b|多[远宽深厚]": ("distance width height depth 距离 宽度", "1 m"),
    r"\bhow long\b|多长(?!时间)": ("length duration until 长度", "1 m; 1 s"),
    r"\bhow fast\b|多快": ("speed rate 速度 转速", "1 m/s; 1 rpm; 1 Hz; 1 Mbps; 1 s"),
    r"\bhow soon\b|多久|多长时间": ("time interval 时间 周期", "1 s"),
    r"\bhow (?:hot|cold)\b|\bwhat (?:\w+ )?temperature\b|温度.*多少": ("temperature 温度", "1 °C"),
    r"\bwhat (?:is the )?(?:\w+ )?voltage\b|电压.*多少": ("voltage 电压", "1 V"),
    r"\bwhat (?:is the )?(?:\w+ )?torque\b|[扭力]矩.*多少": ("torque 扭矩 力矩", "1 Nm; 1 lb"),
}
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_CITED_YEAR = re.compile(r", \d{4}(?=[);])|\(\d{4}\)")
_UNIT = re.compile(r"\bin ((?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re)|volt|watt|second)s)\b")
_MODEL = re.compile(r"\b(?:model|(?:part|order) (?:number|code))\b|型号|编号", re.IGNORECASE)
_MODEL_NAME = re.compile(r"(?<![A-Za-z])[A-Z]{1,6}[ -]?\d")
_PLACE = re.compile(
    r"\b(?:located|situated|mounted|installed|stands?|sits?|kept|stored|found|lies|housed|based|is|are) "
    r"(?:in|on|at|inside|behind|under|beside|near|above|below)\b|位于|坐落|[装设放]在"
)


@dataclass(frozen=True)
class Needs:
    question: str
    wants: Wants
    gathers: bool
    hops: bool
    """It nests or compares, and so may need several passages."""
    concepts: tuple[str, ...]
    """Its content words, as keywords."""
    asked: tuple[str, ...]
    """The words for what is asked: "torque", in "What torque …?"."""
    codes: frozenset[str]
    names: tuple[str, ...]
    dimensions: frozenset[str | None]
    """The answer is a measure of one of these."""
    measured: tuple[str, ...]
    """Words for that measure."""

    @classmethod
    def of(cls, question: str) -> "Needs":
        words = [
            word.text
            for word in tagged(question.replace(" in common", ""), "zh" if has_han(question) else "en")
        ]
        concepts = (concept for word in words if is_content(word) for concept in _concepts(word))
        found = (
            word
            for pattern in _ASKED
            for match in [pattern.search(question)]
            if match
            for word in match.groups()
        )
        measures = [measure for cue, measure in _MEASURES.items() if re.search(cue, question, re.I)]
        units = "; ".join(
            [*(units for _, units in measures), *(f"1 {unit}" for unit in _UNIT.findall(question))]
        )
        kind, dimensions = wants(question), {one.dimension for one in quantities(units)} - {None}
        return cls(
            question,
            Wants.AMOUNT if dimensions and kind is Wants.THING else kind,
            gathers(question),
            nests(question) or compares(question),
            tuple(dict.fromkeys(concepts)),
            tuple(word for word in found if word and is_content(word)),
            codes_in(question),
            tuple(proper_names(question)),
            frozenset(dimensions if kind in (Wants.AMOUNT, Wants.THING) else ()),
            tuple(word for words, _ in measures for word in words.split()),
        )

    def is_met_by(self, text: str) -> bool:
        """Whether it has the kind of thing that is asked for, as far as that can be told."""
        if self.wants is Wants.PLACE:
            return bool(_PLACE.search(text))
        if self.wants is Wants.PERSON:
            return any(name not in self.question and not CODE.search(name) for name in proper_names(text))
        if self.wants is Wants.TIME:
            return bool(_YEAR.search(text))
        if self.wants is not Wants.AMOUNT:
            return bool(_MODEL.search(self.question) and _MODEL_NAME.search(text))
        figures = quantities(_CITED_YEAR.sub(" ", CODE.sub(" ", text)))
        return any(one.dimension in self.dimensions for one in figures) if self.dimensions else bool(figures)


def is_content(word: str) -> bool:
    return not (is_function_word(word) or word.lower() in _FRAME)


def codes_in(text: str) -> frozenset[str]:
    return frozenset(
        code.replace("-", "") for code in CODE.findall(re.sub(r"\b[A-Z][\w-]*\d[\w-]*", _upper, text))
    )


def holds(words: set[str], concept: str) -> bool:
    """`words` are `spellings` of a text."""
    if has_han(concept) and len(concept) > 2:
        return sum(concept[n : n + 2] in words for n in range(len(concept) - 1)) >= (len(concept) - 1) / 2
    return concept in words or (len(concept) > 5 and concept.isalpha() and f"{concept[:5]}-" in words)


def spellings(text: str) -> set[str]:
    """Its keywords, and their beginnings, by which "regulator" meets "regulation"."""
    found = set(keywords(text))
    found |= {form for word in found for form in _IRREGULAR.get(word, ())}
    return found | {f"{word[:5]}-" for word in found if len(word) > 4}


def _concepts(word: str) -> list[str]:
    """A code counts whole. A figure other than a year is a case to be tested, which no sentence need have."""
    if has_han(word):
        return [word]
    return [] if re.fullmatch(r"[\d.,]+", word) and len(word) != 4 else keywords(word)[-1:]


def _upper(match: re.Match[str]) -> str:
    return match[0].upper()
