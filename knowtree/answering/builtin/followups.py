"""Make a follow-up question stand alone, from the question and the answer before it."""

import re

from knowtree.answering.questions import GOES_ON, POINTS_BACK, Wants, wants
from knowtree.knowledge.keywords import is_function_word
from knowtree.models.builtin.names import names_in
from knowtree.shared.answers import Answer
from knowtree.shared.text import count_words, has_han

_POSSESSIVES = ("its", "their", "his")


def standing_alone(question: str, last: Answer) -> str:
    before = last.understood_as or last.question
    own, subject = names_in(question), _subject(before)
    pronoun = POINTS_BACK.search(question)
    if pronoun and not any(question.find(name) < pronoun.start() for name in own):
        name = _answer_as_a_name(before, last) or subject
        spelt = (
            f"{name}'s" if pronoun[0].lower() in _POSSESSIVES else f"{name}的" if pronoun[0] == "其" else name
        )
        return question[: pronoun.start()] + spelt + question[pronoun.end() :] if name else question
    if GOES_ON.search(question) or count_words(question) <= 3:
        rest = GOES_ON.sub("", question).strip(" ?？")
        if wants(rest) is not Wants.THING or re.match("(?i)wh(at|ich)", rest):  # "And where?"
            return f"{rest} {subject}?" if subject and not own else question
        if subject:  # "What about the FR-12?"
            return before.replace(subject, re.sub("^the ", "", rest), 1)
    return question


def _answer_as_a_name(question: str, last: Answer) -> str | None:
    """After "What regulates the pressure?", "it" is the regulator. After "Where is the pump?", the pump."""
    asks_for_one = (
        wants(question) in (Wants.THING, Wants.PERSON) and last.answer and count_words(last.answer) <= 6
    )
    return last.answer if asks_for_one and names_in(last.answer or "") else None


def _subject(question: str) -> str:
    """The whole phrase around its first code or name, or else its last content words."""
    names = names_in(question)
    if not names:
        words = [word for word in re.findall(r"\w+", question) if not is_function_word(word)]
        return "" if has_han(question) else " ".join(words[-2:])
    found = re.search(rf"(?:(?<=the )[a-z]+ )?{re.escape(names[0])}", question)
    return found[0] if found else names[0]
