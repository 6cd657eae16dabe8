"""Recall@5 and joint hits with no language model, channel by channel: python -m benchmarks.retrieval DATA"""

import sys
from pathlib import Path

import numpy as np

from benchmarks import corpora
from knowtree.answering import ranking
from knowtree.answering.channels import Channel

UNSEEN = "2wiki-hipporag-retrieval"  # the ranker is not fitted to it
K = 5


def by_fusion(signals):
    return signals[:, ranking.FUSED]


TEXT, VECTORS, GRAPH = Channel
WAYS = {
    "full text": {"channels": [TEXT], "scorer": by_fusion},
    "vectors": {"channels": [VECTORS], "scorer": by_fusion},
    "both, fused": {"channels": [TEXT, VECTORS], "scorer": by_fusion},
    "all three, fused": {"scorer": by_fusion},
    "ranked, no graph": {"channels": [TEXT, VECTORS]},
    "ranked, no vectors": {"channels": [TEXT, GRAPH]},
    "ranked": {},
}


def recalls(corpus, options):
    searcher = corpus.searcher(**options)
    for question in corpus.questions:
        names = list(dict.fromkeys(one.stored.name for one in searcher.search(question.text, 2 * K)))
        yield len(question.documents.intersection(names[:K])) / len(question.documents)


def main(data):
    sets = [corpora.multihop(data, name) for name in (*corpora.MULTIHOP, UNSEEN)]
    fitted = {question.text for corpus in sets[:-1] for question in corpus.questions}
    sets[-1].questions[:] = [question for question in sets[-1].questions if question.text not in fitted]
    sets += [corpora.multihop(data, name, titled=False) for name in corpora.MULTIHOP]
    for corpus in sets:
        for way, options in WAYS.items() if "untitled" not in corpus.name else [("ranked", {})]:
            found = np.array(list(recalls(corpus, options)))
            print(
                f"{corpus.name} ({len(found)}), {way}:",
                f"recall {found.mean():.3f}, joint hits {(found == 1).mean():.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
