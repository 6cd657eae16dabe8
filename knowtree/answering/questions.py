"""What kind of question it is, in English and Chinese."""

import re
from enum import Enum

from knowtree.shared.text import count_words


class Wants(Enum):
    """The first whose pattern is found."""

    AMOUNT = (
        r"\bhow (?:many|much|long|far|often|fast|old|big|large|high|heavy|wide|deep|tall|hot|soon)\b"
        r"|多少|多[久远长大高重宽深快]|几(?!乎|何)"
    )
    STEPS = (
        r"^how (?:do|can|should|to|is|are)\b|\bwhat (?:should|do|can|must) (?:I|we|you) do\b|\bsteps\b"
        r"|如何|怎[么样]|步骤"
    )
    YES_OR_NO = (
        r"^(?:is|are|was|were|do|does|did|can|could|may|must|should|will|has|have)\b|吗|是否|能否|(\w)不\1"
    )
    REASON = r"^why\b|为什么|为何|原因"
    PLACE = r"^where\b|\bwhere\W*$|哪里|哪儿|何处|在哪(?![一个些年])"
    TIME = (
        r"^when (?:is|are|was|were|do|does|did|will|must|should)\b|\b(?:what|which) (?:year|date)\b"
        r"|何时|什么时[候间]|哪一?年"
    )
    PERSON = r"\bwho(?:m|se)?\b(?<!\w who)|谁"
    THING = ""


_GATHERS = re.compile(
    r"\b(?:all|both|each|every|share[sd]?|in common|list|differ\w*|compare\w*|most|least)\b"
    r"|\b(?:long|short|high|low|larg|small|bigg)est\b|^what are\b"
    r"|^(?:which|what|how many) (?:\w+ ){0,2}?\w+[^\Wsui]s (?!(?:the|an?|its|is|was|in|to)\b)\w*[^\Ws] "
    r"|哪些|哪几|所有|共同|分别|区别|列出|最[长短高低大小多少]|[几多]少?[种个项]",
    re.IGNORECASE,
)
_COMPARES = re.compile(
    r"\b(?:both|same|either|than|older|younger|earlier|later|in common|share)\b|\w,? or \w"
    r"|还是|相比|都是|更(?![换新改])",
    re.IGNORECASE,
)
_NESTS = re.compile(
    r"\w,? (?:that|which|whose|who|where) \w|\bof\b.*\bof\b|['’]s\b.*(?:['’]s|\bof)\b"
    r"|(?<!^who is )(?<!^what is )(?<!^who was )(?<!^what was )(?<!^what are )\bthe \w+ of\b"
    r"|^(?:when|where|why|how)\b.*['’]s\b|\b(?:if|after|once)\b|的.+的|如果",
    re.IGNORECASE,
)
POINTS_BACK = re.compile(
    r"\b(?:its|their|his|her|it|they|them|he|she|him|(?:that|this) one|(?:that|this|there)(?=\W*$))\b"
    r"|(?<!其)[它他她]们?|其(?![他它中实次])|[这那]个(?=[是在有的])",
    re.IGNORECASE,
)
GOES_ON = re.compile(r"^(?:(?:and )?(?:what|how) about|and) |^那么?|呢[？?]?$", re.IGNORECASE)
_ANOTHER = re.compile(r"(?<=[?？])\s*(?=\S)|,? and (?=(?:what|where|when|who|how|which|why)\b)")


def wants(question: str) -> Wants:
    return next(kind for kind in Wants if re.search(kind.value, question, re.IGNORECASE))


def gathers(question: str) -> bool:
    """Its answer may be spread over a list or a table."""
    return bool(_GATHERS.search(question))


def compares(question: str) -> bool:
    return bool(_COMPARES.search(question))


def nests(question: str) -> bool:
    """It describes something that must be found first."""
    return bool(_NESTS.search(question))


def parts(question: str) -> list[str]:
    return _ANOTHER.split(question)


def leans_back(question: str) -> bool:
    return bool(POINTS_BACK.search(question) or GOES_ON.search(question)) or count_words(question) <= 3


def needs_a_plan(question: str, in_a_conversation: bool) -> bool:
    """A simple look-up needs none."""
    follows = in_a_conversation and (leans_back(question) or count_words(question) <= 8)
    return follows or nests(question) or compares(question) or len(parts(question)) > 1
