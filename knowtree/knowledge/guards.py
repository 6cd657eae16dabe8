"""What no judge may overrule: cards whose numbers, units or negation disagree never merge."""

import re

from knowtree.knowledge.quantities import Quantity, quantities, unmatched, with_digits
from knowtree.shared.text import MATH, has_han
from knowtree.shared.types import Kind, Node, Relation

_NEGATION = re.compile(
    r"\b(?:not(?! only\b| just\b)|no(?!\. ?\d)|never|none|neither|cannot|without|nothing|nobody)\b|n['’]t\b"
    r"|\b(?:unable|impossible|unnecessary|forbidden|prohibited|bans?|banned|non-?(?!e\b)[a-z]{4,})\b"
    r"|\b(?:nicht|kein\w{0,2}|pas|jamais|nunca)\b"
    r"|不(?![仅但过同断少管论久锈])|没|无(?![论线人机数穷限])|未(?![来知])|(?<![南东西北])非(?![常洲线])"
    r"|勿|禁止|严禁|^否",
    re.IGNORECASE,
)
_PREFIXED = re.compile(
    r"\b(?:un(?!der|i[tqvofn]|til|less|cle)[a-z]{4}|irr[ae]|il(?:leg|lib|log|lit)|im(?:mor|perf|pur|prop|bal|mat)"
    r"|dis(?:obe|lik|agree|honest|satisf|advant|similar|continu)|(?!un)[a-z]{3,}less\b"
    r"|in(?:equal|eff|comp[elr]|depend|valid|correct|activ|visib|stab|suffic|adeq|consist|direct|formal|finit|solub))",
    re.IGNORECASE,
)
_DENIES = re.compile("不[是能会可得应要需在属包允用再被]|没|勿|禁|无法|无需|未能|从未|并[不非未]|^否")
_YES_OR_NO = re.compile(
    r"\W*(?:(yes|true|是的?|对|可以|能|会|需要|有)|(no|false|否|不[是对能会行]?|不可以|不需要|没有))(?:[,.!;，。！；]|$)",
    re.I,
)
_AT_LEAST = (
    r"at least|(?<!no )(?:more|greater) than|above|over|[>≥]|至少|不[少低]于|(?<!不)(?:[大高多]于|超过)"
)
_AT_MOST = (
    r"at most|up to|no more than|(?:less|fewer) than|below|under|[<≤]|至多|最多|不超过|(?<!不)[小低少]于"
)
# Words that turn a number round. The two of a pair exclude each other.
_QUALIFIERS = [
    (re.compile(one, re.IGNORECASE), re.compile(other, re.IGNORECASE))
    for one, other in (
        (rf"(?:{_AT_LEAST}) ?\$?-?\d|\d\w{{0,3}}以上", rf"(?:{_AT_MOST}) ?\$?-?\d|\d\w{{0,3}}以下"),
        (r"\d ?a\.?m\b|[上早][午上] ?\d", r"\d ?p\.?m\b|[下晚][午上] ?\d"),
        (r"\d ?BCE?\b|公元前", r"\d ?(?:AD|CE)\b|\bAD ?\d|公元(?!前)"),
    )
]
_EITHER_WAY = re.compile(r"(\w)[不没]\1|\bor not\b")


def is_yes_or_no(answer: str) -> bool:
    return bool(_YES_OR_NO.match(answer))


def negated(card: Node) -> bool:
    if reply := _YES_OR_NO.match(card.answer):
        return bool(reply[2])
    return any(has_negation(text) for text in (card.question, card.answer))


def has_negation(text: str) -> bool:
    return bool(_NEGATION.search(_EITHER_WAY.sub("", MATH.sub("", text))))


def has_negative_prefix(text: str) -> bool:
    return bool(_PREFIXED.search(text))


def english_first(a: Node, b: Node) -> tuple[Node, Node]:
    first, second = sorted((a, b), key=lambda card: (has_han(card.question), card.key))
    return first, second


def across_languages(a: Node, b: Node) -> bool:
    return has_han(a.question) != has_han(b.question)


def numbers(card: Node) -> tuple[Quantity, ...]:
    if card.is_cloze:
        return quantities(card.statement)
    return quantities(card.question) + quantities(card.answer)


def overrule(a: Node, b: Node, relation: Relation) -> Relation:
    """The relation that stands once the guards have seen a judge's."""
    if a.kind is Kind.TOPIC:
        same = relation is Relation.SAME and not _disagree(a.question, b.question)
        return Relation.SAME if same else Relation.NONE
    if relation is not Relation.SAME:
        return relation
    ours, theirs = numbers(a), numbers(b)
    cloze = a.is_cloze or b.is_cloze
    parts = [(a.statement, b.statement)] if cloze else [(a.question, b.question), (a.answer, b.answer)]
    if _differ(ours, theirs) or any(_disagree(*texts) for texts in parts):
        return Relation.CONFLICT if _same_subject(a, b) else Relation.RELATED
    translated = across_languages(a, b)
    if negated(a) != negated(b) and not (translated and _negated_by_a_prefix(a, b)):
        opposite_questions = not a.is_cloze and has_negation(a.question) != has_negation(b.question)
        return Relation.RELATED if opposite_questions else Relation.CONFLICT
    # If one gives a figure that the other lacks, merging would hide it.
    lacking = [*unmatched(ours, theirs), *unmatched(theirs, ours)]
    if translated and not re.search(r"(?<![\d.])1(?!\d)", a.statement + b.statement):
        lacking = [one for one in lacking if one.written != "1"]  # "first" is 首位, and "a day" 一天
    return Relation.RELATED if lacking else Relation.SAME


def _negated_by_a_prefix(a: Node, b: Node) -> bool:
    """Chinese has "not" in a word where English has "un-": 不稳定, unstable."""
    english, chinese = (card.statement for card in english_first(a, b))
    return has_negative_prefix(english) and not has_negation(english) and not _DENIES.search(chinese)


def _differ(these: tuple[Quantity, ...], those: tuple[Quantity, ...]) -> bool:
    return bool(unmatched(these, those) and unmatched(those, these))


def _disagree(a: str, b: str) -> bool:
    """Other numbers, numbers in each other's places ("from 5 to 10"), or under opposite bounds."""
    ours, theirs = quantities(a), quantities(b)
    one_frame = len(ours) == len(theirs) and re.sub(r"\d+", "0", a) == re.sub(r"\d+", "0", b)
    if _differ(ours, theirs) or (one_frame and not all(map(Quantity.matches, ours, theirs))):
        return True
    texts = (with_digits(a), with_digits(b)) if ours and theirs else ()
    return any(
        {(bool(one.search(text)), bool(other.search(text))) for text in texts}
        == {(True, False), (False, True)}
        for one, other in _QUALIFIERS
    )


def _same_subject(a: Node, b: Node) -> bool:
    """Numbers in a question say what it is about: Line 2 is not Line 7. A cloze's measures do not."""
    if a.is_cloze and b.is_cloze and not _differ(quantities(a.answer), quantities(b.answer)):
        differing = unmatched(numbers(a), numbers(b)) + unmatched(numbers(b), numbers(a))
        return len(differing) <= 2 and all(quantity.dimension is not None for quantity in differing)
    as_many = a.is_cloze or b.is_cloze or len(quantities(a.question)) == len(quantities(b.question))
    return as_many and not _disagree(a.question, b.question)
