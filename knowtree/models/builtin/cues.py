"""The phrases by which a sentence shows that it leans on its context, or defines a term.

They are data: `lexicon/` has a file for each language. A language without one still gets blanks,
from emphasis, figures, names and recurring words.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_NEVER = re.compile("(?!)")


@dataclass(frozen=True)
class Cues:
    leaning: re.Pattern[str] = _NEVER
    """The sentence means little, or something else, away from its neighbours."""
    pointing: re.Pattern[str] = _NEVER
    """It leans on a figure, a table or another part of the text, which no neighbour makes up for."""
    pronoun: re.Pattern[str] = _NEVER
    demonstrative: re.Pattern[str] = _NEVER
    sequel: re.Pattern[str] = _NEVER
    """An opener that can be left out only where names or dates say what is meant."""
    joint: re.Pattern[str] = _NEVER
    """Where a sentence may be cut, so that what comes before is true by itself."""
    exception: re.Pattern[str] = _NEVER
    """The rest is not true without the clause that has it."""
    governing: re.Pattern[str] = _NEVER
    """A condition or someone's claim, which may reach past a joint."""
    opener: re.Pattern[str] = _NEVER
    """A link to the sentence before, which can be left out."""
    consequence: re.Pattern[str] = _NEVER
    """An opener after which the rest may hold only under an earlier condition."""
    narration: re.Pattern[str] = _NEVER
    """The author speaks of the text, the code or an invented example, not of the subject."""
    speaker: re.Pattern[str] = _NEVER
    """The paragraph is in the first person."""
    addressing: re.Pattern[str] = _NEVER
    """The author speaks to the reader."""
    chatty: re.Pattern[str] = _NEVER
    """Less likely to state a fact worth keeping."""
    example: re.Pattern[str] = _NEVER
    """The rest of the paragraph is probably about one case or one picture."""
    aside: re.Pattern[str] = _NEVER
    """Where a complete statement may end although its sentence goes on."""
    unfinished: re.Pattern[str] = _NEVER
    """The text before an aside is no statement by itself."""
    naming: re.Pattern[str] = _NEVER
    """Ends just before a term that the sentence introduces."""
    explaining: re.Pattern[str] = _NEVER
    """Ends just before a purpose, a reason or a list of parts."""
    equating: re.Pattern[str] = _NEVER
    """Runs over a subject that picks out one thing, to where that thing is named."""
    taking: re.Pattern[str] = _NEVER
    """Ends at a verb whose object is the point. English finds these by their tags instead."""
    predicate: re.Pattern[str] = _NEVER
    """Has the group `subject`, and ends just before what the subject does."""
    definition: re.Pattern[str] = _NEVER
    """Has the groups `term`, `verb` and `meaning`. Case counts."""
    question: str = ""
    """What a definition is asked with."""


@cache
def cues_of(language: str) -> Cues:
    if not language:
        return Cues()
    entries = tomllib.loads(lexicon_file(f"{language}.toml"))
    question, definition = entries.pop("question"), re.compile(entries.pop("definition"))
    patterns = {name: re.compile("|".join(found), re.IGNORECASE) for name, found in entries.items()}
    return Cues(**patterns, definition=definition, question=question)


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(
        word.replace("_", " ") for word in tomllib.loads(lexicon_file("words.toml"))[name].split()
    )


def lexicon_file(name: str) -> str:
    return files("knowtree.models.builtin").joinpath("lexicon", name).read_text("utf-8")
