"""Choose the blank that makes a statement worth recalling, if there is one."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from knowtree.knowledge.terms import stem, terms
from knowtree.models.builtin.cues import CUES
from knowtree.models.builtin.phrases import Phrase, Sort, last_clause, noun_phrases, phrases, with_gloss
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import commonness
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import BLANK, WORD, count_words

WORTH_A_CARD = 2.8

# One of many that would fit: nobody can recall which the author chose.
_AFTER_EXAMPLE = re.compile(
    r"(?:such as|e\.g\.|including|like|for (?:example|instance)|例如|比如|诸如|(?<!假)如(?![果何]))[^.;。；)）]{0,40}$"
)
_IN_LIST = re.compile(
    r"(?:\b(?:and|or) (?:the |an? )?|[、和或与及])\0|\0(?:,? (?:and|or)\b|[、和或及等])|, \0,"
)
_SUBJECT_AND_VERB = re.compile("(O?[AGNP]{1,4})O?V(?=[^V])")
_VAGUE = frozenset(
    stem(word)
    for word in """way thing case example problem question idea approach method result number amount kind type sort form part
    point reason fact use need time term set lot variety range choice issue aspect manner purpose sense situation order
    practice detail step work effect property process value context challenge people person other end level basis
    instance concept notion technique tool setting goal task solution difference change answer year day area
    方法 方式 问题 情况 时候 东西 结果 过程 部分 方面 形式 原因 目的 例子 内容 工作 作用 影响 关系 能力 基础 程度 数量 人们
    意义 概念 技术 工具 角度 场景 领域 条件 特点 效果 步骤 思想 想法 事情 任务 目标 时间 数据 信息 结论 办法 功能 方程 公式 equation formula""".split()
)


def is_vague(word: str) -> bool:
    return stem(word) in _VAGUE


def normal(phrase: str) -> str:
    """The form in which two phrases count as one: stemmed, with no article or translation."""
    words = WORD.findall(re.sub(r"[(（].*?[)）]", "", phrase).lower())
    return " ".join(stem(word) for word in words if word not in ("a", "an", "the"))


@dataclass
class Vocabulary:
    """What a chunk shows about its own terms."""

    text: str
    """The chunk's sentences in `normal` form."""
    marked: set[str]
    """Terms that the author emphasised or put in a heading."""
    lower_case: set[str]
    asked: Counter[str] = field(default_factory=Counter)

    def count(self, phrase: str) -> int:
        return self.text.count(f" {phrase} ")


def best_blank(
    statement: Statement, vocabulary: Vocabulary, headings: Iterable[str], doubt: float
) -> tuple[str, str] | None:
    """A question and its answer. `doubt` is what the statement's surroundings count against it."""
    subject = f" {' | '.join(map(normal, headings))} "
    candidates = list(phrases(statement))
    if not statement.leads_to_formula:
        candidates += [*_marked_terms(statement, vocabulary), *_predicate(statement, vocabulary)]
    if any(f" {name} " in f" {normal(statement.text)} " for name in subject.strip().split(" | ") if name):
        doubt -= 1.0  # it speaks of the very thing that its section is about
    scored = [
        (_worth(phrase, statement, vocabulary, subject), phrase)
        for phrase in candidates
        if _is_fair(phrase, statement)
    ]
    worth, phrase = max(
        scored, key=lambda entry: (entry[0], entry[1].end, -entry[1].start), default=(0.0, None)
    )
    if phrase is None or worth - statement.doubt - doubt < WORTH_A_CARD:
        return None
    answer = statement.text[phrase.start : phrase.end]
    vocabulary.asked[normal(answer)] += 1
    if phrase.sort is Sort.FORMULA:
        answer = f"${answer.strip('$').strip().rstrip('.,;，。').strip()}$"
    return statement.text[: phrase.start] + BLANK + statement.text[phrase.end :], answer


def _marked_terms(statement: Statement, vocabulary: Vocabulary) -> Iterable[Phrase]:
    """Terms known from elsewhere in the chunk, which the tagger may have cut differently."""
    words = statement.words
    nouns = [(start, end) for start, end, _ in noun_phrases(statement)]
    for n, first in enumerate(words):
        for last in words[n : n + 5]:
            start, end = first.start, last.end
            within_longer = any(a <= start and end <= b and (a, b) != (start, end) for a, b in nouns)
            bare = (
                first.text.isalnum() and last.text.isalnum() and first.text.lower() not in ("a", "an", "the")
            )
            if (
                bare
                and last.tag != "F"
                and not within_longer
                and normal(statement.text[start:end]) in vocabulary.marked
            ):
                if statement.language == "zh" or last.tag in "NPG":
                    yield Phrase(start, with_gloss(statement, end), Sort.TERM)


def _predicate(statement: Statement, vocabulary: Vocabulary) -> Iterable[Phrase]:
    """What a marked term does: "Loss functions quantify ____"."""
    cue = CUES[statement.language].predicate.match(statement.prose)
    if (
        cue
        and normal(cue["subject"]) in vocabulary.marked
        and (phrase := last_clause(statement, cue.end(), Sort.COMPLEMENT, 14))
    ):
        yield phrase
    found = _SUBJECT_AND_VERB.match("".join(word.tag for word in statement.words))
    if statement.language != "en" or found is None:
        return
    verb, *rest = statement.words[found.end() - 1 :]
    subject = normal(statement.text[: statement.words[found.end(1) - 1].end])
    if subject in vocabulary.marked and verb.text not in FUNCTION_WORDS["en"]:
        first = rest[1] if rest[0].text in ("with", "to", "on", "of", "from", "in") and rest[1:] else rest[0]
        if first.text not in ("its", "their", "us") and (
            phrase := last_clause(statement, first.start, Sort.COMPLEMENT, 14)
        ):
            yield phrase


def _is_fair(phrase: Phrase, statement: Statement) -> bool:
    """The rest must say enough to ask with, and must not give the answer away."""
    answer = statement.text[phrase.start : phrase.end]
    before, after = statement.text[: phrase.start], statement.text[phrase.end :]
    rest = f" {normal(before + ' ' + after)} {' '.join(map(stem, WORD.findall((before + ' ' + after).lower())))} "
    inside_brackets = any(before.count(left) > before.count(right) for left, right in ("()", "（）", "《》"))
    if inside_brackets or len(terms(before + " " + after)) < 2 or count_words(before + after) < 3:
        return False
    if phrase.sort is Sort.FORMULA:  # the words before it must say what it is a formula for
        return any(
            commonness(word.text) < 4.5 and not is_vague(word.text)
            for word in statement.words
            if word.tag in "NP"
        )
    if len(answer) < 2 and not answer.isdigit():
        return False
    return bool(normal(answer)) and f" {normal(answer)} " not in rest


def _worth(phrase: Phrase, statement: Statement, vocabulary: Vocabulary, subject: str) -> float:
    answer = normal(statement.text[phrase.start : phrase.end])
    around = f"{statement.prose[: phrase.start]}\0{statement.prose[phrase.end :]}"
    worth: float = phrase.sort.value
    if phrase.sort in (Sort.TERM, Sort.NAME):
        worth += _specificity(phrase, statement, vocabulary, answer)
        worth -= 1.2 * bool(_IN_LIST.search(around)) + 0.7 * vocabulary.asked[answer]
        own = terms(statement.text[phrase.start : phrase.end])
        worth -= 1.5 * len(own & terms(around)) / max(1, len(own))
    if f" {answer} " in subject:  # the card hangs under this very word
        worth -= 2.5 if phrase.sort is Sort.INTRODUCED else 3.5
    if _AFTER_EXAMPLE.search(statement.prose, max(0, phrase.start - 50), phrase.start):
        worth -= 2.5
    return worth + 0.4 * (count_words(statement.text[phrase.end :]) == 0)


def _ends_clause(phrase: Phrase, statement: Statement) -> bool:
    return (
        statement.language == "zh"
        and phrase.end - phrase.start > 2
        and statement.text[phrase.end :][:1] in "。，"
    )


def _is_fragment(phrase: Phrase, statement: Statement) -> bool:
    """Chinese has no spaces, and its tagger takes many parts of a compound for verbs."""
    if statement.language != "zh":
        return False
    touching = [word for word in statement.words if phrase.start == word.end or phrase.end == word.start]
    return any(
        word.tag in "NPAV"
        and word.text not in FUNCTION_WORDS["zh"]
        and (word.tag in "NP" or commonness(word.text) < 4.4 or word.text in "化性型式")
        for word in touching
    )


def _specificity(phrase: Phrase, statement: Statement, vocabulary: Vocabulary, answer: str) -> float:
    words = [
        word for word in statement.words if phrase.start <= word.start < phrase.end and word.text[0].isalnum()
    ]
    if not words:
        return 0.0
    if phrase.sort is Sort.NAME:
        return 0.4 * (len(words) > 1) - 0.5 * (phrase.start == 0)
    vague = is_vague(words[-1].text)
    rarity = min(2.0, max(0.0, 4.9 - min(commonness(word.text) for word in words)))
    recurrence = min(vocabulary.count(answer) - 1, 2) * (0.55 if len(words) > 1 else 0.25)
    marked = 1.6 * (answer in vocabulary.marked)
    if _is_fragment(phrase, statement) or not (
        marked or recurrence or statement.language == "en" or _ends_clause(phrase, statement)
    ):
        return -2.0
    rarity *= 1 if marked or recurrence else 0.6  # a rare word used once is more often style than subject
    return (
        rarity + recurrence + marked + 0.5 * (1 < len(words) <= 3) - (2.0 if len(words) == 1 else 0.9) * vague
    )
