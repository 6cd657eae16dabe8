"""The tokens that each way of asking spends on the same cards, counted with a real tokenizer."""

import json
from collections import Counter, defaultdict

import numpy as np

from benchmarks.texts import tokens
from knowtree.evaluation.candidates import Setup
from knowtree.knowledge.neighbours import MIN_COSINE, NEAREST
from knowtree.knowledge.refd import key_terms, strongest
from knowtree.knowledge.terms import terms
from knowtree.models.chat_judge import ChatJudge
from knowtree.prompts import extraction, judging, replies
from knowtree.shared.types import Kind
from knowtree.workers.refd import REFERENCES
from simulator.replies import reply_to


def cost(prompt, reply):
    """A prompt's prefix is its instructions, which end where its JSON is shown."""
    end = prompt.index("\n\n", prompt.index("JSON only:"))
    return Counter(calls=1, prompt=tokens(prompt), prefix=tokens(prompt[:end]), output=tokens(reply))


class Meter:
    """Asks the simulated model, and keeps the sum."""

    def __init__(self):
        self.spent = Counter()

    def __call__(self, request, shape, accept):
        _, reply = reply_to(request.text, set(request.schema["properties"]))
        self.spent += cost(request.text, reply)
        return accept(replies.read(reply, shape)[0])


def pairwise(pool):
    """Knowtree's candidates with KNOWTREE_JUDGING=pairwise, as a judge adapter is asked."""
    ChatJudge(meter := Meter(), batched=False).judge([one for _, one in pool.candidates(Setup())])
    return meter.spent


def plain(documents, pool):
    """Quotes written out, and 3 + 3 candidates in a node's document and 3 + 3 outside it.

    Each pair is asked once, in one order. It writes no triples.
    """
    meter = Meter()
    for document in documents:
        for chunk, drafts in document.chunks:
            prompt = extraction.request(document.trace.outline, chunk).text
            meter.spent += cost(prompt, json.dumps(_written_out(chunk, drafts), ensure_ascii=False))
    for kind in Kind:
        nodes = [
            list({one.node: 0 for found in document.mentions for one in found if one.node.kind is kind})
            for document in documents
        ]
        for a, b in _two_passes(nodes, pool.vectors):
            meter(judging.pair_request(a, b), judging.PairReply, lambda reply: reply)
    return meter.spent


def _written_out(chunk, drafts):
    topics = {name: f"t{n}" for n, name in enumerate(dict.fromkeys(one.topic for one in drafts), 1)}
    cards = [
        {"id": f"q{n}", "topic": topics[one.topic], "question": one.question, "answer": one.answer}
        | {"evidence": " ".join(chunk.sentences[cite].text for cite in one.cites)}
        for n, one in enumerate(drafts, 1)
    ]
    return {"topics": [{"id": id, "name": name} for name, id in topics.items()], "qas": cards}


def _two_passes(documents, vectors):
    pairs, earlier = set(), _Shelf(vectors)
    for nodes in documents:
        keys = {
            node: own if node.kind is Kind.CARD else set()
            for node, own in zip(nodes, key_terms(nodes), strict=True)
        }
        for shelf in (_Shelf(vectors).add(keys), earlier):
            pairs |= {frozenset((node, other)) for node in nodes for other in shelf.found(node, keys[node])}
        earlier.add(keys)
    return [ends for ends in pairs if len(ends) == 2]


class _Shelf:
    def __init__(self, vectors):
        self._vectors, self._cards, self._matrix = vectors, [], []
        self._asked_by, self._used_by = defaultdict(list), defaultdict(list)

    def add(self, keys):
        for card, own in keys.items():
            for postings, listed in ((self._asked_by, own), (self._used_by, terms(card.answer))):
                for term in listed:
                    postings[term].append(card)
        self._cards += keys
        self._matrix = np.array([self._vectors[card] for card in self._cards])
        return self

    def found(self, card, keys):
        cosines = self._matrix @ self._vectors[card] if self._cards else np.empty(0)
        close = (self._cards[n] for n in np.argsort(-cosines)[: NEAREST + 1] if cosines[n] >= MIN_COSINE)
        nearest = [other for other in close if other != card][:NEAREST]
        return nearest + strongest(card, keys, terms(card.answer), self._asked_by, self._used_by, REFERENCES)
