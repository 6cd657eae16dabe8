"""Whose job is next."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from knowtree.shared.errors import QuotaSpent
from knowtree.shared.reports import Stage
from knowtree.shared.tenancy import Caps
from knowtree.store import backlog, bases, jobs, tenants, turns
from tests.stores import on_both_databases

pytestmark = on_both_databases


@pytest.fixture
def queue(database):
    def queue(tenant, count, stage=Stage.EXTRACT, kb="kb", **caps):
        with database.write() as transaction:
            id = tenants.find(transaction, tenant) or tenants.create(transaction, tenant, Caps(**caps))
            payloads = [{"name": f"{tenant}{n}"} for n in range(count)]
            jobs.add(transaction, bases.create(transaction, id, kb).id, None, stage, payloads)
        return id

    return queue


@pytest.fixture
def claim(database):
    def claim(stage=Stage.EXTRACT, *, finish=False, spends=True, **options):
        with database.write() as transaction:
            job = turns.claim(transaction, stage, 1000, turns.Scope(spends, **options))
            if job and finish:
                jobs.finish(transaction, job)
        return job

    return claim


def test_one_worker_takes_tenants_in_turn_and_each_ones_jobs_in_order(queue, claim):
    queue("a", 50)
    assert claim(finish=True).payload["name"] == "a0"
    queue("b", 3)
    assert [claim(finish=True).payload["name"] for _ in range(7)] == "b0 a1 b1 a2 b2 a3 a4".split()


def test_a_tenant_with_slow_jobs_gets_no_more_slots_than_the_others(queue, claim):
    slow = queue("slow", 50)
    for _ in range(4):
        claim()
    quick = queue("quick", 50)
    assert [claim().tenant_id for _ in range(5)] == [quick] * 4 + [slow]


def test_the_express_lane_is_for_tenants_with_little_waiting(queue, claim, database):
    queue("heavy", jobs.EXPRESS_JOBS + 1, Stage.PARSE)
    queue("heavy", 1)
    assert (claim(express=True), claim(Stage.PARSE, express=True)) == (None, None)
    light = queue("light", jobs.EXPRESS_JOBS)
    with database.read() as transaction:
        assert backlog.lanes_due(transaction) == [
            (Stage.EXTRACT, True),
            (Stage.PARSE, False),
            (Stage.EXTRACT, False),
        ]
    assert claim(express=True).tenant_id == light


def test_workers_that_claim_at_once_keep_to_a_cap_and_share_no_job(queue, claim):
    capped, free = queue("capped", 40, concurrency=3), queue("free", 40)
    with ThreadPoolExecutor(8) as pool:
        claimed = [job for job in pool.map(lambda _: claim(), range(100)) if job]
    assert Counter(job.tenant_id for job in claimed) == {capped: 3, free: 40}
    assert len({job.id for job in claimed}) == 43


def test_each_knowledge_base_has_one_merge_at_a_time(queue, claim):
    queue("a", 5, Stage.MERGE, "first")
    queue("a", 5, Stage.MERGE, "second")
    with ThreadPoolExecutor(8) as pool:
        claimed = [job for job in pool.map(lambda _: claim(Stage.MERGE), range(16)) if job]
    assert len(claimed) == len({job.kb_id for job in claimed}) == 2


def test_a_tenant_whose_only_job_is_backing_off_holds_nobody_up(queue, claim, database):
    queue("a", 1)
    job = claim()
    with database.write() as transaction:
        jobs.postpone(transaction, job, "later", 1000, counts=True)
    other = queue("b", 2)
    assert [job and job.tenant_id for job in (claim(), claim(), claim())] == [other, other, None]


def test_a_job_that_has_twice_lost_its_worker_goes_only_to_one_that_asks(queue, claim, database):
    queue("a", 1)
    for _ in range(2):
        job = claim(suspects=False)
        assert not job.suspected
        with database.write() as transaction:
            jobs.postpone(transaction, job, jobs.DIED, 0, counts=True)
    assert claim(suspects=False) is None
    assert claim().suspected


def test_spent_tokens_hold_only_the_jobs_that_need_them_and_only_that_month(
    queue, claim, database, monkeypatch
):
    monkeypatch.setattr(tenants, "_now", lambda: datetime(2027, 12, 31, 23, tzinfo=UTC))
    tenant = queue("a", 3, monthly_tokens=100)
    with database.write() as transaction:
        tenants.spend(transaction, tenant, 99)
    assert claim()
    with database.write() as transaction:
        tenants.spend(transaction, tenant, 1)
        with pytest.raises(QuotaSpent, match=r"100 tokens.*2028-01-01") as raised:
            tenants.require_tokens(transaction, tenant)
        piles = backlog.piles(transaction, [Stage.EXTRACT])
    assert raised.value.wait == 3600
    assert {pile.state: pile.jobs for pile in piles if pile.jobs} == {"running": 1, "held": 2}
    assert claim() is None
    assert claim(spends=False)

    monkeypatch.setattr(tenants, "_now", lambda: datetime(2028, 1, 1, tzinfo=UTC))
    assert claim()
    with database.write() as transaction:
        tenants.spend(transaction, tenant, 7)
        assert tenants.get(transaction, tenant).tokens_this_month == 7


def test_in_a_crowd_everyone_is_served_and_those_that_must_wait_hide_nobody(queue, claim, monkeypatch):
    monkeypatch.setattr(turns, "COMPARED", 3)
    for n in range(10):
        queue(f"spent{n}", 1, monthly_tokens=0)
    served = [queue(f"tenant{n}", 2) for n in range(10)]
    assert Counter(claim(finish=True).tenant_id for _ in range(20)) == dict.fromkeys(served, 2)
    assert claim() is None
