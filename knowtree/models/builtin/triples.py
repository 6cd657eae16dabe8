"""Triples that a sentence states in so many words. What takes any interpreting is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from knowtree.documents.sentences import named_cells
from knowtree.knowledge.guards import has_negation
from knowtree.knowledge.keywords import MAX_NAME_TOKENS, is_function_word, tokens
from knowtree.models.builtin.words import ADJECTIVE, NAME, NOUN, NUMBER, OTHER, PARTICIPLE, VERB, Word, tagged
from knowtree.shared.markup import plain
from knowtree.shared.text import HAN, has_han
from knowtree.shared.types import ALIAS, Chunk, Sentence, Triple

MAX_CHARACTERS = 400  # of a sentence; a longer one says nothing plainly
VALUES_PER_ROW = 6


@dataclass(frozen=True)
class _Pattern:
    relation: str
    verb: str
    """What stands between the two names."""
    end: str = ""
    """What must follow the second."""
    reverses: bool = False


_BE = r" (?:is|are|was|were) (?:\w+ly |also )?"
_PLACED = "located|situated|mounted|installed|housed|fitted|stored|kept|headquartered"
_PATTERNS = (
    _Pattern(
        "has_part", rf" (?:consists? of|comprises?|contains?|includes?):? |{_BE}(?:composed|made up) of:? "
    ),
    _Pattern("has_part", rf"{_BE}(?:an? (?:\w+ )?)?(?:part|component) of ", reverses=True),
    _Pattern("located_in", rf"{_BE}(?:{_PLACED}) (?:in|inside|within|at|on) "),
    _Pattern("regulates", r" (?:regulates|controls|governs) "),
    _Pattern("regulates", rf"{_BE}(?:regulated|controlled|governed) by ", reverses=True),
    _Pattern("references", rf"{_BE}(?:described|specified|shown|listed|defined|explained) in "),
    _Pattern(
        ALIAS, rf",? \(?(?:also (?:known as|called)|a\.k\.a\.|stands for) |{_BE}also (?:known as|called) "
    ),
    _Pattern("has_part", "(?:主要)?是?由", "等?(?:.部分)?所?(?:组成|构成)"),
    _Pattern("has_part", "(?:主要)?(?:包括|包含)[：:]?"),
    _Pattern("has_part", "是", "的(?:一部分|(?:重要)?组成部分)", reverses=True),
    _Pattern("located_in", "(?:位于|坐落[于在]|(?:安装|设置|存放|设)[于在])"),
    _Pattern("regulates", "是?[由受]", "(?:进行|来)?(?:调节|控制)", reverses=True),
    _Pattern("regulates", "(?:用于|用来|负责)(?:调节|控制)"),
    _Pattern("references", "(?:请?参见|详见)"),
    _Pattern(ALIAS, "[，（(]?(?:以下)?(?:简称|又称|亦称|也称|又名|俗称|也叫)[为作做]?[：:]?"),
)
_VERBS = [(pattern, re.compile(pattern.verb)) for pattern in _PATTERNS]
_CONDITIONS = (
    re.compile(r"(?:When|Whenever|If|Once) (?P<condition>[^,]+?)(?:, (?:then )?| then )(?P<effect>.+)"),
    re.compile(r"(?P<effect>[^,]+?),? (?:only )?(?:when|whenever|if) (?P<condition>[^,;]+)[.;]?$"),
    re.compile(r"(?:当|如果|若|一旦|假如)(?P<condition>[^，]+?)(?:时|的话|后)?，(?:则|那么)?(?P<effect>.+)"),
    re.compile(r"在?(?P<condition>[^，]+?)(?<![同小暂有])时，(?:则|那么)?(?P<effect>.+)"),
)
_MEASURE = (
    rf"[-+]?\d[\d.,]*(?: ?(?:to|[-–~至到]) ?\d[\d.,]*)? ?(?:%|°[CF]?|[A-Za-zμΩ][\w/]{{0,11}}|[{HAN}]{{1,3}})"
)
_VALUES = (
    re.compile(rf"The (?P<attribute>[a-z ]{{3,40}}) of (?P<name>.+?) is (?P<value>{_MEASURE})\W*$"),
    re.compile(rf"(?P<name>.+?) has an? (?P<attribute>[a-z ]{{3,40}}) of (?P<value>{_MEASURE})\W*$"),
    re.compile(rf"(?P<name>[^，]+)的(?P<attribute>[^，的约]{{2,8}})[为是] ?(?P<value>{_MEASURE})[。，；]?$"),
)
_ACRONYM = re.compile(r"((?:[A-Za-z][\w-]* ){2,7})\(([A-Z][A-Za-z]{0,6}[A-Z])\)")
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")
_LIST = re.compile(r",? (?:and|or) |, |以及|[、和与及]")
_POINTS_BACK = re.compile(
    r"(?:this|that|these|those|its|their|his|her|such|other|no)\b|[该此其这那它本]", re.I
)
_COUNT = re.compile(r"(?:\d+|one|two|three|four|five|six|several|many|various) |[两三四五六几多]个|以下|下列")
_FINITE = re.compile(r"[a-z]+[^su]s|is|was|are|were|has|have|will|can|must|shall|should")
_LABELLED = re.compile(rf"[{HAN}]{{2,5}} ?[A-Z]+-?\d+")
_DIFFERS = re.compile(r"\b(?:may|might|could|would|whether)\b|\?|？|可能")


def triples_of(chunk: Chunk) -> list[Triple]:
    return [
        triple
        for cite, sentence in enumerate(chunk.sentences)
        if len(sentence.text) <= MAX_CHARACTERS
        for triple in _of_sentence(sentence, cite)
        if triple.subject
        and triple.object
        and tokens(triple.subject) != tokens(triple.object)
        # "The film, also known as …" names only the one that is meant here.
        and not (
            triple.relation == ALIAS
            and re.fullmatch("[a-z]+", triple.subject)
            and not triple.object.islower()
        )
    ]


def _of_sentence(sentence: Sentence, cite: int) -> Iterator[Triple]:
    if sentence.kind == "row":
        (_, name), *named = named_cells(sentence)
        values = [(column, cell) for column, cell in named if column and re.fullmatch(_MEASURE, cell)]
        if re.search(r"[^\W\d]", name) and len(tokens(name)) <= MAX_NAME_TOKENS:
            yield from (Triple(name, *value, cite, is_value=True) for value in values[:VALUES_PER_ROW])
    elif sentence.kind in ("prose", "item"):
        text, condition = plain(sentence.text), ""
        yield from (Triple(name, ALIAS, short, cite) for name, short in _acronyms(text))
        if parts := next(filter(None, (pattern.match(text) for pattern in _CONDITIONS)), None):
            text, condition = parts["effect"], parts["condition"].rstrip(". ")
            if not has_negation(text):
                yield Triple(_doer(text), "conditioned_on", _doer(condition), cite, condition)
        if not _DIFFERS.search(text):
            yield from _stated(text, cite, condition)


def _stated(text: str, cite: int, condition: str) -> Iterator[Triple]:
    for pattern, verb in _VERBS:
        if not verb.search(text):
            continue
        before, *after = verb.split(text if pattern.relation == ALIAS else _ASIDE.sub("", text), maxsplit=1)
        rest = re.match(f"([^，。；]+?){pattern.end}" if pattern.end else "(.+)", "".join(after))
        if rest and not has_negation(before):
            others = _names(rest[1], many=pattern.relation == "has_part" and not pattern.reverses)
            for ends in ((_whole_name(before), other) for other in others):
                subject, object = ends[::-1] if pattern.reverses else ends
                yield Triple(subject, pattern.relation, object, cite, condition)
    for value in filter(None, (pattern.match(text) for pattern in _VALUES)):
        yield Triple(_whole_name(value["name"]), value["attribute"], value["value"], cite, condition, True)


def _acronyms(text: str) -> Iterator[tuple[str, str]]:
    """Power over Ethernet (PoE): the capitals are the initials of the words before them."""
    for before, short in _ACRONYM.findall(text) if " (" in text else ():
        words = before.split()
        for name in (words[-count:] for count in range(2, len(words) + 1)):
            parts = re.split("[ -]", " ".join(name))
            spellings = (parts, [part for part in parts if not is_function_word(part)])
            if short.lower() in ("".join(part[:1] for part in one).lower() for one in spellings):
                yield " ".join(name), short
                break


def _names(text: str, *, many: bool) -> Iterator[str]:
    """The name that the text opens with, or those of the list that it opens with."""
    for item in _LIST.split(re.split("[，。；;:]", text)[0]) if many else [text]:
        name, rest = _leading_name(item)
        if not name or re.match(r"\s*(?:of\b|['’]s|的)", rest):  # "the top of the tank" is not "the top"
            return
        yield re.sub(f"(?<=[{HAN}\\w])[内中里上]$", "", name) if has_han(name) and len(name) > 2 else name
        if rest.strip(" ."):
            return


def _whole_name(text: str) -> str:
    name, rest = _leading_name(text)
    return "" if rest.strip(' ，,"”') else name


def _doer(clause: str) -> str:
    """The name before a clause's verb. An order has none."""
    if has_han(clause):
        words = tagged(clause, "zh")
        labelled = _LABELLED.match(clause)
        start = labelled.end() if labelled else 1
        verb = next((w for w in words if w.start >= start and _ends_a_name(w)), None)
        return _whole_name(clause[: verb.start]) if verb and (labelled or words[0].tag != VERB) else ""
    for before, word in pairwise(tagged(clause, "en")):
        is_plural = re.match(r" (?:are|were|have)\b", clause[word.end :])
        if _FINITE.fullmatch(word.text) and before.tag != OTHER and not is_plural:
            return _whole_name(clause[: word.start])
    return ""


def _leading_name(text: str) -> tuple[str, str]:
    """A noun phrase without its article, and what follows it."""
    text = re.sub(r"""^\s*(?:(?:[Tt]he|[Aa]n?|[Ee]ach|[Ee]very) |一[个台只套根条])?["“「《]?""", "", text)
    if _POINTS_BACK.match(text):
        return "", text
    chinese, end = has_han(text), 0
    if chinese and (code := re.match(r"[A-Z][A-Za-z\d-]*(?=[”」》）)，。]|$)", text)):
        return code[0], text[code.end() :]
    words = tagged(text[:200], "zh" if chinese else "en")
    for word, following in zip(words, [*words[1:], None], strict=False):
        joins = (
            word.text in ("of", "over") and following and following.text[0].isupper() and text[:1].isupper()
        )
        # A verb can modify a noun, as in "feed pump" and 控制阀.
        modifies = word.tag in (ADJECTIVE, VERB) and (chinese or not end or word.tag == ADJECTIVE)
        modifies |= word.tag == OTHER and not (end or chinese) and word.text.isalpha()  # as "north" is tagged
        labels = bool(end) and re.fullmatch("[A-Z]", word.text)
        if labels or (word.tag != ADJECTIVE and _is_nominal(word)):
            end = word.end if word.tag != PARTICIPLE or not end or word.text.endswith("ing") else end
        elif not (
            joins
            or (chinese and re.fullmatch("[-给]|可[^以能是]+", word.text))
            or (modifies and not is_function_word(word.text))
        ):
            break
    name = text[:end]
    is_name = re.search(r"[^\W\d]", name) and len(tokens(name)) <= MAX_NAME_TOKENS and not _COUNT.match(name)
    return (name, text[end:]) if is_name else ("", text)


def _ends_a_name(word: Word) -> bool:
    return word.text == "自动" or not (_is_nominal(word) or word.text == "-")


def _is_nominal(word: Word) -> bool:
    code = re.fullmatch(r"[A-Z][A-Za-z\d-]*|-?\d[\d.]*", word.text)
    # The tagger takes "pump" and "feed" for verbs. After an article or a noun they hardly ever are.
    is_bare = word.tag == VERB and re.fullmatch("[a-z]+(?<![^s]s)(?<![^e]ed)", word.text)
    nominal = word.tag in (NOUN, NAME, ADJECTIVE, NUMBER, PARTICIPLE) or bool(code or is_bare)
    return nominal and not is_function_word(word.text)
