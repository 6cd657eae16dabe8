import json
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowtree.evaluation.candidates import Pool, Setup
from knowtree.evaluation.material import gather
from knowtree.evaluation.results import Estimate, averaged
from knowtree.models.embedder import Embedder
from simulator.server import saying
from tests.samples import article, deck

RED = {"document": "a.md", "question": "At what pressure does the red valve open?", "answer": "4 bar"}
BOTH = {"document": "a.md", "question": "What are the valves made of?", "answer": "brass and steel"}
GREEN = {"document": "a.md", "question": "Where is the green valve?", "answer": "In the cellar"}
TEXT = "# Valves\n\nThe red valve opens at 4 bar. The blue valve is made of brass."
TEXT += " The red valve is made of steel."
CARDS = [
    {"q": "At what pressure does the red valve open?", "a": "4 bar", "s": [1]},
    {"q": "What is the blue valve made of?", "a": "brass", "s": [2]},
    {"q": "What is this valve made of?", "a": "steel", "s": [3]},
]


def jsonl(write, name, *lines):
    return write(name, "".join(json.dumps(line) + "\n" for line in lines))


def measured(run, *arguments):
    status, printed, error = run("eval", *arguments, "--json")
    assert status == 0, error
    return {
        section["title"]: {
            variant: {name: found["mean"] for name, found in figures.items()}
            for variant, figures in section["variants"].items()
        }
        for section in json.loads(printed)["sections"]
    }


@pytest.fixture
def valves(run, server, write):
    reply = saying(topics=[{"name": "Valves", "cards": CARDS}])
    server.fault = lambda exchange: reply if exchange.kind == "extract" else None
    run("add", write("a.md", TEXT))
    return jsonl(write, "reference.jsonl", RED, BOTH, GREEN, RED | {"document": "elsewhere.md"})


def test_the_second_review_lets_two_cards_cover_one_reference(run, valves):
    assert measured(run, "cards", "--reference", valves)["Cards"]["all"] == pytest.approx(
        {
            "recall": 2 / 3,
            "recall, first review": 1 / 3,
            "precision": 1,
            "self-contained": 2 / 3,
            "cards": 3,
            "small topics": 0,
        }
    )


def test_a_chat_reviewer_has_the_last_word_on_every_measure(run, server, write):
    run("add", write("a.md", article(1, 2)))

    def review(exchange):
        if '"linked"' in exchange.prompt:  # it finds nothing related, until it looks again
            return saying(linked='"why"' in exchange.prompt)
        return saying(supported=[], standalone=[], fitting=[])

    server.fault = review
    found = measured(run, "cards", "--reviewer", "strict")["Cards"]["all"]
    zero = {"precision", "self-contained", "topic fit", "edges, first review"}
    assert {name for name, score in found.items() if score == 0} >= zero
    assert (found["edges"], found["unlinked"], found["unlinked, first review"]) == (1, 1, 1)
    assert server.exchanges[-1].body["model"] == "strict"


@pytest.mark.parametrize(
    ("line", "cause"),
    [(RED | {"document": "b.md"}, "none of this knowledge base"), ({"question": "Why?"}, "each line needs")],
)
def test_a_reference_that_does_not_fit_is_refused(run, valves, write, line, cause):
    status, _, error = run("eval", "cards", "--reference", jsonl(write, "bad.jsonl", line))
    assert (status, cause in error) == (1, True)


def test_merging_is_scored_by_pairs(run, write):
    first = [
        ("Where is the red valve?", "By the door"),
        ("Who built the pump?", "Ada"),
        ("Is it hot?", "Yes"),
    ]
    second = [
        ("The red valve is where?", "By the door"),
        ("Whose work is the pump?", "Ada"),
        ("It is hot?", "Yes"),
    ]
    for name, cards in (("a", first), ("b", second)):
        run("import", write(f"{name}.jsonl", deck(*cards)))
    lines = [{"question": card[0], "id": id} for card, id in zip(first + second, "xyzxyw", strict=True)]
    found = measured(run, "merging", jsonl(write, "groups.jsonl", *lines))
    assert found["Merging"]["all"] == {"precision": 0.5, "recall": 0.5}


def test_the_candidates_that_are_studied_are_the_ones_that_are_served(kb, write):
    for seed in (1, 2):
        kb.add(write(f"{seed}.md", article(seed, 2)))
    documents = gather(kb)
    served = {frozenset((one.a, one.b)) for document in documents for one in document.trace.pairs}
    pool = Pool([document.mentions for document in documents], Embedder(kb.settings.embedder))
    studied = {frozenset((one.a, one.b)) for _, one in pool.candidates(Setup())}
    assert studied == served and len(served) > 30


def test_ablations_vary_one_thing_and_store_nothing(run, server, write, tmp_path):
    run("add", write("<b>$a$.md", article(1, 2)))
    before = run("export")[1], run("usage", "--json")[1]
    found = measured(run, "ablations", "--reviewer", "simulated", "--report", tmp_path / "report.html")
    per_card = {name: row["candidates per card"] for name, row in found["Candidates"].items()}
    assert per_card["vector only"] < per_card["vector and RefD"] <= per_card["as served"] < per_card["k = 10"]
    assert found["Candidates"]["vector only"]["links found"] < found["Candidates"]["k = 10"]["links found"]
    judging = found["Judging"]
    assert judging["batched"]["tokens per pair"] < judging["pairwise"]["tokens per pair"]
    assert found["Contents list"].keys() == {"with", "without"}
    assert {"Contents: " in prompt for prompt in server.prompts("extract")} == {True, False}
    assert (run("export")[1], run("usage", "--json")[1]) == before
    assert (tmp_path / "report.html").read_text().count("data:image/svg+xml") == 3


def test_a_documents_name_stays_text_in_the_report(run, write, tmp_path):
    run("add", write("<img src=x>.md", article(1, 1)))
    assert "precision" in run("eval", "cards", "--report", tmp_path / "report.html")[1]
    page = (tmp_path / "report.html").read_text()
    assert "<img src=x>" not in page and "<img src=x>.md" in unescape(page)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=8))
def test_an_interval_lies_within_the_values(values):
    found = Estimate.of(values)
    assert min(values) - 1e-9 <= found.low <= found.high <= max(values) + 1e-9


def test_documents_weigh_alike_and_only_where_they_have_the_measure():
    found = averaged([{"recall": 1.0, "cards": 90}, {"recall": 0.0, "cards": 10}, {"cards": 20}])
    assert [(one.mean, one.n) for one in found.values()] == [(0.5, 2), (40, 3)]
