"""Whether Knowtree's candidates lose duplicates that plain 3 + 3 find: python -m benchmarks.merging [DATA]

Each set is two decks. Both ways of choosing get the same judge, the built-in one, a pair at a time. "Reached"
is what a perfect judge would find. DATA has qa/xquad-en, qa/xquad-zh and pairs/ (PAWS and PAWS-X).
"""

import sys
from pathlib import Path

from benchmarks import corpora
from benchmarks.judge import PAIRS
from knowtree.evaluation.candidates import Pool, Setup
from knowtree.models.lineup import Models
from knowtree.shared.settings import Settings
from knowtree.shared.types import Mention, Node, Relation

SETUPS = {"3 + 3": Setup(min_cosine_elsewhere=-1, translations=False), "Knowtree": Setup()}
MOST = 300  # pairs of a set


def labelled(data):
    """Each set's pairs, with whether they are the same."""
    rows = [line.split(" | ") for line in PAIRS.read_text("utf-8").splitlines() if not line.startswith("#")]
    yield PAIRS.name, [(Node(*row[1:3]), Node(*row[3:5]), row[0] == "same") for row in rows]
    if data:
        english, chinese = (
            {
                one["id"]: Node(one["question"], one["answers"][0])
                for one in corpora.lines(data / "qa" / name / "gold.jsonl")
            }
            for name in ("xquad-en", "xquad-zh")
        )
        yield "XQuAD", [(english[id], chinese[id], True) for id in english if id in chinese][-MOST:]
        for file in sorted((data / "pairs").glob("*.jsonl")):
            rows = corpora.lines(file)[-MOST:]
            cards = ([Node(f"{one[side]} ____", ".") for side in "ab"] for one in rows)
            yield file.stem, [(*both, one["label"] == 1) for both, one in zip(cards, rows, strict=True)]


def compare(name, pairs, models):
    same = {frozenset((a, b)) for a, b, is_same in pairs if is_same and a != b}
    decks = [[[Mention(pair[side]) for pair in pairs]] for side in (0, 1)]
    pool = Pool(decks, models.embedder)
    found = {label: {one for _, one in pool.candidates(setup)} for label, setup in SETUPS.items()}
    everything = list(set().union(*found.values()))
    verdicts = dict(zip(everything, models.builtin_judge.judge(everything), strict=True))
    for label, candidates in found.items():
        asked = {frozenset((one.a, one.b)) for one in candidates}
        merged = {frozenset((one.a, one.b)) for one in candidates if verdicts[one] is Relation.SAME}
        reached, right = len(same & asked) / len(same), len(same & merged)
        print(
            f"{name}, {label}: {len(asked):,} pairs; of {len(same)} duplicates {reached:.3f} reached",
            f"and {right / len(same):.3f} found; precision {right / len(merged):.3f}",
        )


if __name__ == "__main__":
    lineup = Models(Settings())
    for labelled_set in labelled(Path(sys.argv[1]) if sys.argv[1:] else None):
        compare(*labelled_set, lineup)
