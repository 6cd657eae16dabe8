"""What a document costs SQLite, counted in its own steps."""

from contextlib import contextmanager

from sqlalchemy import event

from knowtree.shared.reports import Stage
from knowtree.store import backlog, bases, jobs
from knowtree.workers.execute import run_next
from tests.samples import article


@contextmanager
def steps(database):
    """A list with an entry for each hundred."""
    counted = []

    def watch(connection, *_):
        connection.set_progress_handler(lambda: counted.append(0), 100)

    event.listen(database._engine, "checkout", watch)
    yield counted
    event.remove(database._engine, "checkout", watch)


def test_a_backlog_slows_no_job(kb, write):
    context, base = kb._backend.context, kb._backend.base

    def cost(seed):
        with steps(context.database) as counted:
            kb.add(write(f"{seed}.md", article(seed, sections=1, paragraphs=1)), wait=False)
            counted.clear()  # its report counts the jobs
            for stage in [*Stage, *Stage, *Stage]:
                with context.database.read() as transaction:
                    backlog.due(transaction, base.id, stage, 8)
                while run_next(context, stage, base.id):
                    pass
            return len(counted)

    alone = cost(0)
    with context.database.write() as transaction:
        other = bases.create(transaction, base.tenant_id, "other")
        jobs.add(transaction, other.id, None, Stage.PARSE, [{}] * 20_000)

    assert cost(1) < 2 * alone
    assert [one.status for one in kb.status().documents] == ["ready"] * 2
