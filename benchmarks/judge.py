"""The built-in judge on labelled pairs: python -m benchmarks.judge [PAIRS.txt]"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from knowtree.models.lineup import Models
from knowtree.shared.settings import Settings
from knowtree.shared.types import Candidate, Node, Relation

PAIRS = Path(__file__).with_name("pairs.txt")


def judged(path: Path = PAIRS) -> Iterator[tuple[str, Relation, str]]:
    """Each pair's label, its verdict and its line."""
    models = Models(Settings())
    embedder, judge = models.embedder, models.builtin_judge
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            label, *sides = line.split(" | ")
            a, b = Node(sides[0], sides[1]), Node(sides[2], sides[3])
            yield label, judge.judge([Candidate(a, b, embedder.cosine(a.statement, b.statement))])[0], line


if __name__ == "__main__":
    counts = Counter((label, relation) for label, relation, _ in judged(*map(Path, sys.argv[1:])))
    for label in ("same", "conflict", "apart"):
        print(f"{label:<9}", ", ".join(f"{counts[label, relation]} {relation}" for relation in Relation))
