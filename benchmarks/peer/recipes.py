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
    """Quotes written out, and 3 + 3 candidates in a card's document and 3 + 3 outside it.

    Each pair is asked once, in one order. It has no triples, and its topics are not counted.
    """
    meter = Meter()
    for document in documents:
        for chunk, drafts in document.chunks:
            topics = defaultdict(list)
            for one in drafts:
                quote = " ".join(chunk.sentences[n].text for n in one.cites)
                topics[one.topic].append(
                    {"q": one.question, "a": one.answer, "s": quote, "needs": one.builds_on}
                )
            reply = {"topics": [{"name": name, "cards": cards} for name, cards in topics.items()]}
            meter.spent += cost(
                extraction.request(document.trace.outline, chunk).text, json.dumps(reply, ensure_ascii=False)
            )
    for a, b in _two_passes([document.cards for document in documents], pool.vectors):
        meter(judging.pair_request(a, b), judging.PairReply, lambda reply: reply)
    return meter.spent


def _two_passes(documents, vectors):
    pairs, earlier = set(), _Shelf(vectors)
    for cards in documents:
        keys = dict(zip(cards, key_terms(cards), strict=True))
        own = _Shelf(vectors).add(keys)
        pairs |= {
            frozenset((card, other))
            for shelf in (own, earlier)
            for card in cards
            for other in shelf.found(card, keys[card])
        }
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
