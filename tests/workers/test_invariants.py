"""The store's promises, under jobs that run in any order, repeat and crash, while documents come and go."""

import random
from contextlib import suppress
from dataclasses import dataclass
from zlib import crc32

import pytest
from sqlalchemy import select, update

from knowtree import KnowledgeBase
from knowtree.knowledge.clusters import choose_leaders
from knowtree.models.lineup import Models
from knowtree.shared.errors import ModelError, NotFound, UsageError
from knowtree.shared.reports import Stage
from knowtree.shared.types import Node, Relation, pair
from knowtree.store import jobs, snapshot, tables
from knowtree.workers.context import NotYet
from knowtree.workers.execute import HANDLERS, complete, release, run_next, set_back, sweep
from tests.parts import assert_parts_are_as_in_the_whole
from tests.remains import holders
from tests.samples import deck

SUBJECTS = ["red valve", "blue pump", "green tank", "black filter", "white cable", "grey sensor"]
WORDINGS = [
    "Where does the {} stand",
    "Where exactly does the {} stand",
    "Where does the {} stand now",
    "So where does the {} stand",
]


class FickleJudge:
    """Mostly right, and so not transitive."""

    def judge(self, candidates):
        return [self.relate(candidate.a, candidate.b) for candidate in candidates]

    @staticmethod
    def relate(a, b):
        luck = crc32("".join(sorted((a.key, b.key))).encode()) % 20
        if a.answer.splitlines()[0] == b.answer.splitlines()[0]:
            return Relation.NONE if luck < 3 else Relation.CONFLICT if luck == 3 else Relation.SAME
        return Relation.SAME if luck == 0 else Relation.RELATED if luck < 8 else Relation.NONE


class Crash(Exception):
    pass


@dataclass
class World:
    kb: KnowledgeBase
    chance: random.Random
    write: object

    def __post_init__(self):
        self.context = self.kb._backend.context
        self.wanted = {}  # name -> the cards of its newest version
        self.versions = {}
        self.removed = {}  # name -> the cards that a restore would bring back
        self.purged = []  # words that only purged documents had
        self.secrets = {}
        self.unfinished = []  # attempts that have done their work, and not yet stored it

    def upload(self):
        name = f"deck{self.chance.randrange(4)}"
        subjects = self.chance.choices(SUBJECTS, k=self.chance.randint(1, 7))
        cards = [
            (self.chance.choice(WORDINGS).format(s) + "?", f"by the {s} door", self.chance.choice("AB"))
            for s in subjects
        ]
        secret = self.secrets.setdefault(name, f"secret{self.chance.getrandbits(40):x}")
        cards.append((f"Where does the {secret} stand?", "by the red valve door", "B"))
        self.removed.pop(name, None)
        report = self.kb.import_cards(self.write("deck.jsonl", deck(*cards)), name, wait=False)
        self.wanted[name] = {Node(question, answer).key for question, answer, _ in cards}
        self.versions[name, report.changes[0].document.version] = self.wanted[name]

    def cancel(self):
        if self.wanted:
            name = self.chance.choice(sorted(self.wanted))
            shown = next(d.shown_version for d in self.kb.status().documents if d.name == name)
            self.kb.cancel(name)
            del self.wanted[name]
            if shown:
                self.wanted[name] = self.versions[name, shown]

    def remove(self):
        if self.wanted:
            name = self.chance.choice(sorted(self.wanted))
            document = next(d for d in self.kb.status().documents if d.name == name)
            self.kb.remove(name, wait=False)
            self.removed[name] = self.versions[name, document.shown_version or document.version]
            del self.wanted[name]

    def restore(self):
        if self.removed:
            name = self.chance.choice(sorted(self.removed))
            self.kb.restore(name, wait=False)
            self.wanted[name] = self.removed.pop(name)

    def roll_back(self):
        if self.versions:
            name, number = self.chance.choice(sorted(self.versions))
            self.kb.rollback(name, number, wait=False)
            self.wanted[name] = self.versions[name, number]
            self.removed.pop(name, None)

    def purge(self):
        if self.secrets:
            name = self.chance.choice(sorted(self.secrets))
            self.kb.purge(name, wait=False)
            self.purged.append(self.secrets.pop(name))
            self.versions = {key: cards for key, cards in self.versions.items() if key[0] != name}
            self.wanted.pop(name, None)
            self.removed.pop(name, None)

    def reindex(self):
        self.kb.reindex(wait=False)

    def edit(self):
        ids = [one.id for card in self.kb.tree().cards for one in (card, *card.merged_from)]
        card, other = self.chance.choices(ids or ["none"], k=2)
        topic, name = self.chance.sample("ABC", 2)
        edits = [
            lambda: self.kb.edit_card(card, answer="elsewhere"),
            lambda: self.kb.hide_card(card),
            lambda: self.kb.move_card(card, topic),
            lambda: self.kb.merge_cards(card, other),
            lambda: self.kb.split_card(card),
            lambda: self.kb.rename_topic(topic, name),
        ]
        with suppress(NotFound, UsageError):
            self.chance.choice(edits)()

    def look(self):
        """A reader sees all of one version of each document, and nothing of any other."""
        with self.context.database.read() as transaction:
            view = snapshot.read(transaction, self.kb._backend.base.id)
        for document in view.documents:
            seen = {view.nodes[o.card].key for o in view.occurrences if o.source.document == document.id}
            whole = self.versions[document.name, document.version]
            assert seen == whole or (document.status != "ready" and seen <= whole)
        shown = {(document.name, document.version) for document in view.documents}
        assert {(hit.name, hit.version) for hit in self.kb.search("stand", 100).results} <= shown
        assert self.kb.check() == []
        assert_parts_are_as_in_the_whole(self.kb, self.chance, 3)

    def start(self):
        for stage in self.chance.sample(list(Stage), len(Stage)):
            with self.context.database.write() as transaction:
                job = jobs.claim(transaction, self.kb._backend.base.id, stage, 1000)
            if job:
                try:
                    return self.unfinished.append((job, HANDLERS[stage](self.context, job)))
                except NotYet:
                    return release(self.context, job)
        return None

    def finish(self):
        if self.unfinished:
            attempt = self.chance.choice(self.unfinished)
            try:
                complete(self.context, *attempt)
            except NotYet:
                release(self.context, attempt[0])
            if self.chance.random() < 0.8:  # otherwise it is delivered again later
                self.unfinished.remove(attempt)

    def crash_while_storing(self):
        def crashing(transaction):
            commit(transaction)
            raise Crash

        if self.unfinished:
            job, commit = self.chance.choice(self.unfinished)
            try:
                complete(self.context, job, crashing)
            except (Crash, NotYet) as error:
                set_back(self.context, job, error)

    def fail_for_good(self):
        if self.unfinished:
            job, _ = self.chance.choice(self.unfinished)
            set_back(self.context, jobs.Job(**{**vars(job), "attempts": jobs.MAX_ATTEMPTS}), ModelError("no"))

    def retry(self):
        with self.context.database.write() as transaction:
            jobs.retry(transaction, self.kb._backend.base.id)

    def lose_workers(self):
        with self.context.database.write() as transaction:
            transaction.execute(update(tables.job).values(due_at=0))
        sweep(self.context)

    def drain(self):
        self.lose_workers()
        self.retry()
        while left := self.kb._backend.summary().jobs:
            run_next(self.context, self.chance.choice(list(left)))
        for attempt in self.unfinished:
            assert not complete(self.context, *attempt)


@pytest.mark.parametrize(
    ("seed", "store"),
    [*((seed, "sqlite") for seed in range(20)), *((seed, "postgres") for seed in range(8))],  # each is slower
    indirect=["store"],
)
def test_nothing_is_lost_or_doubled_whatever_happens(seed, store, monkeypatch, quick_embedder, write):
    monkeypatch.setattr(Models, "judge", lambda *_: FickleJudge())
    monkeypatch.setattr("knowtree.documents.records.CARDS_PER_CHUNK", 3)
    monkeypatch.setattr("knowtree.workers.judge.PAIRS_PER_JOB", 8)
    with KnowledgeBase(retry_delay=0) as kb:
        world = World(kb, random.Random(f"{store}{seed}"), write)
        steps = {
            world.upload: 4, world.remove: 1, world.start: 45, world.finish: 55, world.retry: 1,
            world.crash_while_storing: 3, world.fail_for_good: 2, world.lose_workers: 1, world.cancel: 1,
            world.restore: 1, world.roll_back: 1.5, world.purge: 0.7, world.reindex: 0.3, world.edit: 3,
        }  # fmt: skip
        for number, step in enumerate(world.chance.choices(list(steps), list(steps.values()), k=300)):
            step()
            if number % 30 == 0:
                world.look()
        kb.backup(file := write("kb.zip", ""))
        with KnowledgeBase("copy") as copy:
            copy.restore_backup(file)
            assert copy.export() == kb.export()
            for document in world.secrets:
                copy.purge(document, wait=False)
        world.drain()
        assert holders(*world.purged) == []
        assert_edited_tree_is_sound(kb)
        for edit in kb.edits():
            kb.undo(edit.number)
        assert_invariants(world)


def assert_edited_tree_is_sound(kb):
    tree = kb.tree()
    ids, wordings = {card.id for card in tree.cards}, [w.id for c in tree.cards for w in (c, *c.merged_from)]
    assert len(set(wordings)) == len(wordings)
    assert kb.status().cards == len(ids)
    assert {leaf.card for branch in tree.branches for leaf in branch.leaves} == ids
    assert {end for edge in tree.edges for end in (edge.a, edge.b)} <= ids
    assert {card.topic for card in tree.cards} == {topic.id for topic in tree.topics}


def assert_invariants(world):
    kb, tree = world.kb, world.kb.tree()
    assert kb.check() == []
    assert kb.status().jobs == {}
    assert {document.name: document.status for document in tree.documents} == dict.fromkeys(
        world.wanted, "ready"
    )

    hits = kb.search("stand", 100).results
    assert {(hit.document, hit.version) for hit in hits} == {(one.id, one.version) for one in tree.documents}

    # Every card of every document is in exactly one cluster, which credits that document.
    clusters = [({card.id, *(other.id for other in card.merged_from)}, card) for card in tree.cards]
    assert sorted(id for ids, _ in clusters for id in ids) == sorted(set().union(*world.wanted.values()))
    for document in tree.documents:
        credited = [
            ids for ids, card in clusters if document.id in {source.document for source in card.sources}
        ]
        assert credited == [ids for ids, _ in clusters if ids & world.wanted[document.name]]

    with world.context.database.read() as transaction:
        view = snapshot.read(transaction, world.kb._backend.base.id)
        listed = transaction.execute(select(tables.candidate)).all()
    leaders = {id: shown.leader for id, shown in view.nodes.items()}
    assert all(
        view.links[pair(id, leader)] is Relation.SAME for id, leader in leaders.items() if id != leader
    )
    assert leaders == choose_leaders(sorted(leaders, key=lambda id: view.nodes[id].rank), view.links)
    assert {id for row in listed for id in row} <= leaders.keys()

    ends = [(edge.a, edge.b) for edge in tree.edges]
    assert len(set(ends)) == len(ends)
    assert all(a < b and {a, b} <= {card.id for card in tree.cards} for a, b in ends)
    assert {card.topic for card in tree.cards} == {topic.id for topic in tree.topics}
