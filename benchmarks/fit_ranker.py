"""Fit knowtree/answering/ranker.json: python -m benchmarks.fit_ranker DATA

DATA holds multihop/ and train/. The ranker learns from its own choices, round by round. Recall is
cross-validated: each question is ranked by a network that was fitted without it.
"""

import json
import sys
import warnings
from pathlib import Path
from zlib import crc32

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks import corpora
from knowtree.answering import ranking
from knowtree.answering.search import Search
from knowtree.store import passages

FOLDS, ROUNDS, HIDDEN, DEPTH = 3, 2, 24, 5
FILE = Path(ranking.__file__).with_name("ranker.json")


def fold(question):
    return crc32(question.text.encode()) % FOLDS


def by_fusion(signals):
    return signals[:, ranking.FUSED] * 0.4 + signals[:, ranking.ADDED] * 0.2


def episodes(corpus, scorers):
    """For each question: its fold, its recall, and every candidate's signals and label at each step."""
    searcher = corpus.searcher(scorer=by_fusion)
    vectors = searcher.embedder.embed([question.text for question in corpus.questions])
    with searcher.database.read() as transaction:
        view = searcher.catalogue.view(transaction, searcher.kb_id)
        stored = passages.get(transaction, view.ids.tolist())
        names = np.array([stored[id].name for id in view.ids.tolist()])
        for question, vector in zip(corpus.questions, vectors, strict=True):
            search = Search(searcher, transaction, view, question.text, vector, DEPTH)
            wanted, steps = set(question.documents), []
            for _ in range(DEPTH):
                rows, signals = search.ranking.candidates()
                steps.append((signals, np.isin(names[rows], list(wanted))))
                chances = scorers[fold(question)](signals)
                search.follow(int(row := rows[chances.argmax()]), float(chances.max()))
                wanted.discard(names[row])
            yield fold(question), 1 - len(wanted) / len(question.documents), steps


def fit(steps):
    signals, labels = (np.concatenate(part) for part in zip(*steps, strict=True))
    model = MLPClassifier(
        (HIDDEN,), alpha=0.03, batch_size=1024, learning_rate_init=0.004, max_iter=14, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(signals, labels)
    layers = (model.coefs_[0], model.intercepts_[0], model.coefs_[1][:, 0], model.intercepts_[1])
    return [layer.astype(float).round(3) for layer in layers]


def main(data):
    sets = [corpora.multihop(data, name, titled) for titled in (True, False) for name in corpora.MULTIHOP]
    sets += [corpora.single_hop(data, name) for name in corpora.SINGLE_HOP]
    scorers, seen = [by_fusion] * FOLDS, []
    for round in range(ROUNDS + 1):
        played = {corpus.name: list(episodes(corpus, scorers)) for corpus in sets}
        recalls = (
            f"{name} {np.mean([one[1] for one in found]):.3f} ({np.mean([one[1] == 1 for one in found]):.3f})"
            for name, found in played.items()
        )
        print(f"round {round}, recall@{DEPTH} (joint hits):", ", ".join(recalls), flush=True)
        seen = [*seen[-1:] * (round > 1), [one for found in played.values() for one in found]]
        steps = [(number, step) for some in seen for number, _, own in some for step in own]
        if round < ROUNDS:
            scorers = [
                ranking.network(*fit([step for n, step in steps if n != left_out]))
                for left_out in range(FOLDS)
            ]
    layers = [layer.tolist() for layer in fit([step for _, step in steps])]
    FILE.write_text(json.dumps({"layers": layers}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
