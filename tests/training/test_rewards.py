import json

import pytest

from knowtree.evaluation.reviewers import WordReviewer
from knowtree.shared.types import Chunk, Draft, Outline, Sentence
from knowtree.training.examples import ExtractExample
from knowtree.training.rewards import Rewards, rewards

RED = ("At what pressure does the red valve open?", "4 bar", 1)
BLUE = ("What is the blue valve made of?", "brass", 2)
EXAMPLE = ExtractExample(
    document="a",
    outline=Outline("Valves"),
    chunk=Chunk((Sentence("The red valve opens at 4 bar."), Sentence("The blue valve is made of brass."))),
    drafts=tuple(Draft("Valves", q, a, (s - 1,)) for q, a, s in (RED, BLUE)),
)


def earned(*cards, example=EXAMPLE):
    topics = [{"name": "Valves", "cards": [{"q": q, "a": a, "s": [s]} for q, a, s in cards]}]
    return rewards(json.dumps({"topics": topics}), example, WordReviewer())


def test_the_reference_earns_everything():
    assert rewards(EXAMPLE.reply, EXAMPLE, WordReviewer()).total == 1


@pytest.mark.parametrize(
    "text", ["Sure!", EXAMPLE.reply[:-9], f"```json\n{EXAMPLE.reply}\n```", '{"topics": 1}']
)
def test_anything_but_clean_json_is_invalid(text):
    assert rewards(text, EXAMPLE, WordReviewer()) is None


def test_each_fault_costs_its_own_reward():
    assert earned(RED) == Rewards(recall=0.5, accuracy=1, structure=1)
    assert earned((RED[0], "5 bar", 1), BLUE) == Rewards(recall=0.5, accuracy=0.5, structure=1)
    assert earned((*RED[:2], 2), BLUE).accuracy == 0.5
    assert earned((*RED[:2], 9), BLUE).recall == 0.5


def test_neither_padding_nor_silence_pays():
    padded = earned(RED, BLUE, RED, BLUE)
    assert (padded.recall, padded.accuracy) == (1, 0.5) and padded.structure < 0.5
    assert earned().total == 0 < earned(RED).total


def test_where_there_is_nothing_to_learn_no_cards_are_right():
    empty = EXAMPLE.model_copy(update={"drafts": ()})
    assert (earned(example=empty).total, earned(RED, example=empty).total) == (1, 0)
