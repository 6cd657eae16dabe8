"""Texts for tests."""

import json
import random
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"
MANUALS = Path(__file__).parent / "answering" / "manuals"
HOSTILE = [
    "</script><script>document.title = 'ran'</script>",
    "<img src=x onerror=\"document.title = 'ran'\"> [link](https://example.com) ![a](b.png)",
    r"$\href{javascript:alert(1)}{x} \text{<img src=x>} [a](b)$ <!--",
    "# not a heading {{ 7 * 7 }} &amp; *stars*",
]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmprstvz" for vowel in "aou"]
_WORDS = [f"{first}{second}x" for first in _SYLLABLES[:20] for second in _SYLLABLES]


def article(seed, sections=3, paragraphs=6):
    """About 1,000 tokens a section, so that each is a chunk. Other seeds share no sentence with it."""
    chance = random.Random(seed)

    def sentence():
        return " ".join(chance.sample(_WORDS, 15)).capitalize() + "."

    def section(number):
        body = "\n\n".join(" ".join(sentence() for _ in range(10)) for _ in range(paragraphs))
        return f"## Part {'ABCDEFGHIJKLMNOPQRSTUVWXYZ'[number % 26] * (1 + number // 26)}\n\n{body}\n"

    return f"# Article {seed}\n\n" + "\n".join(map(section, range(sections)))


def deck(*cards):
    return "".join(
        json.dumps(dict(zip(("question", "answer", "topic"), card, strict=False))) + "\n" for card in cards
    )
