"""Tell that the documents do not answer, though they are about what is asked."""

from collections.abc import Sequence

from knowtree.answering.builtin.chain import CERTAIN, SURE, Chain
from knowtree.answering.builtin.clues import Clue, Clues
from knowtree.answering.builtin.needs import codes_in, holds, is_content, spellings
from knowtree.answering.questions import Wants
from knowtree.knowledge.keywords import keywords, normal
from knowtree.models.builtin.words import tagged
from knowtree.models.embedder import Embedder
from knowtree.shared.text import has_han

DOUBTFUL = 3.0  # a relevance below which the word for what is asked must be there
HOPELESS = -6.0
SYNONYM = 0.75  # the cosine of two words


def absent_from(clues: Clues, chain: Chain, embedder: Embedder) -> str:
    """What the question turns on and no sentence has, as words to search for."""
    needs, links = clues.needs, chain.links
    best, is_met = max(clue.relevance for clue in links), any(clue.meets for clue in links)
    if has_han(needs.question) != has_han(chain.anchor.evidence.text):  # then words prove nothing
        return "" if best > 0.5 else needs.question
    if needs.dimensions and best < CERTAIN and not is_met:
        # A table may give the figure bare, under a column that names what it measures.
        return (
            ""
            if _has_any(links, needs.measured)
            else " ".join([*needs.names, *(needs.asked or needs.concepts)])
        )
    is_nobody = needs.wants is Wants.PERSON and not (is_met or has_han(needs.question))
    if best >= (CERTAIN if is_nobody else SURE):
        return ""
    everything = " ".join(map(_text, clues.all))
    words = spellings(everything)
    unknown = [name for name in needs.names if words.isdisjoint(keywords(name))]
    unknown += [
        code for code in sorted(needs.codes - codes_in(everything)) if not words.issuperset(keywords(code))
    ]
    if unknown:
        return " ".join(dict.fromkeys(unknown))
    covered = len(frozenset().union(*(clue.near for clue in links)))
    if needs.gathers and needs.hops and covered:  # no document need have a word for what its things share
        return ""
    # A date or a place answers without the verb that asks for it, and a long question has words to spare.
    is_excused = (is_met and needs.wants in (Wants.TIME, Wants.PLACE)) or covered >= (3 if needs.hops else 5)
    if (
        needs.asked
        and (best < DOUBTFUL or is_nobody)
        and not is_excused
        and not _says(links, needs.asked, embedder)
    ):
        return " ".join([*needs.names, *needs.asked])
    if covered < len(needs.concepts) and covered < 2 and chain.anchor.relevance < HOPELESS:
        return needs.question
    share = covered / max(1, len(needs.concepts))
    return needs.question if share < 0.5 and share + best / 10 < 0.15 else ""


def _has_any(links: Sequence[Clue], words: Sequence[str]) -> bool:
    return any(holds(spellings(_text(clue)), normal(word)) for clue in links for word in words)


def _says(links: Sequence[Clue], asked: Sequence[str], embedder: Embedder) -> bool:
    if _has_any(links, asked):
        return True
    text = " ".join(map(_text, links[:2]))
    words = [
        w.text
        for w in tagged(text, "zh" if has_han(text) else "en")
        if w.text.isalpha() and is_content(w.text)
    ]
    vectors = embedder.remember([word.lower() for word in (*asked, *words[:80])])
    return any(float(a @ b) >= SYNONYM for a in vectors[: len(asked)] for b in vectors[len(asked) :])


def _text(clue: Clue) -> str:
    return f"{clue.evidence.heading} {clue.evidence.text}"
